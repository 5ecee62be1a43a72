#pragma once

#include <filesystem>
#include <span>

#include "pipeline/imaging/resize_source.hpp"

// What resize_file and resize_files do, by the kind of their output.
namespace powertrain::io {

/// Into one .npy file.
ResizeReport resize_to_tensor(const Context& context, std::span<const std::filesystem::path> inputs,
                              const std::filesystem::path& output, const ResizeFileOptions& job);

/// The same for the job's boxes in one picture, or in the frames of one array.
ResizeReport resize_boxes_of(const Context& context, const PictureSource& frames,
                             const std::filesystem::path& output, const ResizeFileOptions& job);

/// The same for the job's warps of one picture.
ResizeReport resize_warps_of(const Context& context, const PictureSource& frame,
                             const std::filesystem::path& output, const ResizeFileOptions& job);

/// Each input goes to the place in `output` that it has in `root`. An empty root stands for the
/// innermost folder that holds them all.
ResizeReport resize_to_folder(const Context& context, std::span<const std::filesystem::path> inputs,
                              const std::filesystem::path& root,
                              const std::filesystem::path& output, const ResizeFileOptions& job);

} // namespace powertrain::io
