#include "reference/wlcss.hpp"
#include "support/testing.hpp"

namespace powertrain::test {

TEST_SUITE("large" * doctest::skip()) {

    TEST_CASE("wlcss: scores and traces past 2^31 and 2^32 elements") {
        Random random(1);
        const wlcss::IntegerSeries templates = reference::random_series(random, {100, 2, 6});
        const wlcss::IntegerSeries streams = reference::random_series(random, {10'000, 4});
        const wlcss::IntegerSeries stream = reference::random_series(random, {1, 10'000});
        for (const std::size_t count : {2200, 4400}) {
            const std::vector sets = reference::random_parameters(random, count, 0, 30);
            for (const bool trace : {false, true}) {
                const wlcss::IntegerSeries& against = trace ? stream : streams;
                const Array got = (trace ? wlcss::trace : wlcss::score)(
                    context(), {context(), templates}, {context(), against}, sets, {});
                for (const std::size_t set : {std::size_t{0}, count / 2, count - 1}) {
                    CHECK(mismatch(got.slice(0, set, set + 1).download(),
                                   (trace ? reference::wlcss_trace : reference::wlcss_score)(
                                       templates, against, {&sets[set], 1}, {})) == "");
                }
            }
            context().trim();
        }
    }
}

} // namespace powertrain::test
