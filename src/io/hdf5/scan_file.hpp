#pragma once

#include <filesystem>
#include <string>

#include "io/frame_stack.hpp"

// This header includes none of HDF5's, so that any source may include it.
namespace powertrain::io::hdf5 {

/// Opens a DXchange or NXtomo file. An empty `entry` takes the first NXtomo entry.
ScanFile open_scan_file(const std::filesystem::path& path, const std::string& entry);

} // namespace powertrain::io::hdf5
