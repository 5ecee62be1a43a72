#include "io/gdal/geotiff_writer.hpp"

#include <algorithm>

#include "io/gdal/side_files.hpp"
#include "io/raster_formats.hpp"
#include "support/arithmetic.hpp"
#include "support/os/files.hpp"
#include "support/parallel.hpp"
#include "support/sections.hpp"

namespace powertrain::io::gdal {
namespace {

bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
    const std::optional<os::FileIdentity> identity = os::identity_of(first);
    return identity && identity == os::identity_of(second);
}

/// Whether the output takes the place of its original. Throws if that would lose anything.
bool replaces_original(const std::filesystem::path& path, const TiffContent& content,
                       const TiffDescription& description) {
    if (content.kinship != Kinship::whole || !is_same_file(path, content.original->path())) {
        return false;
    }
    const RasterReader& original = *content.original;
    const StoredTiff* const tiff = original.tiff();
    const char* const loss = tiff == nullptr                ? "is not a TIFF"
                             : original.storage().converted ? "has colours that would become RGB"
                             : tiff->page().has(TiffTag::sub_images) ? "holds further images"
                             : description.pixels.compression.lossy && !description.copies_base
                                 ? "would lose detail by this compression"
                                 : nullptr;
    if (loss != nullptr) {
        throw FileError(path.string(), concat("cannot be rewritten in place, since it ", loss,
                                              "; write ", path.string(), ".ovr or another file"));
    }
    allow_in_place(path);
    return true;
}

/// A raster's own overviews are read with it, but are what a new pyramid is meant to replace.
std::vector<std::filesystem::path> files_to_remove(const std::filesystem::path& path,
                                                   const TiffContent& content, bool in_place) {
    std::vector<std::filesystem::path> overviews = in_place || content.kinship == Kinship::overviews
                                                       ? overview_files(content.original->path())
                                                       : std::vector<std::filesystem::path>();
    for (const std::filesystem::path& file : overviews) {
        allow_in_place(file);
    }
    if (!in_place) {
        return stale_side_files(path);
    }
    for (const std::filesystem::path& file : overviews) {
        check_replaceable(file);
    }
    return overviews;
}

std::filesystem::path side_path(std::filesystem::path tiff, const std::string& suffix) {
    constexpr std::string_view own = ".tif.";
    return suffix.starts_with(own) ? tiff.concat(suffix.substr(own.size() - 1))
                                   : tiff.replace_extension().concat(suffix);
}

TiffAssembly::Form form_of(const TiffContent& content) {
    const StoredTiff* const tiff =
        content.kinship == Kinship::whole ? content.original->tiff() : nullptr;
    return {content.options.cog, content.mask, tiff != nullptr && tiff->is_big()};
}

} // namespace

GeoTiffWriter::GeoTiffWriter(const std::filesystem::path& path, TiffContent content)
    : path_(path), content_(std::move(content)), description_(path.string(), content_),
      in_place_(replaces_original(path, content_, description_)),
      stale_(files_to_remove(path, content_, in_place_)),
      assembly_(path, other_than(tiff_format()), std::move(description_.images),
                form_of(content_)) {
    if (in_place_ || os::destination_of(path).stream) {
        description_.side_files.clear(); // The original's own stay.
    }
    // An original with the same stem shares its vendor's files with the output.
    std::erase_if(description_.side_files, [&](const auto& side_file) {
        const std::filesystem::path file = side_path(path, side_file.first);
        const auto is_it = [&](const auto& other) { return is_same_file(file, other); };
        if (content_.original && std::any_of(content_.original->files().begin(),
                                             content_.original->files().end(), is_it)) {
            return true;
        }
        if (std::none_of(stale_.begin(), stale_.end(), is_it)) {
            check_replaceable(file, [](const auto&) { return "belongs to another raster"; });
        }
        return false;
    });
}

std::optional<HostArray> GeoTiffWriter::collect(std::size_t image, std::size_t tile,
                                                const Shape& tile_shape, const Shape& origin,
                                                const HostView& part) {
    const std::lock_guard lock(mutex_);
    OpenTile& open = open_tiles_[{image, tile}];
    if (open.filled == 0) {
        open.samples = HostArray(part.dtype(), tile_shape);
    }
    copy_into(part, section_of<MutableHostView>(open.samples, {origin, part.shape()}));
    open.filled += part.size();
    if (open.filled < tile_shape.size()) {
        return std::nullopt;
    }
    return open_tiles_.extract({image, tile}).mapped().samples;
}

