#pragma once

#include <filesystem>
#include <memory>

#include "io/frame_stack.hpp"
#include "io/volume_writer.hpp"

// Stacks of grey TIFFs, as pages of one file or as files in a folder.
namespace powertrain::io::gdal {

/// A folder's files are taken in natural order (2 before 10).
FrameStack open_tiff_frames(const std::filesystem::path& path);

/// The same, but a folder's files that are named as flats or darks are set apart.
ScanFile open_tiff_scan(const std::filesystem::path& path);

std::unique_ptr<VolumeWriter> create_tiff_pages(const std::filesystem::path& path,
                                                const VolumeLayout& layout);

/// Files are named slice_00000.tif by detector row. Only a folder of such files is replaced.
std::unique_ptr<VolumeWriter> create_tiff_folder(const std::filesystem::path& path,
                                                 const VolumeLayout& layout);

} // namespace powertrain::io::gdal
