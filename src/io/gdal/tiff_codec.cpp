#include "io/gdal/tiff_codec.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "io/gdal/metadata.hpp"
#include "io/gdal/raster_api.hpp"
#include "support/require.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::io::gdal {
namespace {

bool takes_predictor(const std::string& name) {
    return name == "DEFLATE" || name == "LZW" || name == "ZSTD" || name == "LZMA";
}

/// A lossy codec would smear zeros into the image's edge, so there the edge is repeated.
void pad_into(const HostView& part, const MutableHostView& tile, bool repeats_edge) {
    if (part.size() < tile.size()) {
        std::memset(tile.data(), 0, tile.bytes());
    }
    copy_into(part, tile.slice(0, 0, part.extent(0)).slice(1, 0, part.extent(1)));
    for (const std::size_t axis : {0U, 1U}) {
        const std::size_t last = part.extent(axis) - 1;
        for (std::size_t index = last + 1; repeats_edge && index < tile.extent(axis); ++index) {
            copy_into(tile.select(axis, last), tile.select(axis, index));
        }
    }
}

/// GDAL would clip them, with a warning at most.
void require_within_bits(const HostView& plane, std::size_t bits, const std::string& name) {
    visit_dtype(plane.dtype(), [&]<class T>(T) {
        if constexpr (std::is_unsigned_v<T>) {
            const std::span<const T> values = plane.values<T>();
            const T highest = *std::max_element(values.begin(), values.end());
            require(highest >> bits == 0, name, ": the value ", std::uint64_t{highest},
                    " does not fit the ", bits, " bits that the metadata gives a sample");
        }
    });
}

} // namespace

TiffCompression compression_of(const RasterReader& raster) {
    const ErrorTrap quiet(raster.path().string());
    const auto item = [&](const char* name) -> std::string {
        const char* value = GDALGetMetadataItem(raster.dataset().get(), name, "IMAGE_STRUCTURE");
        return value != nullptr ? value : "";
    };
    GDALDriverH driver = GDALGetDatasetDriver(raster.dataset().get());
    if (driver != find_driver("GTiff", quiet)) {
        return {};
    }
    const std::string name = item("COMPRESSION");
    TiffCompression found{.name = name.empty() ? "NONE" : name, .ycbcr = name == "YCbCr JPEG"};
    found.name = found.ycbcr ? "JPEG" : found.name;
    if (found.name == "WEBP" || found.name == "JXL") {
        found.lossy = !item("COMPRESSION_REVERSIBILITY").starts_with("LOSSLESS");
        found.options[found.name + "_LOSSLESS"] = found.lossy ? "NO" : "YES";
    }
    // Even lossless WebP changes the colours under transparent pixels.
    found.lossy |= found.name == "JPEG" || found.name == "OJPEG" ||
                   (found.name == "WEBP" && raster.shape()[2] == 4);
    for (const char* option : {"PREDICTOR", "JPEG_QUALITY", "WEBP_LEVEL", "JXL_DISTANCE"}) {
        if (const std::string value = item(option); !value.empty()) {
            found.options[option] = value;
        }
    }
    return found;
}

TiffCompression changed_compression(const TiffCompression& before, Compression wanted) {
    constexpr std::array names{"NONE", "DEFLATE", "LZW", "ZSTD", "JPEG"};
    TiffCompression after{.name = names.at(static_cast<std::size_t>(wanted)),
                          .lossy = wanted == Compression::jpeg,
                          .ycbcr = wanted == Compression::jpeg};
    if (after.name == before.name) {
        return before;
    }
    if (takes_predictor(after.name) && before.options.contains("PREDICTOR")) {
        after.options["PREDICTOR"] = before.options.at("PREDICTOR");
    }
    return after;
}

bool can_write(const TiffCompression& compression) {
    const ErrorTrap trap(compression.name);
    const std::string_view known =
        GDALGetMetadataItem(find_driver("GTiff", trap), GDAL_DMD_CREATIONOPTIONLIST, nullptr);
    return known.find(concat("<Value>", compression.name, '<')) != std::string_view::npos;
}

MemoryTiff::MemoryTiff() {
    static std::atomic<std::uint64_t> made = 0;
    folder_ = concat("/vsimem/powertrain-", made++);
    VSIMkdir(folder_.c_str(), 0700);
}

