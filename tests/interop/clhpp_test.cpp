#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <powertrain/interop/clhpp.hpp>
#include <powertrain/raster.hpp>

#include "runtime/array_checks.hpp"
#include "support/testing.hpp"

namespace powertrain::test {

TEST_CASE("operations run on a caller's CLHPP queue and buffers" * doctest::test_suite("runtime")) {
    const cl::Device device(context().device().id, true);
    const cl::Context theirs(device);
    const cl::CommandQueue queue(theirs, device);
    std::vector<std::uint8_t> pixels{1, 3, 10, 20, 5, 7, 30, 40};
    const cl::Buffer source(theirs, CL_MEM_COPY_HOST_PTR, pixels.size(), pixels.data());
    const cl::Buffer target(theirs, CL_MEM_READ_WRITE, 2);
    {
        const Context adopted = interop::adopt(queue);
        const Array out = interop::wrap(adopted, target, DType::u8, {1, 2});
        downsample_into(adopted, interop::wrap(adopted, source, DType::u8, {2, 4}), out);
        CHECK(adopted.memory_usage().allocations == 0);
        CHECK(interop::to_clhpp(out)() == target());
        CHECK(runtime::may_overlap(out, interop::wrap(adopted, target, DType::u8, {1})));
        CHECK(contains(error_of([&] { interop::wrap(adopted, target, DType::f32, {1}); }),
                       "holds 0 f32"));
        CHECK(contains(error_of([&] { interop::wrap(context(), target, DType::u8, {1}); }),
                       "another OpenCL context"));
    }
    std::array<std::uint8_t, 2> means{};
    REQUIRE(queue.enqueueReadBuffer(target, CL_TRUE, 0, means.size(), means.data()) == CL_SUCCESS);
    CHECK(means == std::array<std::uint8_t, 2>{4, 25});
}

} // namespace powertrain::test
