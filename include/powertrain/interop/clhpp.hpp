#pragma once

// Define CL_HPP_TARGET_OPENCL_VERSION and CLHPP's other settings before including this.
#include <CL/opencl.hpp>

#include <powertrain/context.hpp>

/// Shares queues and buffers with Khronos's C++ bindings. Nothing is copied.
namespace powertrain::interop {

/// A Context that enqueues on the caller's in-order queue.
inline Context adopt(const cl::CommandQueue& queue, const ContextOptions& options = {}) {
    return Context::adopt(queue(), options);
}

/// Views a buffer as a contiguous array.
inline Array wrap(const Context& context, const cl::Buffer& buffer, DType dtype,
                  const Shape& shape) {
    return context.wrap(buffer(), {dtype, shape});
}

/// The array's buffer, in which it starts at Array::offset(). Keep the Array while you use it:
/// after that the Context may reuse the memory.
inline cl::Buffer to_clhpp(const Array& array) {
    return cl::Buffer(array.buffer(), true);
}

} // namespace powertrain::interop
