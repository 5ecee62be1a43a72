#include "io/gdal/geotiff_writer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "io/gdal/cog.hpp"
#include "io/gdal/metadata.hpp"
#include "io/gdal/raster_api.hpp"
#include "support/input_file.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::io::gdal {
namespace {

/// GDAL gives overviews the tile size of level 0 only if it is one of these.
bool is_tile_size(std::size_t side) {
    return std::has_single_bit(side) && side >= 64 && side <= 4096;
}

bool has_square_tiles(const RasterStorage& storage) {
    return storage.block_width == storage.block_height && is_tile_size(storage.block_width);
}

bool is_bigtiff(const std::filesystem::path& path) {
    std::array<char, 4> magic{};
    InputFile(path).read_at(0, magic.data(), magic.size());
    return magic[2] == '+' || magic[3] == '+';
}

OptionList codec_options(Compression compression) {
    constexpr std::array<const char*, 4> names{"NONE", "DEFLATE", "LZW", "ZSTD"};
    OptionList options;
    options.set("COMPRESS", names.at(static_cast<std::size_t>(compression)));
    options.set("NUM_THREADS", concat(host_threads()));
    options.set("BIGTIFF", "IF_SAFER");
    return options;
}

/// A COG's first pass is read once and deleted, so it gets the fastest compression there is.
OptionList scratch_codec_options(Compression final_compression, GDALDriverH driver) {
    const std::string_view known =
        GDALGetMetadataItem(driver, GDAL_DMD_CREATIONOPTIONLIST, nullptr);
    if (final_compression == Compression::none || known.find("ZSTD") == std::string_view::npos) {
        return codec_options(Compression::none);
    }
    OptionList options = codec_options(Compression::zstd);
    options.set("ZSTD_LEVEL", "1");
    return options;
}

void add_layout_options(OptionList& options, std::size_t bands, const RasterMetadata& metadata,
                        std::size_t tile_size) {
    options.set("TILED", "YES");
    options.set("BLOCKXSIZE", concat(tile_size));
    options.set("BLOCKYSIZE", concat(tile_size));
    options.set("INTERLEAVE", bands > max_interleaved_bands ? "BAND" : "PIXEL");
    const std::vector<RasterBand>& about = metadata.bands;
    if (!about.empty() && !about[0].colour.empty() && metadata.palette.empty()) {
        const bool rgb = bands >= 3 && about[0].colour == "Red" && about[1].colour == "Green" &&
                         about[2].colour == "Blue";
        options.set("PHOTOMETRIC", rgb ? "RGB" : "MINISBLACK");
    }
}

GDALRasterBandH band_of_level(const Dataset& dataset, std::size_t band, std::size_t level) {
    GDALRasterBandH full = GDALGetRasterBand(dataset.get(), static_cast<int>(band) + 1);
    return level == 0 ? full : GDALGetOverview(full, static_cast<int>(level) - 1);
}

void copy_to_tile(const HostView& part, const HostArray& tile, GDALDataType type) {
    if (part.size() < tile.size()) {
        std::memset(tile.data(), 0, tile.bytes());
    }
    const auto sample = static_cast<std::ptrdiff_t>(size_of(tile.dtype()));
    const auto* from = static_cast<const char*>(part.data());
    auto* to = static_cast<char*>(tile.data());
    for (std::ptrdiff_t y = 0; y < static_cast<std::ptrdiff_t>(part.extent(0)); ++y) {
        GDALCopyWords(from + y * part.stride(0) * sample, type,
                      static_cast<int>(part.stride(1) * sample), to + y * tile.stride(0) * sample,
                      type, static_cast<int>(sample), static_cast<int>(part.extent(1)));
    }
}

} // namespace

