#include "pipeline/raster/sink.hpp"

#include <algorithm>
#include <array>

#include <powertrain/io/picture.hpp>

#include "imaging/raster_batch.hpp"
#include "io/gdal/geotiff_writer.hpp"
#include "io/npy_stream.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/pending_path.hpp"
#include "support/require.hpp"

namespace powertrain::pipeline::raster {
namespace {

namespace fs = std::filesystem;

/// A picture is encoded in one piece.
constexpr std::size_t max_picture_output_pixels = std::size_t{1} << 30U;

/// (H, W, C)
Shape single_image_shape(const fs::path& path, const Shape& shape) {
    const Shape batch = imaging::nhwc_shape(shape);
    require(batch[0] == 1, path.string(), ": holds one image, and the input is a batch of ",
            batch[0], "; write .npy instead");
    return to_file_axes(batch, 3);
}

HostArray expand_palette(const HostArray& indices, const io::RasterMetadata& metadata) {
    const auto& palette = metadata.palette;
    const bool opaque = std::all_of(palette.begin(), palette.end(),
                                    [](const auto& colour) { return colour[3] == UINT8_MAX; });
    const std::size_t channels = opaque ? 3 : 4;
    HostArray colours =
        HostArray::zeros(DType::u8, {indices.extent(0), indices.extent(1), channels});
    const HostArray numbers = HostArray::copy_of(indices, DType::u16);
    std::uint8_t* pixel = colours.values<std::uint8_t>().data();
    for (const std::size_t index : numbers.values<std::uint16_t>()) {
        if (index < palette.size()) {
            std::copy_n(palette[index].begin(), channels, pixel);
        }
        pixel += channels;
    }
    return colours;
}

Sink picture_sink(const fs::path& path, const Content& content, std::size_t level) {
    const Shape shape = single_image_shape(path, content.shapes[level]);
    require(shape[2] <= 4 && shape[0] * shape[1] <= max_picture_output_pixels, path.string(),
            ": a picture holds up to 4 channels and ", max_picture_output_pixels, " pixels, not ",
            shape, "; write .tif or .npy instead");
    const HostArray pixels(content.dtype, shape);
    Sink sink = memory_sink(pixels);
    sink.commit = [path, pixels, metadata = content.metadata](const Progress& /*progress*/) {
        io::write_picture(path,
                          metadata.palette.empty() ? pixels : expand_palette(pixels, metadata));
    };
    return sink;
}

/// Levels `first` to `end` - 1 in one file.
Sink tiff_sink(const fs::path& path, const Content& content, std::size_t first,
               [[maybe_unused]] std::size_t end,
               [[maybe_unused]] const io::gdal::RasterReader* original) {
    [[maybe_unused]] const Shape shape = single_image_shape(path, content.shapes[first]);
    if constexpr (features::gdal) {
        using io::gdal::GeoTiffWriter;
        io::RasterMetadata metadata = content.metadata;
        if (metadata.geotransform) {
            for (const std::size_t per_pixel : {1U, 2U, 4U, 5U}) {
                (*metadata.geotransform)[per_pixel] *= static_cast<double>(1U << first);
            }
        }
        const bool extends =
            original != nullptr && GeoTiffWriter::can_extend(*original, content.tiff);
        const auto writer =
            extends ? std::make_shared<GeoTiffWriter>(path, *original, end)
                    : std::make_shared<GeoTiffWriter>(path, content.dtype, shape, metadata,
                                                      content.tiff, end - first);
        return {.write =
                    [writer, first](std::size_t level, const Shape& origin, const HostView& block) {
                        writer->write(level - first, to_file_axes(origin, 3), block.select(0, 0));
                    },
                .commit = [writer](const Progress& progress) { writer->commit(progress); },
                .first_level = extends ? 1 : first,
                .alignment = writer->tile_size()};
    } else {
        features::throw_missing("gdal", path.string());
    }
}

/// A new folder appears in one step. Into one that exists, which may hold other files, the levels
/// move once all are whole, and those that a deeper pyramid left go away.
class LevelFolder {
public:
    LevelFolder(const fs::path& path, const Content& content, io::LevelFormat format)
        : path_(path), existed_(is_folder(path)), pending_(existed_ ? path / "levels" : path),
          format_(format) {
        fs::create_directory(pending_.path(), error_);
        check();
        for (std::size_t level = 0; level < content.shapes.size(); ++level) {
            levels_.push_back(image_sink(pending_.path() / name(level), content, level));
        }
    }

