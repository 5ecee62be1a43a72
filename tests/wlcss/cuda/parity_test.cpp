#include "cuda/wlcss.hpp"
#include "reference/wlcss.hpp"
#include "support/testing.hpp"

namespace powertrain::test {

TEST_SUITE("wlcss") {

    TEST_CASE("wlcss: scores and traces equal the CUDA original's") {
        if (!needs_cuda()) {
            return;
        }
        using Column = cuda::WlcssOriginal::Column;
        Random random(1);
        const wlcss::IntegerSeries templates = reference::random_series(random, {5, 1, 120});
        const wlcss::IntegerSeries streams = reference::random_series(random, {9, 1, 3000});
        const std::vector sets = reference::random_parameters(random, 37, 0, 31);
        for (const bool trace : {false, true}) {
            const HostArray got =
                (trace ? wlcss::trace : wlcss::score)(context(), {context(), templates},
                                                      {context(), streams}, sets, {})
                    .download();
            for (const Column column : {Column::heap, Column::thread_local_array}) {
                cuda::WlcssOriginal original(cuda::flatten(templates), cuda::flatten(streams),
                                             cuda::flatten_sets(sets), column, trace);
                original.run();
                const HostArray want(DType::i32, got.shape());
                original.download(want.values<std::int32_t>().data());
                CHECK(mismatch(got, want) == "");
            }
        }
    }
}

} // namespace powertrain::test
