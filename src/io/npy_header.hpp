#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <powertrain/host_array.hpp>

#include "support/function_ref.hpp"

namespace powertrain::io {

struct NpyHeader {
    DType dtype = DType::u8;
    Shape shape;
    bool fortran_order = false;
    /// The elements' bytes are in the opposite order to this machine's.
    bool swapped = false;
    std::size_t data_offset = 0;
};

/// Parses the header from a stream of `file_bytes` in all, which `read` delivers in order, exactly
/// up to the data. A header that claims more than the stream holds is a FileError about `name`.
NpyHeader read_npy_header(const std::string& name, std::uint64_t file_bytes,
                          FunctionRef<void(void* data, std::size_t bytes)> read);

/// All that precedes the elements of a C-order array in this machine's byte order.
std::string format_npy_header(DType dtype, const Shape& shape);

/// Reverses the bytes of each element of a contiguous array.
void swap_bytes(const MutableHostView& array);

} // namespace powertrain::io