MemoryTiff::~MemoryTiff() {
    VSIRmdirRecursive(folder_.c_str());
}

std::map<std::string, std::string> MemoryTiff::side_files() const {
    char** const list = VSIReadDir(folder_.c_str());
    const std::vector<std::string> names = strings_of(list);
    CSLDestroy(list);
    std::map<std::string, std::string> files;
    for (const std::string& name : names) {
        const std::string file = concat(folder_, '/', name);
        vsi_l_offset size = 0;
        const GByte* const bytes = VSIGetMemFileBuffer(file.c_str(), &size, FALSE);
        if (file != path() && bytes != nullptr) {
            files[name.substr(std::strlen("tiles"))].assign(bytes, bytes + size);
        }
    }
    return files;
}

std::size_t TileCodec::fixed_bytes() const {
    const std::size_t sample_bits = bits > 0 ? bits : 8 * size_of(dtype);
    return compression.name == "NONE" ? side * side * (bands / planes()) * sample_bits / 8 : 0;
}

Dataset TileCodec::create(const MemoryTiff& file, std::size_t tiles, const ErrorTrap& trap) const {
    OptionList options;
    options.set("COMPRESS", compression.name).set("TILED", "YES").set("ENDIANNESS", "NATIVE");
    options.set("BLOCKXSIZE", concat(side)).set("BLOCKYSIZE", concat(side));
    options.set("INTERLEAVE", interleaved ? "PIXEL" : "BAND");
    const bool ycbcr = compression.ycbcr && rgb && bands == 3 && interleaved;
    options.set("PHOTOMETRIC", ycbcr ? "YCBCR" : rgb ? "RGB" : "MINISBLACK");
    for (const auto& [option, value] : compression.options) {
        options.set(option, value);
    }
    if (bits > 0) {
        options.set("NBITS", concat(bits));
    }
    auto type = static_cast<GDALDataType>(gdal_type_of(dtype));
    if (dtype == DType::i8 && type == GDT_Unknown) { // Before GDAL 3.7.
        type = GDT_Byte;
        options.set("PIXELTYPE", "SIGNEDBYTE");
    }
    trap.check(type != GDT_Unknown, concat("this GDAL cannot write samples of ", dtype));
    Dataset dataset(GDALCreate(find_driver("GTiff", trap), file.path().c_str(),
                               static_cast<int>(side), static_cast<int>(side * tiles),
                               static_cast<int>(bands), type, options.list()));
    trap.check(dataset != nullptr, "cannot create");
    return dataset;
}

std::vector<std::string> TileCodec::encode(std::span<const HostView> tiles,
                                           const std::string& name) const {
    std::vector<std::string> encoded;
    const std::size_t together = bands / planes();
    if (compression.name == "NONE" && bits == 0) {
        for (const HostView& tile : tiles) {
            std::string& bytes = encoded.emplace_back(fixed_bytes(), '\0');
            pad_into(tile, {bytes.data(), ArrayLayout(dtype, {side, side, together})}, false);
        }
        return encoded;
    }
    const ErrorTrap trap(name);
    TileCodec of_one_plane = *this;
    of_one_plane.bands = together;
    of_one_plane.rgb = rgb && interleaved;
    const MemoryTiff file;
    Dataset dataset = of_one_plane.create(file, tiles.size(), trap);
    const HostArray samples(dtype, {side, side});
    for (std::size_t index = 0; index < tiles.size(); ++index) {
        for (std::size_t band = 0; band < together; ++band) {
            pad_into(tiles[index].select(2, band), samples, compression.lossy);
            if (bits > 0) {
                require_within_bits(samples, bits, name);
            }
            const CPLErr status =
                GDALWriteBlock(GDALGetRasterBand(dataset.get(), static_cast<int>(band) + 1), 0,
                               static_cast<int>(index), samples.data());
            trap.check(status == CE_None, "cannot compress");
        }
    }
    close_written(dataset, trap);
    const StoredTiff written(file.path());
    trap.check(written.blocks().size() == tiles.size(), "cannot compress");
    for (const StoredBlock& block : written.blocks()) {
        written.read_block(block, encoded.emplace_back(block.bytes, '\0').data());
    }
    return encoded;
}

} // namespace powertrain::io::gdal
