#include "io/gdal/tiff_description.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/gdal/metadata.hpp"
#include "io/gdal/raster_api.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"

namespace powertrain::io::gdal {
namespace {

bool is_tile_size(std::size_t side) {
    return std::has_single_bit(side) && side >= 64 && side <= 4096;
}

bool is_among(TiffTag tag, std::initializer_list<int> numbers) {
    return std::count(numbers.begin(), numbers.end(), static_cast<int>(tag)) > 0;
}

/// Where the blocks are and how they are encoded.
bool tells_storage(TiffTag tag) {
    return is_among(tag, {254, 255, 259, 266, 273, 278, 279, 284, 288, 289, 292, 293, 317,  322,
                          323, 324, 325, 330, 347, 512, 513, 514, 529, 530, 531, 532, 50674});
}

/// What a sample is: these go into every overview too.
bool tells_samples(TiffTag tag) {
    return is_among(tag, {258, 262, 274, 277, 320, 338, 339, 42113});
}

/// GDAL's own, and GeoTIFF's: where side files have their say, these are out of date.
bool is_overruled(TiffTag tag) {
    return is_among(tag, {33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113, 50844});
}

template <class Chosen>
void take_tags(TiffDirectory& to, const TiffDirectory& from, const Chosen& chosen) {
    std::erase_if(to.fields, [&](const auto& field) { return chosen(field.first); });
    for (const auto& [tag, field] : from.fields) {
        if (chosen(tag)) {
            to.fields.emplace(tag, field);
        }
    }
}

TiffDirectory stored_as(TiffDirectory directory, const TiffDirectory& storage) {
    constexpr std::uint64_t ycbcr = 6;
    const bool recoloured = directory.number(TiffTag::photometric) == ycbcr ||
                            storage.number(TiffTag::photometric) == ycbcr;
    take_tags(directory, storage, [&](TiffTag tag) {
        return tells_storage(tag) || (recoloured && tag == TiffTag::photometric);
    });
    return directory;
}

/// The original's own tags and blocks, if they describe the samples that GDAL gives.
const StoredTiff* original_tiff(const TiffContent& content) {
    const bool related = content.original && content.kinship != Kinship::derived;
    return related && !content.original->storage().converted ? content.original->tiff() : nullptr;
}

bool keeps_nodata(const TiffContent& content) {
    const auto text = [](std::optional<double> nodata) { return nodata ? concat(*nodata) : ""; };
    return text(content.metadata.nodata) == text(content.original->metadata().nodata) &&
           !content.original->storage().mixed_nodata;
}

/// Whether the original's tags say all that there is to say, so that they can stay to the letter.
bool tags_suffice(const TiffContent& content) {
    const auto adds_nothing = [&](const std::filesystem::path& file) {
        return file == content.original->path() || extension_of(file) == ".ovr" ||
               extension_of(file) == ".msk";
    };
    return original_tiff(content) != nullptr && keeps_nodata(content) &&
           std::all_of(content.original->files().begin(), content.original->files().end(),
                       adds_nothing);
}

std::size_t storable_bits(DType dtype, std::size_t bits) {
    const std::size_t whole = 8 * size_of(dtype);
    const bool packs = dtype == DType::u8 || dtype == DType::u16 || dtype == DType::u32;
    const bool fits = bits < whole && (dtype == DType::u8 || 2 * bits > whole);
    return (packs && fits) || (dtype == DType::f32 && bits == 16) ? bits : 0;
}

bool is_rgb(const TiffContent& content) {
    const std::vector<RasterBand>& bands = content.metadata.bands;
    const std::size_t count = content.levels[0][2];
    if (bands.empty() || bands[0].colour.empty()) {
        return content.dtype == DType::u8 && (count == 3 || count == 4);
    }
    return count >= 3 && bands[0].colour == "Red" && bands[1].colour == "Green" &&
           bands[2].colour == "Blue";
}

/// That of the original if it suits the new pixels, else the default.
TiffCompression inherited_compression(const std::string& name, const TiffContent& content) {
    if (!content.original) {
        return {};
    }
    const RasterReader& original = *content.original;
    TiffCompression own = compression_of(original);
    const bool alike = original.dtype() == content.dtype &&
                       original.shape()[2] == content.levels[0][2] &&
                       original.metadata().bits == content.metadata.bits;
    if (content.kinship == Kinship::whole) {
        require(content.options.compression || can_write(own), name, ": GDAL cannot write ",
                "the input's compression, ", own.name, "; choose one with --compression");
        return own;
    }
    // A lossy codec would blur nodata into the valid values.
    const bool suits = alike && !(own.lossy && content.metadata.nodata) && can_write(own);
    return own.name == "NONE" || suits ? own : TiffCompression{};
}

bool can_copy_base(const TiffContent& content, const TileCodec& codec) {
    const StoredTiff* const tiff = original_tiff(content);
    if (content.kinship != Kinship::whole || tiff == nullptr || tiff->blocks().empty() ||
        content.original->storage().mixed_nodata ||
        compression_of(*content.original).name != codec.compression.name) {
        return false;
    }
    const TiffDirectory& page = tiff->page();
    const bool same_tiles = page.number(TiffTag::tile_width) == codec.side &&
                            page.number(TiffTag::tile_height) == codec.side;
    const bool any_blocks =
        codec.compression.lossy && !content.options.cog && !content.options.tile_size;
    // A block that was never written reads as nodata.
    const bool sparse = std::any_of(tiff->blocks().begin(), tiff->blocks().end(),
                                    [](const StoredBlock& block) { return block.bytes == 0; });
    return (same_tiles || any_blocks) && (!sparse || keeps_nodata(content)) &&
           (!tiff->is_swapped() || page.number(TiffTag::bits) <= 8) &&
           (!content.options.cog || codec.bands == 1 || page.number(TiffTag::planar) != 2);
}

TileCodec choose_codec(const std::string& name, const TiffContent& content) {
    const TiffOptions& options = content.options;
    const TiffCompression inherited = inherited_compression(name, content);
    TileCodec codec{.dtype = content.dtype,
                    .bits = storable_bits(content.dtype, content.metadata.bits),
                    .bands = content.levels[0][2],
                    .interleaved = options.cog || content.levels[0][2] <= max_interleaved_bands,
                    .rgb = is_rgb(content),
                    .side = tile_size_for(content),
                    .compression = options.compression
                                       ? changed_compression(inherited, *options.compression)
                                       : inherited};
    require(is_tile_size(codec.side), name, ": the tile size must be a power of two from 64 to ",
            "4096, not ", codec.side);
    if (options.compression == Compression::jpeg && inherited.name != "JPEG") {
        require(content.dtype == DType::u8 && codec.bits == 0 && codec.bands <= 4 &&
                    content.metadata.palette.empty() && !content.metadata.nodata,
                name, ": JPEG takes up to 4 bands of 8 bits, without a palette or nodata");
    }
    return codec;
}

TiffDirectory blank_directory(const TileCodec& codec, const ErrorTrap& trap) {
    const MemoryTiff file;
    Dataset dataset = codec.create(file, 1, trap);
    close_written(dataset, trap);
    return StoredTiff(file.path()).page();
}

/// GDAL writes the metadata into a TIFF of one tile, and reads it back to show what it dropped.
void write_specimen(const MemoryTiff& file, const TiffContent& content, const TileCodec& codec,
                    ErrorTrap& trap) {
    Dataset dataset = codec.create(file, 1, trap);
    RasterMetadata metadata = content.metadata;
    if (content.original && content.kinship != Kinship::whole && metadata.geotransform) {
        metadata.control_points.clear(); // A TIFF holds one or the other.
    }
    write_metadata(dataset, metadata, trap);
    if (content.original && content.kinship != Kinship::overviews) {
        copy_band_extras(content.original->dataset(), dataset,
                         content.kinship == Kinship::whole && keeps_nodata(content));
    }
    close_written(dataset, trap);
    const auto missing_after_opening = [&] {
        dataset.reset();
        dataset.reset(GDALOpen(file.path().c_str(), GA_ReadOnly));
        trap.check(dataset != nullptr, "cannot store the metadata");
        return missing_metadata(dataset, metadata);
    };
    std::string missing = content.kinship != Kinship::overviews ? missing_after_opening() : "";
    if (missing == "palette") {
        write_palette_beside(dataset, metadata);
        trap.forget();
        missing = missing_after_opening();
    }
    trap.check(missing.empty(), concat("a TIFF cannot hold the raster's ", missing));
}

/// `described` with every tag of the original that it does not overrule.
TiffDirectory with_original_tags(TiffDirectory described, const TiffDirectory& original) {
    for (const auto& [tag, field] : original.fields) {
        if (!tells_storage(tag) && !is_overruled(tag) && tag != TiffTag::palette) {
            described.fields.emplace(tag, field);
        }
    }
    take_tags(described, original, [](TiffTag tag) { return tag == TiffTag::extra_samples; });
    // GDAL tells of a scan whose 0 is white by a palette, which not every viewer takes.
    if (original.number(TiffTag::photometric, 1) == 0) {
        take_tags(described, original, [](TiffTag tag) {
            return tag == TiffTag::photometric || tag == TiffTag::palette;
        });
    }
    return described;
}

TiffImage level_image(TiffDirectory directory, const TileCodec& codec, const Shape& shape,
                      std::uint64_t subfile_type) {
    directory.set(TiffTag::height, shape[0]);
    directory.set(TiffTag::width, shape[1]);
    if (subfile_type != 0) {
        directory.set(TiffTag::subfile_type, subfile_type);
    }
    return {std::move(directory),
            codec.planes() * ceil_div(shape[0], codec.side) * ceil_div(shape[1], codec.side),
            codec.fixed_bytes()};
}

} // namespace

std::size_t tile_size_for(const TiffContent& content) {
    const TiffOptions& options = content.options;
    if (content.original && !options.tile_size) {
        // Lossy tiles stay as they are, since compressing them again would change the pixels.
        const bool keeps_tiles =
            !options.cog ||
            (content.kinship == Kinship::whole && compression_of(*content.original).lossy &&
             options.compression.value_or(Compression::jpeg) == Compression::jpeg);
        const RasterStorage& storage = content.original->storage();
        if (keeps_tiles && storage.block_width == storage.block_height &&
            is_tile_size(storage.block_width)) {
            return storage.block_width;
        }
    }
    return options.tile_size.value_or(options.cog ? 512 : 256);
}

TiffDescription::TiffDescription(const std::string& name, const TiffContent& content) {
    const Shape& shape = content.levels.front();
    require(content.dtype != DType::f16, name, ": a TIFF takes half floats as f32 with 16 bits");
    require(std::max(shape[0], shape[1]) <= max_raster_side && shape[2] <= UINT16_MAX, name,
            ": a TIFF takes up to ", max_raster_side, " pixels a side and 65535 bands, not ",
            shape);
    require(content.metadata.bands.empty() || content.metadata.bands.size() == shape[2], name,
            ": the metadata has ", content.metadata.bands.size(), " bands and the pixels have ",
            shape[2]);
    ErrorTrap trap(name);
    pixels = choose_codec(name, content);
    copies_base = can_copy_base(content, pixels);
    require(content.kinship != Kinship::whole || !pixels.compression.lossy || copies_base ||
                content.options.compression,
            name, ": the input's ", pixels.compression.name, " blocks do not fit its tiles, and ",
            "compressing them again would change the pixels; use --compression deflate to keep ",
            "the pixels, or --compression jpeg to keep the size");
    const StoredTiff* const tiff = original_tiff(content);
    if (copies_base) {
        pixels.interleaved = pixels.bands == 1 || tiff->page().number(TiffTag::planar) != 2;
    }
    mask = {.bits = 1,
            .side = pixels.side,
            .compression = {pixels.fixed_bytes() > 0 ? "NONE" : "DEFLATE"}};

    TiffDirectory base;
    if (tags_suffice(content)) {
        base = stored_as(tiff->page(), blank_directory(pixels, trap));
    } else {
        const MemoryTiff specimen;
        write_specimen(specimen, content, pixels, trap);
        side_files = specimen.side_files();
        base = StoredTiff(specimen.path()).page();
        base = tiff != nullptr ? with_original_tags(base, tiff->page()) : base;
    }
    TiffDirectory overview;
    take_tags(overview, base, [](TiffTag tag) { return tells_storage(tag) || tells_samples(tag); });
    if (content.kinship == Kinship::overviews) {
        base = overview;
        side_files.clear();
    }
    TiffDirectory of_mask = content.mask ? blank_directory(mask, trap) : TiffDirectory{};
    of_mask.set(TiffTag::photometric, std::array<std::uint64_t, 1>{4}, 2);
    for (std::size_t level = 0; level < content.levels.size(); ++level) {
        const std::uint64_t reduced = level > 0 ? 1 : 0;
        images.push_back(
            level_image(level > 0 ? overview : base, pixels, content.levels[level], reduced));
        if (content.mask) {
            images.push_back(level_image(of_mask, mask, content.levels[level], 4 + reduced));
        }
    }
    if (copies_base) {
        images.front() = {stored_as(images.front().directory, tiff->page()), tiff->blocks().size(),
                          0, tiff};
        images.front().directory.fields.erase(TiffTag::sub_images);
    }
}

} // namespace powertrain::io::gdal
