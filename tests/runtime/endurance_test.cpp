#include <future>

#include <malloc.h>

#include <powertrain/imaging.hpp>
#include <powertrain/isochrone.hpp>
#include <powertrain/sinogram.hpp>
#include <powertrain/wlcss.hpp>

#include "support/testing.hpp"

namespace powertrain::test {
namespace {

/// Five operations from host memory to host memory, on shapes and values that depend on `seed`.
std::vector<HostArray> run_each_family(const Context& on, std::size_t seed) {
    const std::size_t side = 8 + seed;
    const Array image = on.upload(random_array(DType::u8, {side, side}, seed));
    const Array floats = on.upload(random_array(DType::f32, {1, side, side}, seed));
    const Array masks = on.upload(random_array(DType::u32, {side, side, 3, 1}, seed, 0, 7));
    const wlcss::DeviceSeries series(on, {{1, 2, 3, static_cast<int>(seed)}, {3, 2, 1}});
    const std::vector<wlcss::Parameters> sets{{8, 1, 0}};
    return {resize(on, image, {.size = {5, 7}}).download(), downsample(on, image).download(),
            sino::normalize(on, floats).download(),
            wlcss::score(on, series, series, sets).download(),
            isochrone::smooth(on, floats, masks).download()};
}

} // namespace

TEST_SUITE_BEGIN("faults");

TEST_CASE("threads that share a Context get the results of one thread") {
    const Context shared;
    const auto differences = [&](std::size_t seed, const std::vector<HostArray>& want) {
        std::string found;
        for (int round = 0; round < 25; ++round) {
            const std::vector<HostArray> got = run_each_family(shared, seed);
            for (std::size_t index = 0; index < got.size(); ++index) {
                found += mismatch(got[index], want[index]);
            }
        }
        return found;
    };
    std::vector<std::vector<HostArray>> alone(4);
    std::vector<std::future<std::string>> threads(alone.size());
    for (std::size_t seed = 0; seed < alone.size(); ++seed) {
        alone[seed] = run_each_family(context(), seed);
    }
    for (std::size_t seed = 0; seed < alone.size(); ++seed) {
        threads[seed] = std::async(std::launch::async, differences, seed, alone[seed]);
    }
    for (std::future<std::string>& thread : threads) {
        CHECK(thread.get() == "");
    }
}

TEST_CASE("threads each make a Context of their own") {
    const std::vector<HostArray> want = run_each_family(context(), 0);
    const auto on_own_context = [] { return run_each_family(Context(), 0); };
    std::array threads{std::async(std::launch::async, on_own_context),
                       std::async(std::launch::async, on_own_context),
                       std::async(std::launch::async, on_own_context)};
    for (auto& thread : threads) {
        CHECK(mismatch(thread.get().back(), want.back()) == "");
    }
}

TEST_CASE("10,000 calls leak nothing on the host or the device") {
    const auto run_rounds = [](std::size_t rounds) {
        for (std::size_t round = 0; round < rounds; ++round) {
            run_each_family(context(), round % 4);
        }
        context().finish();
    };
    run_rounds(100);
    const MemoryUsage device_before = context().memory_usage();
    const std::size_t host_before = mallinfo2().uordblks;
    run_rounds(2000);
    CHECK(context().memory_usage().allocations == device_before.allocations);
    CHECK(context().memory_usage().in_use == device_before.in_use);
    // The smallest leak in any one operation, 32 bytes a call, would exceed this.
    CHECK(mallinfo2().uordblks < host_before + 2000 * 32);
}

TEST_SUITE_END();

} // namespace powertrain::test
