#include "pipeline/raster/sink.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "imaging/raster_batch.hpp"
#include "io/gdal/side_files.hpp"
#include "io/picture_formats.hpp"
#include "io/pixel_format.hpp"
#include "io/raster_formats.hpp"
#include "io/raster_metadata.hpp"
#include "support/features.hpp"
#include "support/file_errors.hpp"
#include "support/output_file.hpp"
#include "support/pending_path.hpp"
#include "support/require.hpp"

namespace powertrain::pipeline::raster {
namespace {

namespace fs = std::filesystem;

/// (H, W, C)
Shape single_image_shape(const fs::path& path, const Shape& shape) {
    const Shape batch = imaging::nhwc_shape(shape);
    require(batch[0] == 1, path.string(), ": holds one image, and the input is a batch of ",
            batch[0], "; write .npy instead");
    return {batch[1], batch[2], batch[3]};
}

Target target_of(std::size_t level, Layer layer, const Writer& writer) {
    return {level, layer, writer.reshape(imaging::nhwc_shape(writer.shape()))};
}

/// A picture's mask becomes its alpha.
HostArray with_mask_as_alpha(const HostArray& picture, const HostArray& mask) {
    const std::size_t colours = picture.extent(2) < 3 ? 1 : 3;
    HostArray both(picture.dtype(), {picture.extent(0), picture.extent(1), colours + 1});
    const std::size_t sample = size_of(picture.dtype());
    std::memset(both.data(), UINT8_MAX, both.bytes());
    copy_into(picture, both.slice(2, 0, picture.extent(2)));
    auto* alpha = static_cast<std::uint8_t*>(both.data()) + colours * sample;
    for (const std::uint8_t valid : mask.values<std::uint8_t>()) {
        std::fill_n(alpha, valid == 0 ? sample : 0, 0);
        alpha += (colours + 1) * sample;
    }
    return both;
}

/// The first picture to be committed sets it, so that all levels of a pyramid look alike.
using SharedScale = std::shared_ptr<std::optional<io::PictureScale>>;

HostArray in_picture_type(const io::Format& format, const HostArray& pixels,
                          const io::RasterMetadata& metadata, const SharedScale& scale) {
    if (!metadata.palette.empty()) {
        return io::expand_palette(pixels, metadata.palette).read_all();
    }
    if (pixels.dtype() == DType::u8 || pixels.dtype() == DType::u16) {
        return metadata.bits > 0 ? io::in_full_range(pixels, metadata.bits).read_all() : pixels;
    }
    const HostArray floats = HostArray::copy_of(pixels, DType::f32);
    float highest = 0;
    for (float& value : floats.values<float>()) {
        value = metadata.nodata && value == static_cast<float>(*metadata.nodata) ? 0 : value;
        highest = std::isfinite(value) ? std::max(highest, value) : highest;
    }
    const io::PictureScale chosen =
        scale->value_or(io::picture_scale(format, pixels.dtype(), highest));
    *scale = chosen;
    return io::in_picture_scale(floats, chosen);
}

Sink picture_sink(const fs::path& path, const io::Format& format, const Content& content,
                  std::size_t level, const SharedScale& scale) {
    const Shape shape = single_image_shape(path, content.levels[level]);
    io::check_picture_shape(format, path.string(), shape);
    require(content.metadata.palette.empty() || shape[2] == 1, path.string(),
            ": a picture cannot hold a palette and further bands; write .tif instead");
    // A picture's second or fourth channel is alpha, which a band such as infrared must not become.
    const bool last_is_data =
        shape[2] % 2 == 0 && !content.metadata.bands.empty() && !io::alpha_band(content.metadata);
    require(!last_is_data, path.string(), ": the last of the input's ", shape[2],
            " bands is not alpha, so a picture cannot hold it; write .tif or .npy instead");
    const auto file = std::make_shared<OutputFile>(path, io::other_than(format));
    const HostArray pixels(content.dtype, shape);
    const HostArray mask = content.mask ? HostArray(DType::u8, {shape[0], shape[1]}) : HostArray();
    Sink sink{{target_of(level, Layer::pixels, pixels)},
              [=, &format, metadata = content.metadata](const Progress& /*progress*/) {
                  const HostArray picture = in_picture_type(format, pixels, metadata, scale);
                  file->write(io::encode_picture(format, path.string(),
                                                 mask.size() > 0 ? with_mask_as_alpha(picture, mask)
                                                                 : picture));
                  file->commit();
              }};
    if (content.mask) {
        sink.targets.push_back(target_of(level, Layer::mask, mask));
    }
    return sink;
}

Sink level_sink(const fs::path& path, Content content, std::size_t level,
                const SharedScale& scale) {
    const io::Format& format = io::output_format(path, io::Role::image);
    if (&format == &io::tiff_format()) {
        content.levels.resize(level + 1);
        content.kinship = level == 0 ? content.kinship : io::gdal::Kinship::derived;
        return tiff_sink(path, content, level);
    }
    require(!content.options.cog, path.string(), ": a COG must end in .tif");
    if (io::is_picture_format(format)) {
        return picture_sink(path, format, content, level, scale);
    }
    const io::NewArray file =
        io::create_array(path, {content.dtype, content.levels[level]}, {.role = io::Role::image});
    return {{target_of(level, Layer::pixels, file.writer)},
            [commit = file.commit](const Progress& /*progress*/) { commit(); }};
}

/// The levels are made in a hidden folder, and move once all are whole.
class LevelFolder {
public:
    LevelFolder(const fs::path& path, const Content& content, io::LevelFormat format)
        : path_(path), suffix_(std::array{".npy", ".tif", ".png", ".jpg", ".webp"}.at(
                           static_cast<std::size_t>(format))),
          existed_(is_folder(path)),
          pending_(PendingPath::Beside{existed_ ? path / "levels" : path}) {
        const io::Format& kind = io::output_format(name(0), io::Role::image);
        std::error_code error;
        for (std::size_t level = 0;
             level < content.levels.size() || fs::exists(path / name(level), error); ++level) {
            check_replaceable(path / name(level), io::other_than(kind));
            if (level >= content.levels.size()) {
                stale_.push_back(path / name(level));
            }
            if constexpr (features::gdal) {
                if (&kind == &io::tiff_format()) {
                    const auto beside = io::gdal::stale_side_files(path / name(level));
                    stale_.insert(stale_.end(), beside.begin(), beside.end());
                }
            }
        }
        fs::create_directory(pending_.path(), error);
        const auto scale = std::make_shared<std::optional<io::PictureScale>>();
        for (std::size_t level = 0; level < content.levels.size(); ++level) {
            levels_.push_back(level_sink(pending_.path() / name(level), content, level, scale));
        }
    }

