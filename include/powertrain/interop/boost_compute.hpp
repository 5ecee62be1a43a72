#pragma once

#include <boost/compute/command_queue.hpp>
#include <boost/compute/container/vector.hpp>

#include <powertrain/context.hpp>

/// Shares queues and vectors with Boost.Compute. Nothing is copied.
namespace powertrain::interop {

/// A Context that enqueues on the caller's in-order queue.
inline Context adopt(const boost::compute::command_queue& queue,
                     const ContextOptions& options = {}) {
    return Context::adopt(queue.get(), options);
}

/// Views a vector as a contiguous array of as many elements. Growing the vector parts the two.
template <class T, class Allocator>
Array wrap(const Context& context, const boost::compute::vector<T, Allocator>& vector,
           const Shape& shape) {
    return context.wrap(vector.get_buffer().get(), {dtype_of<T>(), {vector.size()}}).reshape(shape);
}

/// The array's buffer, in which it starts at Array::offset(). Keep the Array while you use it:
/// after that the Context may reuse the memory.
inline boost::compute::buffer to_boost_compute(const Array& array) {
    return boost::compute::buffer(array.buffer());
}

} // namespace powertrain::interop