    [[nodiscard]] const Sink& level(std::size_t number) const { return levels_[number]; }

    void commit() {
        for (const Sink& level : levels_) {
            level.commit({});
        }
        if (!existed_) {
            pending_.commit();
            return;
        }
        std::size_t level = 0;
        for (; level < levels_.size(); ++level) {
            fs::rename(pending_.path() / name(level), path_ / name(level), error_);
            check();
        }
        while (fs::remove(path_ / name(level), error_)) {
            ++level;
        }
    }

private:
    static bool is_folder(const fs::path& path) {
        std::error_code ignored;
        if (fs::exists(path, ignored) && !fs::is_directory(path, ignored)) {
            throw FileError(path.string(), "is a file, where a folder of levels should go");
        }
        return fs::is_directory(path, ignored);
    }

    [[nodiscard]] std::string name(std::size_t level) const {
        constexpr std::array extensions{".npy", ".tif", ".png", ".jpg", ".webp"};
        return concat("level_", level, extensions.at(static_cast<std::size_t>(format_)));
    }

    void check() const {
        if (error_) {
            throw FileError(path_.string(), "cannot write: " + error_.message());
        }
    }

    fs::path path_;
    bool existed_;
    PendingPath pending_;
    io::LevelFormat format_;
    std::error_code error_;
    std::vector<Sink> levels_;
};

} // namespace

Sink image_sink(const fs::path& path, const Content& content, std::size_t level) {
    if (is_tiff_path(path)) {
        return tiff_sink(path, content, level, level + 1, nullptr);
    }
    require(io::is_picture_path(path) || extension_of(path) == ".npy", path.string(),
            ": the output must end in .npy, .tif, .png, .jpg or .webp");
    require(!content.tiff.cog, path.string(), ": a COG must end in .tif");
    Sink sink = io::is_picture_path(path) ? picture_sink(path, content, level)
                                          : npy_sink(path, content.dtype, content.shapes[level]);
    sink.first_level = level;
    return sink;
}

Sink pyramid_sink(const fs::path& path, const Content& content, io::LevelFormat level_format,
                  const io::gdal::RasterReader* original) {
    const std::size_t levels = content.shapes.size();
    if (is_tiff_path(path)) {
        return tiff_sink(path, content, 0, levels, original);
    }
    require(!content.tiff.cog, path.string(), ": a COG must end in .tif");
    if (is_overview_path(path)) {
        require(levels > 1, path.string(), ": there is no level beyond ", content.shapes[0],
                " to store; lower the minimum size");
        return tiff_sink(path, content, 1, levels, nullptr);
    }
    require(!io::is_picture_path(path) && extension_of(path) != ".npy", path.string(),
            ": cannot hold several levels; name a .tif file or a folder");
    const auto folder = std::make_shared<LevelFolder>(path, content, level_format);
    return {.write =
                [folder](std::size_t level, const Shape& origin, const HostView& block) {
                    folder->level(level).write(level, origin, block);
                },
            .commit = [folder](const Progress& /*progress*/) { folder->commit(); },
            .alignment = folder->level(0).alignment};
}

Sink npy_sink(const fs::path& path, DType dtype, const Shape& shape) {
    const auto file = std::make_shared<io::NpyWriter>(path, dtype, shape);
    return {[file, rank = shape.rank()](std::size_t, const Shape& origin, const HostView& block) {
                file->write(to_file_axes(origin, rank),
                            block.reshape(to_file_axes(block.shape(), rank)));
            },
            [file](const Progress& /*progress*/) { file->commit(); }};
}

Sink memory_sink(const HostArray& pixels) {
    return {[whole = pixels.reshape(imaging::nhwc_shape(pixels.shape()))](
                std::size_t, const Shape& origin, const HostView& block) {
                copy_into(block, block_of(whole, origin, block.shape()));
            },
            [](const Progress& /*progress*/) {}};
}

bool is_tiff_path(const fs::path& path) {
    const std::string extension = extension_of(path);
    return extension == ".tif" || extension == ".tiff" || extension == ".cog";
}

bool is_overview_path(const fs::path& path) {
    return extension_of(path) == ".ovr";
}

} // namespace powertrain::pipeline::raster
