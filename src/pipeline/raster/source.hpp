#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include <powertrain/context.hpp>
#include <powertrain/io/raster_file.hpp>

#include "io/gdal/raster_reader.hpp"

// In this pipeline, every block and its first index, `origin`, have the axes (N, H, W, C).
namespace powertrain::pipeline::raster {

struct Source {
    DType dtype = DType::u8;
    /// With the file's own axes.
    Shape shape{};
    /// Converts to `out`'s type.
    std::function<void(const Shape& origin, const MutableHostView& out)> read{};
    io::RasterMetadata metadata{};
    /// Reading part of a row costs as much as reading all of it.
    bool decodes_whole_rows = false;
    /// Set if GDAL reads the file.
    std::shared_ptr<const io::gdal::RasterReader> reader{};
};

Source open_source(const std::filesystem::path& path);
Source npy_source(const std::filesystem::path& path);
Source memory_source(const HostArray& pixels);

/// If the kernels do not take the source's type, picks one that holds its values and `fill`, and
/// warns.
void choose_working_dtype(const Context& context, const std::filesystem::path& path, Source& source,
                          std::optional<double> fill);

/// The block of `whole`, which has the axes (N, H, W, C), that starts at `origin`.
MutableHostView block_of(MutableHostView whole, const Shape& origin, const Shape& extent);

/// An origin or an extent with just the axes of an image of `rank` axes.
Shape to_file_axes(const Shape& index, std::size_t rank);

} // namespace powertrain::pipeline::raster
