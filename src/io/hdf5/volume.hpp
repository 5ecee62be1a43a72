#pragma once

#include <filesystem>
#include <string>

#include "io/stack_formats.hpp"

namespace powertrain::io::hdf5 {

/// A DXchange file with the array in /exchange/data, and the tags as its attributes.
NewArray create_volume(const std::filesystem::path& path, const ArrayLayout& layout,
                       const StackTags& tags);

/// As ForeignContent, for an HDF5 file.
std::string more_than_a_volume(const std::filesystem::path& path);

} // namespace powertrain::io::hdf5
