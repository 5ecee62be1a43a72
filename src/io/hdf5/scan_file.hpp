#pragma once

#include <filesystem>

#include "io/scan_file.hpp"

namespace powertrain::io::hdf5 {

/// DXchange, NXtomo, or the data sets that the options name.
ScanFile open_scan_file(const std::filesystem::path& path, const ScanOptions& options);

} // namespace powertrain::io::hdf5
