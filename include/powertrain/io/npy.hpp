#pragma once

#include <filesystem>

#include <powertrain/host_array.hpp>
#include <powertrain/io/write_options.hpp>

namespace powertrain::io {

/// Reads a NumPy file of any header version, order and endianness into C order, in the file's own
/// type (bool becomes u8).
POWERTRAIN_API HostArray read_npy(const std::filesystem::path& path);

/// The same, converted to `dtype` as by HostArray::copy_of.
POWERTRAIN_API HostArray read_npy(const std::filesystem::path& path, DType dtype);

/// The file appears whole or not at all.
POWERTRAIN_API void write_npy(const std::filesystem::path& path, const HostView& array,
                              const WriteOptions& options = {});

} // namespace powertrain::io
