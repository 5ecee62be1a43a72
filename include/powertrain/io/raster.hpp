#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/progress.hpp>
#include <powertrain/raster.hpp>

// Whole jobs on images of any size, which stream through the device a chunk at a time with the
// same result as in one piece.
//
// The input is a .npy file, a picture, or anything that GDAL reads. The output's name picks its
// format: .npy, .tif, .png, .jpg or .webp. It appears whole or not at all, and may be the input
// only as that TIFF's own pyramid. A raster keeps its type, and in a TIFF its mask and its
// metadata. Its own nodata is the default. Masked, transparent, nodata and NaN samples stay out of
// every mean and blend, as in masked_raster.hpp; a .npy file gets the arithmetic of raster.hpp.
// Classes, such as a palette's, are never blended: they get Reduction::mode and Sampling::nearest.
//
// `memory` bounds the chunks on the host and the device together, in bytes; 0 takes the default.
namespace powertrain::io {

/// The files in a folder of levels.
enum class LevelFormat { npy, tif, png, jpg, webp };

struct DownsampleRasterOptions {
    DownsampleOptions downsample{};
    TiffOptions tiff{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct BuildPyramidOptions {
    PyramidOptions pyramid{};
    LevelFormat level_format = LevelFormat::npy;
    TiffOptions tiff{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct TransformRasterOptions {
    TransformOptions transform{};
    /// If set, the output is the result's pyramid, as from build_pyramid.
    std::optional<PyramidOptions> pyramid{};
    LevelFormat level_format = LevelFormat::npy;
    TiffOptions tiff{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct RasterReport {
    DType dtype = DType::u8;
    /// Each level of the output, the largest first.
    std::vector<Shape> shapes{};
    std::size_t chunks = 0;
};

POWERTRAIN_API RasterReport downsample_raster(const Context& context,
                                              const std::filesystem::path& input,
                                              const std::filesystem::path& output,
                                              const DownsampleRasterOptions& options = {});

/// An output that ends in .tif gets the levels as its overviews, and one that ends in .ovr only
/// levels 1 and up, as GDAL's external overviews. Any other is a folder of level_0.npy and so on.
POWERTRAIN_API RasterReport build_pyramid(const Context& context,
                                          const std::filesystem::path& input,
                                          const std::filesystem::path& output,
                                          const BuildPyramidOptions& options = {});

POWERTRAIN_API RasterReport transform_raster(const Context& context,
                                             const std::filesystem::path& input,
                                             const std::filesystem::path& output,
                                             const TransformRasterOptions& options = {});

} // namespace powertrain::io