void GeoTiffWriter::write(std::size_t level, const Shape& origin, const HostView& block,
                          Layer layer) {
    const TileCodec& encoding = codec(layer);
    const std::size_t image = level * (content_.mask ? 2 : 1) + (layer == Layer::mask ? 1 : 0);
    const Shape whole{content_.levels[level][0], content_.levels[level][1], encoding.bands};
    const Shape grain{encoding.side, encoding.side, encoding.bands / encoding.planes()};
    const std::size_t across = ceil_div(whole[1], encoding.side);
    const std::size_t in_plane = across * ceil_div(whole[0], encoding.side);

    std::vector<HostView> tiles;
    std::vector<std::size_t> numbers;
    std::vector<HostArray> completed;
    for (const Section& part :
         cut_into_sections(block.shape(), {.grain = grain, .phase = origin})) {
        Shape index = origin;
        Shape within = origin;
        Shape tile_shape = grain;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            index[axis] = (origin[axis] + part.origin[axis]) / grain[axis];
            within[axis] = (origin[axis] + part.origin[axis]) % grain[axis];
            tile_shape[axis] = std::min(grain[axis], whole[axis] - index[axis] * grain[axis]);
        }
        const std::size_t number = index[2] * in_plane + index[0] * across + index[1];
        if (part.shape == tile_shape) {
            tiles.push_back(section_of(block, part));
        } else if (const auto tile =
                       collect(image, number, tile_shape, within, section_of(block, part))) {
            tiles.push_back(completed.emplace_back(*tile));
        }
        numbers.resize(tiles.size(), number);
    }
    if (layer == Layer::mask) {
        for (HostView& tile : tiles) {
            const HostArray& flags = completed.emplace_back(HostArray::copy_of(tile));
            for (std::uint8_t& flag : flags.values<std::uint8_t>()) {
                flag = flag != 0 ? 1 : 0;
            }
            tile = flags;
        }
    }
    // Enough that starting GDAL's encoder costs little beside the work.
    constexpr std::size_t batch_bytes = std::size_t{1} << 20U;
    const std::size_t batch = ceil_div(batch_bytes, grain.size() * size_of(encoding.dtype));
    parallel_for(ceil_div(tiles.size(), batch), [&](std::size_t task) {
        const std::size_t first = task * batch;
        const std::vector<std::string> encoded = encoding.encode(
            std::span(tiles).subspan(first, std::min(batch, tiles.size() - first)), path_.string());
        for (std::size_t index = 0; index < encoded.size(); ++index) {
            assembly_.store(image, numbers[first + index], encoded[index]);
        }
    });
}

void GeoTiffWriter::set_tag(const std::string& name, const std::string& value) {
    content_.metadata.tags[name] = value;
    assembly_.replace_directory(TiffDescription(path_.string(), content_).images.front().directory);
}

void GeoTiffWriter::commit(const Progress& progress) {
    require(open_tiles_.empty(), path_.string(), ": some tiles were only partly written");
    assembly_.finish(progress);
    std::vector<std::unique_ptr<OutputFile>> side_files;
    for (const auto& [suffix, text] : description_.side_files) {
        side_files.emplace_back(std::make_unique<OutputFile>(side_path(path_, suffix)))
            ->write(text);
    }
    if (in_place_) {
        content_.original->close();
    }
    assembly_.commit();
    remove_side_files(stale_);
    for (const std::unique_ptr<OutputFile>& file : side_files) {
        file->commit();
    }
}

Writer layer_writer(const std::shared_ptr<GeoTiffWriter>& file, std::size_t level, Layer layer) {
    const TileCodec& codec = file->codec(layer);
    const Shape& shape = file->content().levels[level];
    return {
        codec.dtype,
        {shape[0], shape[1], codec.bands},
        [=](const Shape& origin, const HostView& part) { file->write(level, origin, part, layer); },
        {{codec.side, codec.side, codec.bands / codec.planes()}}};
}

} // namespace powertrain::io::gdal
