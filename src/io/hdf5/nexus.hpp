#pragma once

#include <string>
#include <vector>

#include "io/hdf5/file.hpp"
#include "io/scan_file.hpp"

// What NeXus says of a scan besides its frames.
namespace powertrain::io::hdf5 {

/// The entries and subentries whose definition is NXtomo, without the leading slash. In a file
/// that declares no layout, those that have its image keys.
std::vector<std::string> nxtomo_entries(const File& file);

/// Degrees for each of the data set's units; nothing if it names none.
std::optional<double> degrees_per_unit(const File& file, const std::string& path);

/// Fills in the energy, the distance, the pixel size and whether the detector is flipped.
void read_instrument(const File& file, const std::string& entry, ScanFile& scan);

} // namespace powertrain::io::hdf5
