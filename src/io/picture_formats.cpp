#include "io/picture_formats.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "io/gdal/raster_array.hpp"
#include "io/pixel_format.hpp"
#include "support/features.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

bool starts_as_webp(const Specimen& specimen) {
    const std::string_view head = specimen.head;
    return head.size() >= 12 && head.starts_with("RIFF") && head.substr(8, 4) == "WEBP";
}

/// The headers of OS/2 are left to GDAL.
bool starts_as_bmp(const Specimen& specimen) {
    const std::string_view head = specimen.head;
    constexpr std::array<char, 5> header_sizes{40, 52, 56, 108, 124};
    return head.size() >= 18 && head.starts_with("BM") &&
           head.substr(15, 3) == std::string(3, '\0') &&
           std::count(header_sizes.begin(), header_sizes.end(), head[14]) > 0;
}

[[maybe_unused]] bool has_side_file(const std::filesystem::path& path) {
    const std::string own = extension_of(path);
    std::vector<std::string> world_files{".wld", own + 'w'};
    if (own.size() > 2) {
        world_files.push_back({'.', own[1], own.back(), 'w'});
    }
    std::error_code ignored;
    const auto lies_beside = [&](std::string suffix) {
        std::filesystem::path side = path;
        const bool found = exists(side.replace_extension(suffix), ignored);
        std::transform(suffix.begin(), suffix.end(), suffix.begin(), [](char letter) {
            return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
        });
        return found || exists(side.replace_extension(suffix), ignored);
    };
    return std::any_of(world_files.begin(), world_files.end(), lies_beside) ||
           std::filesystem::exists(path.string() + ".aux.xml", ignored);
}

/// A picture whose side files put it on the ground is a map, which GDAL reads with all they say.
std::optional<StoredArray> open_as_map([[maybe_unused]] const std::filesystem::path& path) {
    if constexpr (features::gdal) {
        if (has_side_file(path) && gdal::is_raster(path)) {
            StoredArray map = gdal::open_raster(path);
            if (map.metadata.geotransform || !map.metadata.crs.empty() || map.metadata.nodata) {
                return map;
            }
        }
    }
    return std::nullopt;
}

StoredArray open_picture_array(const std::filesystem::path& path, const OpenOptions& /*options*/) {
    if (std::optional<StoredArray> map = open_as_map(path)) {
        return std::move(*map);
    }
    StoredArray array{.reader = open_picture(path)};
    array.metadata.bands = picture_bands(pixel_format_of(array.reader).channels);
    return array;
}

NewArray create_picture_array(const std::filesystem::path& path, const ArrayLayout& layout,
                              const CreateOptions& options) {
    const Format& format = picture_format_for(path);
    check_picture_shape(format, path.string(), layout.shape());
    const auto file = std::make_shared<OutputFile>(path, other_than(format));
    const HostArray pixels(layout.dtype(), layout.shape());
    return {.writer = pixels,
            .commit = [=, &format, palette = options.metadata.palette,
                       nodata = options.metadata.nodata] {
                if (nodata && pixels.dtype() == DType::f32) {
                    // It is black, and has no say in the scale.
                    const std::span<float> values = pixels.values<float>();
                    std::replace(values.begin(), values.end(), static_cast<float>(*nodata), 0.0F);
                }
                file->write(encode_picture(
                    format, path.string(),
                    palette.empty() ? pixels : expand_palette(pixels, palette).read_all()));
                file->commit();
            }};
}

/// In the order of picture_formats().
std::array<PictureKind, 5> picture_kinds() {
    std::array<PictureKind, 5> kinds{{{"png", nullptr, max_picture_side, true, true, true},
                                      {"jpeg", nullptr, 65500, false, false, true},
                                      {"webp", nullptr, 16383, false, true, false},
                                      {"gif"},
                                      {"", &bmp_codec, max_picture_side, false, true, true}}};
    if constexpr (features::png) {
        kinds[0].codec = &png_codec;
    }
    if constexpr (features::jpeg) {
        kinds[1].codec = &jpeg_codec;
    }
    if constexpr (features::webp) {
        kinds[2].codec = &webp_codec;
    }
    if constexpr (features::gif) {
        kinds[3].codec = &gif_codec;
    }
    return kinds;
}

} // namespace

