#pragma once

#include <filesystem>
#include <string>

#include "io/volume_writer.hpp"

namespace powertrain::io::hdf5 {

struct VolumeFrame {
    std::string before;
    std::string after;
};

/// The bytes around the elements of a DXchange file that holds a volume in /exchange/data. We write
/// the elements ourselves: HDF5 cannot close a file on a full disk, and then crashes at exit.
VolumeFrame frame_volume(const std::filesystem::path& target, const VolumeLayout& layout);

} // namespace powertrain::io::hdf5