GeoTiffWriter::GeoTiffWriter(const std::filesystem::path& path, DType dtype, const Shape& shape,
                             const RasterMetadata& metadata, const TiffOptions& options,
                             std::size_t levels)
    : path_(path), pending_(path), options_(options),
      tile_size_(options.tile_size.value_or(options.cog ? 512 : 256)) {
    const std::string name = path.string();
    require_dtype(
        name + ": a TIFF's array", ArrayLayout(dtype, shape),
        {DType::u8, DType::u16, DType::i16, DType::u32, DType::i32, DType::f32, DType::f64});
    require(is_tile_size(tile_size_), name, ": the tile size must be a power of two from 64 to ",
            "4096, not ", tile_size_);
    require(std::max(shape[0], shape[1]) <= max_raster_side && shape[2] <= UINT16_MAX, name,
            ": a TIFF takes up to ", max_raster_side, " pixels a side and 65535 bands, not ",
            shape);
    require(metadata.bands.empty() || metadata.bands.size() == shape[2], name,
            ": the metadata has ", metadata.bands.size(), " bands and the pixels have ", shape[2]);

    const ErrorTrap trap(name);
    GDALDriverH driver = find_driver("GTiff", trap);
    const Compression compression = options.compression.value_or(Compression::deflate);
    OptionList creation =
        options.cog ? scratch_codec_options(compression, driver) : codec_options(compression);
    add_layout_options(creation, shape[2], metadata, tile_size_);
    const std::filesystem::path file =
        options.cog ? pending_.scratch() / "tiles.tif" : pending_.path();
    dataset_.reset(GDALCreate(driver, file.c_str(), static_cast<int>(shape[1]),
                              static_cast<int>(shape[0]), static_cast<int>(shape[2]),
                              static_cast<GDALDataType>(gdal_type_of(dtype)), creation.list()));
    trap.check(dataset_ != nullptr, "cannot create");
    write_metadata(dataset_, metadata, trap);
    add_overviews(levels, trap);
}

GeoTiffWriter::GeoTiffWriter(const std::filesystem::path& path, const RasterReader& original,
                             std::size_t levels)
    : path_(path), pending_(path), tile_size_(original.storage().block_width) {
    const ErrorTrap trap(path.string());
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::copy_file(original.path(), pending_.path(), error)) {
        fs::permissions(pending_.path(), fs::perms::owner_write, fs::perm_options::add, error);
    }
    trap.check(!error, "cannot write: " + error.message());
    OptionList options;
    options.set("NUM_THREADS", concat(host_threads()));
    dataset_.reset(GDALOpenEx(pending_.path().c_str(), GDAL_OF_RASTER | GDAL_OF_UPDATE, nullptr,
                              options.list(), nullptr));
    trap.check(dataset_ != nullptr, "cannot add overviews");
    add_overviews(levels, trap);
}

bool GeoTiffWriter::can_extend(const RasterReader& original, const TiffOptions& options) {
    const RasterStorage& storage = original.storage();
    const TiffOptions wanted = inherit(original, options);
    std::error_code not_a_file;
    const std::uintmax_t file_bytes = std::filesystem::file_size(original.path(), not_a_file);
    if (not_a_file || options.cog || !storage.plain_tiff || !storage.compression ||
        !has_square_tiles(storage) || wanted.compression != storage.compression ||
        wanted.tile_size != storage.block_width || original.levels() > 1 ||
        storage.interleaved != (original.shape()[2] > 1 && //
                                original.shape()[2] <= max_interleaved_bands) ||
        !original.extras().empty()) {
        return false;
    }
    // Overviews add a third, and LZW can make noise half as large again.
    const std::size_t added = original.shape().size() * size_of(original.dtype()) / 2;
    return file_bytes + added < 4'000'000'000U || is_bigtiff(original.path());
}

TiffOptions GeoTiffWriter::inherit(const RasterReader& original, TiffOptions options) {
    if (!options.compression) {
        options.compression = original.storage().compression;
    }
    if (!options.tile_size && !options.cog && has_square_tiles(original.storage())) {
        options.tile_size = original.storage().block_width;
    }
    return options;
}

