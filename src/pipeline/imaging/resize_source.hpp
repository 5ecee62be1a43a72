#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/io/resize.hpp>

#include "io/pixel_format.hpp"

// The files that a resize job reads, of whatever format.
namespace powertrain::io {

/// What is known of a picture before it is decoded.
struct SourceInfo {
    Size size;
    /// In a type that resize takes.
    PixelFormat format;
    bool has_nodata = false;
};

/// The type in which resize takes samples that are stored as `stored`.
DType resizable_type(DType stored, const ResizeOptions& options);

SourceInfo inspect_source(const std::filesystem::path& path, const ResizeOptions& options);

/// The format in which these pictures make a batch. It warns of what that loses.
PixelFormat common_format(const Context& context, std::span<const std::filesystem::path> paths,
                          std::span<const SourceInfo> infos, const ResizeFileOptions& options);

/// HW or HWC pixels in `format`, with palettes expanded.
Raster read_source(const std::filesystem::path& path, const SourceInfo& info, PixelFormat format);

} // namespace powertrain::io
