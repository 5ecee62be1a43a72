#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <vector>

#include <powertrain/io/raster.hpp>

#include "io/gdal/geotiff_writer.hpp"

// In this pipeline, every Reader and Writer has the axes (N, H, W, C), a mask's too.
namespace powertrain::pipeline::raster {

using io::gdal::Layer;

struct Target {
    std::size_t level = 0;
    Layer layer = Layer::pixels;
    Writer writer{};
};

/// Where levels go. Nothing appears before `commit`.
struct Sink {
    std::vector<Target> targets{};
    std::function<void(const Progress&)> commit{};
    /// Chunks should start at multiples of this, in rows and in columns.
    std::size_t alignment = 1;
    /// They should have all channels, which share their tiles.
    bool whole_pixels = false;
};

/// What an output is to hold. Its levels have the input's axes, and its metadata is of level 0.
using Content = io::gdal::TiffContent;

/// One level, in the format that the name asks for.
Sink image_sink(const std::filesystem::path& path, const Content& content, std::size_t level);

/// Levels `first` and up in one TIFF.
Sink tiff_sink(const std::filesystem::path& path, Content content, std::size_t first);

/// A file for each level. A folder that exists keeps its other files, but no earlier level.
Sink folder_sink(const std::filesystem::path& path, const Content& content, io::LevelFormat format);

} // namespace powertrain::pipeline::raster
