#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <vector>

#include <powertrain/io/raster.hpp>

#include "pipeline/raster/source.hpp"

namespace powertrain::pipeline::raster {

/// Where levels go. Nothing appears before `commit`.
struct Sink {
    std::function<void(std::size_t level, const Shape& origin, const HostView& block)> write{};
    std::function<void(const Progress&)> commit{};
    /// It takes no level below this one.
    std::size_t first_level = 0;
    /// Blocks start at multiples of this, in rows and in columns.
    std::size_t alignment = 1;
};

/// What an output is to hold.
struct Content {
    DType dtype = DType::u8;
    /// Of every level from 0, with the input's axes.
    std::vector<Shape> shapes{};
    /// Its geotransform is that of level 0.
    io::RasterMetadata metadata{};
    io::TiffOptions tiff{};
};

/// One level, in the format that the name asks for.
Sink image_sink(const std::filesystem::path& path, const Content& content, std::size_t level);

/// Every level. `original` is a file that holds level 0 just as it is, or null.
Sink pyramid_sink(const std::filesystem::path& path, const Content& content,
                  io::LevelFormat level_format, const io::gdal::RasterReader* original);

Sink npy_sink(const std::filesystem::path& path, DType dtype, const Shape& shape);
Sink memory_sink(const HostArray& pixels);

bool is_tiff_path(const std::filesystem::path& path);
/// GDAL's external overviews.
bool is_overview_path(const std::filesystem::path& path);

} // namespace powertrain::pipeline::raster
