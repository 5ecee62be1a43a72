#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <powertrain/interop/boost_compute.hpp>
#include <powertrain/raster.hpp>

#include "support/testing.hpp"

namespace powertrain::test {

TEST_CASE("operations run on Boost.Compute's queue and vectors" * doctest::test_suite("runtime")) {
    namespace compute = boost::compute;
    const compute::device device(context().device().id);
    const compute::context theirs(device);
    compute::command_queue queue(theirs, device);
    const std::vector<std::uint8_t> pixels{1, 3, 10, 20, 5, 7, 30, 40};
    const compute::vector<std::uint8_t> source(pixels.size(), theirs);
    const compute::vector<std::uint8_t> target(2, theirs);
    queue.enqueue_write_buffer(source.get_buffer(), 0, pixels.size(), pixels.data());

    const Context adopted = interop::adopt(queue);
    const Array out = interop::wrap(adopted, target, {1, 2});
    downsample_into(adopted, interop::wrap(adopted, source, {2, 4}), out);
    CHECK(adopted.memory_usage().allocations == 0);
    CHECK(interop::to_boost_compute(out) == target.get_buffer());
    CHECK(contains(error_of([&] { interop::wrap(adopted, target, {3}); }), "2 elements"));

    std::array<std::uint8_t, 2> means{};
    queue.enqueue_read_buffer(target.get_buffer(), 0, means.size(), means.data());
    CHECK(means == std::array<std::uint8_t, 2>{4, 25});
}

} // namespace powertrain::test
