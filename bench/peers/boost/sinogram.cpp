#include "peers/boost/sinogram.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/functional/operator.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

#include "support/require.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {

std::function<double()> boost_divide(const Context& context, const Array& stack,
                                     const Array& operands) {
    namespace compute = boost::compute;
    // Its programs sit in a static cache, which must not outlive the driver.
    const std::shared_ptr<compute::command_queue> queue(
        new compute::command_queue(context.queue()), [](compute::command_queue* finished) {
            compute::program_cache::get_global_cache(finished->get_context())->clear();
            delete finished;
        });
    // An iterator's offset would be compiled in, making a program for each slice.
    const std::size_t alignment =
        queue->get_device().get_info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    require(operands.bytes() % alignment == 0, "its sub-buffers must start on ", alignment,
            " bytes");
    std::vector<compute::buffer> slices;
    for (std::size_t first = 0; first < stack.bytes(); first += operands.bytes()) {
        slices.push_back(compute::buffer(stack.buffer())
                             .create_subbuffer(CL_MEM_READ_WRITE, first, operands.bytes()));
    }
    return [queue, slices, stack, operands] {
        const compute::buffer table(operands.buffer());
        queue->finish();
        return host_milliseconds([&] {
            for (const compute::buffer& slice : slices) {
                const auto begin = compute::make_buffer_iterator<float>(slice);
                compute::transform(begin,
                                   compute::make_buffer_iterator<float>(slice, operands.size()),
                                   compute::make_buffer_iterator<float>(table), begin,
                                   compute::divides<float>(), *queue);
            }
            queue->finish();
        });
    };
}

} // namespace powertrain::bench