std::span<const Format> picture_formats() {
    const auto picture = [](std::string_view name, std::vector<std::string_view> suffixes,
                            bool (*recognises)(const Specimen&), bool written) {
        return Format{.name = name,
                      .role = Role::image,
                      .suffixes = std::move(suffixes),
                      .recognises = recognises,
                      .open = open_picture_array,
                      .create = written ? create_picture_array : nullptr};
    };
    static const std::array formats{
        picture(
            "a PNG", {".png"},
            [](const Specimen& file) { return file.head.starts_with("\x89PNG\r\n\x1a\n"); }, true),
        picture(
            "a JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"},
            [](const Specimen& file) { return file.head.starts_with("\xff\xd8\xff"); }, true),
        picture("a WebP picture", {".webp"}, starts_as_webp, true),
        picture(
            "a GIF", {".gif"},
            [](const Specimen& file) {
                return file.head.starts_with("GIF87a") || file.head.starts_with("GIF89a");
            },
            false),
        picture("a BMP", {".bmp", ".dib"}, starts_as_bmp, true)};
    return formats;
}

bool is_picture_format(const Format& format) {
    return format.open == open_picture_array;
}

std::vector<RasterBand> picture_bands(std::size_t channels) {
    std::vector<RasterBand> bands{{.colour = "Gray"}};
    if (channels >= 3) {
        bands = {{.colour = "Red"}, {.colour = "Green"}, {.colour = "Blue"}};
    }
    bands.resize(channels, {.colour = "Alpha"});
    return bands;
}

FileHint hint_of_name(const std::filesystem::path& path) {
    const std::string suffix = extension_of(path) + ' ';
    const auto is_among = [&](std::string_view suffixes) {
        return suffix.size() > 2 && suffixes.find(suffix) != std::string_view::npos;
    };
    if (is_among(".png .jpg .jpeg .jpe .jfif .webp .gif .bmp .dib .tif .tiff .jp2 .j2k .pbm .pgm "
                 ".ppm .pnm .tga .jxl .avif .heic .heif ")) {
        return FileHint::picture;
    }
    if (is_among(".txt .lst ")) {
        return FileHint::list;
    }
    // Labels, and the side files of rasters.
    if (is_among(".csv .json .xml .yaml .yml .md .xmp .ovr .msk .aux .prj .wld .pgw .jgw .tfw ")) {
        return FileHint::companion;
    }
    return suffix == ".npy " ? FileHint::array : FileHint::none;
}

const PictureKind& picture_kind(const Format& format, const std::string& name) {
    static const std::array kinds = picture_kinds();
    const PictureKind& kind = kinds.at(&format - picture_formats().data());
    if (kind.codec == nullptr) {
        features::throw_missing(kind.feature, name);
    }
    return kind;
}

const Format& picture_format_of(PictureBytes& bytes) {
    const Specimen specimen{.path = {}, .head = std::string(bytes.first(32).substr(0, 32))};
    for (const Format& format : picture_formats()) {
        if (format.recognises(specimen)) {
            return format;
        }
    }
    bytes.fail(bytes.size() == 0 ? "is empty" : "is not a PNG, JPEG, WebP, GIF or BMP picture");
}

const Format& picture_format_for(const std::filesystem::path& output) {
    const Format* const format = find_output_format(output, Role::image);
    require(format != nullptr && is_picture_format(*format), output.string(),
            ": a picture's name ends in .png, .jpg, .jpeg, .webp or .bmp");
    return *format;
}

} // namespace powertrain::io
