#pragma once

#include <memory>

#include <powertrain/context.hpp>

struct CUstream_st;

// Arrays to and from CUDA on one NVIDIA card, never by way of the host. No CUDA header is needed,
// and libcuda is opened on first use. Pointers and streams are those of the card's primary context,
// as with CUDA's runtime API.
namespace powertrain::cuda {

/// A cudaStream_t or a CUstream. Null is the default stream.
using Stream = CUstream_st*;

/// Whether the Context's driver is NVIDIA's.
POWERTRAIN_API bool is_cuda_card(const Context& context);

/// CUDA's number for the card. Throws a DeviceError that says why, if it cannot share memory.
POWERTRAIN_API int ordinal_of(const Context& context);

/// Waits for the array's queued work, and gives the device pointer to its first element; the
/// strides are the array's. Any stream may use it, and work that was enqueued before the last copy
/// of the pointer goes still ends safely. Meanwhile, operations on the array wait for CUDA's work
/// and then for their own.
/// The first loan of a buffer moves it, so Array::buffer() changes. A wrapped one is refused.
POWERTRAIN_API std::shared_ptr<void> lend(const Array& array);

/// The elements at `data`, once `stream` has done its work so far. It is a view if they lie in an
/// array that is on loan, else a copy, which may have any strides. Strides cannot be negative.
POWERTRAIN_API Array to_array(const Context& context, const void* data, const ArrayLayout& layout,
                              Stream stream = nullptr);

/// Overwrites the elements at `data` after `stream`'s work so far, and waits until that is done.
POWERTRAIN_API void copy_into(const Context& context, const Array& source, void* data,
                              const ArrayLayout& layout, Stream stream = nullptr);

} // namespace powertrain::cuda
