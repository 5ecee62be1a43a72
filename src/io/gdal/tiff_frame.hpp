#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/gdal/raster_reader.hpp"
#include "io/tiff_pages.hpp"

namespace powertrain::io::gdal {

/// A grey TIFF, or one page of one.
struct TiffFrame {
    /// For messages.
    std::string name;
    std::string file;
    std::uint64_t file_bytes;
    /// Left out if the file has no other page.
    std::optional<TiffPage> page;

    /// Opens the frame for as long as `use` runs. Safe from several threads.
    void open(FunctionRef<void(const RasterReader&)> use) const;
};

std::vector<TiffFrame> frames_of_tiff(const std::string& path);

} // namespace powertrain::io::gdal