void GeoTiffWriter::add_overviews(std::size_t levels, const ErrorTrap& trap) {
    std::vector<int> factors;
    for (std::size_t level = 1; level < levels; ++level) {
        factors.push_back(1 << level);
    }
    if (factors.empty()) {
        return;
    }
    const auto count = static_cast<int>(factors.size());
    const CPLErr status = GDALBuildOverviews(dataset_.get(), "NONE", count, factors.data(), 0,
                                             nullptr, nullptr, nullptr);
    trap.check(status == CE_None && GDALGetOverviewCount(band_of_level(dataset_, 0, 0)) == count,
               concat("cannot add ", count, " overviews"));
}

void GeoTiffWriter::write(std::size_t level, const Shape& origin, const HostView& block) {
    const ErrorTrap trap(path_.string());
    const auto whole_tiles = [&](std::size_t axis, int side) {
        const std::size_t end = origin[axis] + block.extent(axis);
        return origin[axis] % tile_size_ == 0 &&
               (end % tile_size_ == 0 || end >= static_cast<std::size_t>(side));
    };
    if (level == 0 && !(whole_tiles(0, GDALGetRasterYSize(dataset_.get())) &&
                        whole_tiles(1, GDALGetRasterXSize(dataset_.get())))) {
        for (std::size_t band = 0; band < block.extent(2); ++band) {
            const HostArray plane = HostArray::copy_of(block.select(2, band));
            const auto height = static_cast<int>(block.extent(0));
            const auto width = static_cast<int>(block.extent(1));
            const CPLErr status = GDALRasterIO(
                band_of_level(dataset_, origin[2] + band, 0), GF_Write, static_cast<int>(origin[1]),
                static_cast<int>(origin[0]), width, height, plane.data(), width, height,
                static_cast<GDALDataType>(gdal_type_of(block.dtype())), 0, 0);
            trap.check(status == CE_None, "cannot write");
        }
        return;
    }
    // Whole tiles go round GDAL's cache, so no other thread can come to flush one.
    const HostArray tile(block.dtype(), {tile_size_, tile_size_});
    const auto type = static_cast<GDALDataType>(gdal_type_of(block.dtype()));
    for (std::size_t y = 0; y < block.extent(0); y += tile_size_) {
        const HostView rows = block.slice(0, y, std::min(y + tile_size_, block.extent(0)));
        for (std::size_t x = 0; x < block.extent(1); x += tile_size_) {
            const HostView part = rows.slice(1, x, std::min(x + tile_size_, block.extent(1)));
            for (std::size_t band = 0; band < block.extent(2); ++band) {
                copy_to_tile(part.select(2, band), tile, type);
                const CPLErr status =
                    GDALWriteBlock(band_of_level(dataset_, origin[2] + band, level),
                                   static_cast<int>((origin[1] + x) / tile_size_),
                                   static_cast<int>((origin[0] + y) / tile_size_), tile.data());
                trap.check(status == CE_None, "cannot write");
            }
        }
    }
}

void GeoTiffWriter::set_tag(const std::string& name, const std::string& value) {
    const ErrorTrap trap(path_.string());
    const CPLErr status = GDALSetMetadataItem(dataset_.get(), name.c_str(), value.c_str(), nullptr);
    trap.check(status == CE_None, "cannot store the metadata");
}

void GeoTiffWriter::commit(const Progress& progress) {
    const ErrorTrap trap(path_.string());
    const std::filesystem::path written = GDALGetDescription(dataset_.get());
    close_written(dataset_, trap);
    if (options_.cog) {
        OptionList creation = codec_options(options_.compression.value_or(Compression::deflate));
        creation.set("BLOCKSIZE", concat(tile_size_));
        copy_as_cog(written, pending_.path(), creation, progress, trap);
    }
    std::error_code ignored;
    const bool replaces = std::filesystem::exists(path_, ignored);
    pending_.commit();
    // GDAL would lay these over the new file, so its own tools delete them too. It keeps there
    // what a TIFF cannot hold, such as a rare CRS.
    for (const char* suffix : {".ovr", ".aux.xml"}) {
        if (replaces) {
            std::filesystem::remove(path_.string() + suffix, ignored);
        }
        std::filesystem::rename(pending_.path().string() + suffix, path_.string() + suffix,
                                ignored);
    }
}

} // namespace powertrain::io::gdal