    [[nodiscard]] const std::vector<Sink>& levels() const { return levels_; }

    void commit() {
        for (const Sink& level : levels_) {
            level.commit({});
        }
        if (!existed_) {
            pending_.merge({});
            return;
        }
        std::error_code error;
        for (const fs::path& file : stale_) {
            fs::remove(file, error);
        }
        for (const fs::path& file :
             std::vector<fs::path>(fs::directory_iterator(pending_.path()), {})) {
            PendingPath placed(path_ / file.filename());
            // A level that is a link may lead to another disk.
            if (fs::rename(file, placed.path(), error);
                error && !fs::copy_file(file, placed.path(), error)) {
                throw_system_error(path_ / file.filename(), "write", error.value());
            }
            placed.commit();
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
        return concat("level_", level, suffix_);
    }

    fs::path path_;
    const char* suffix_;
    bool existed_;
    /// Inside a folder that exists, which may be a disk of its own.
    PendingPath pending_;
    std::vector<fs::path> stale_;
    std::vector<Sink> levels_;
};

} // namespace

Sink image_sink(const fs::path& path, const Content& content, std::size_t level) {
    return level_sink(path, content, level, std::make_shared<std::optional<io::PictureScale>>());
}

Sink tiff_sink(const fs::path& path, Content content, std::size_t first) {
    content.levels.erase(content.levels.begin(),
                         content.levels.begin() + static_cast<std::ptrdiff_t>(first));
    for (Shape& shape : content.levels) {
        shape = single_image_shape(path, shape);
    }
    const auto step = static_cast<double>(std::size_t{1} << first);
    content.metadata = io::relocated(content.metadata, {0, step, 0, 0, 0, step});
    if constexpr (features::gdal) {
        const auto file = std::make_shared<io::gdal::GeoTiffWriter>(path, content);
        Sink sink{.commit = [file](const Progress& progress) { file->commit(progress); },
                  .alignment = file->codec().side,
                  .whole_pixels = file->codec().interleaved};
        for (std::size_t level = 0; level < content.levels.size(); ++level) {
            for (const Layer layer : {Layer::pixels, Layer::mask}) {
                if (layer == Layer::mask ? content.mask : level > 0 || !file->copies_base()) {
                    sink.targets.push_back(
                        target_of(first + level, layer, layer_writer(file, level, layer)));
                }
            }
        }
        return sink;
    } else {
        features::throw_missing("gdal", path.string());
    }
}

Sink folder_sink(const fs::path& path, const Content& content, io::LevelFormat format) {
    const io::Format* const named = io::find_output_format(path, io::Role::image);
    require(named == nullptr || named->suffixes.front().empty(), path.string(),
            ": cannot hold several levels; name a .tif file or a folder");
    const auto folder = std::make_shared<LevelFolder>(path, content, format);
    Sink sink{.commit = [folder](const Progress& /*progress*/) { folder->commit(); }};
    for (const Sink& level : folder->levels()) {
        sink.targets.insert(sink.targets.end(), level.targets.begin(), level.targets.end());
        sink.alignment = std::max(sink.alignment, level.alignment);
        sink.whole_pixels |= level.whole_pixels;
    }
    return sink;
}

} // namespace powertrain::pipeline::raster
