#include "io/gdal/raster_reader.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <powertrain/error.hpp>

#include "io/gdal/files.hpp"
#include "io/gdal/metadata.hpp"
#include "io/gdal/raster_api.hpp"
#include "io/raster_metadata.hpp"
#include "support/arithmetic.hpp"
#include "support/file_errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::io::gdal {
namespace {

/// What one thread reads at a time, if the file's blocks allow.
constexpr std::size_t piece_bytes = std::size_t{1} << 20U;
/// GDAL would keep decoded blocks up to 5% of the machine's memory; we drop ours beyond this.
constexpr GIntBig cached_bytes = GIntBig{8} << 20U;

std::string_view structure_item(GDALMajorObjectH object, const char* name) {
    const char* value = GDALGetMetadataItem(object, name, "IMAGE_STRUCTURE");
    return value != nullptr ? value : "";
}

std::string_view driver_of(GDALDatasetH dataset) {
    GDALDriverH driver = GDALGetDatasetDriver(dataset);
    return driver != nullptr ? GDALGetDriverShortName(driver) : "";
}

bool same_number(double first, double second) {
    return first == second || (std::isnan(first) && std::isnan(second));
}

Dataset open_level(const std::filesystem::path& path, std::size_t level, ErrorTrap& trap) {
    OptionList options;
    if (level > 0) {
        options.set("OVERVIEW_LEVEL", concat(level - 1));
    }
    Dataset dataset(GDALOpenEx(path.string().c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR,
                               nullptr, options.list(), nullptr));
    if (dataset) {
        trap.forget(); // Drivers that were tried first may have complained.
    }
    // A name such as NETCDF:file:variable is not a path.
    std::error_code ignored;
    if (!dataset && !exists(path, ignored) && path.string().find(':') == std::string::npos) {
        throw_system_error(path, "read", ENOENT);
    }
    trap.check(dataset != nullptr, "cannot open as a raster");
    if (GDALGetRasterCount(dataset.get()) == 0) {
        const auto parts = strings_of(GDALGetMetadata(dataset.get(), "SUBDATASETS"));
        trap.check(false, parts.empty() ? "has no bands"
                                        : "holds several rasters: name one, such as " +
                                              parts[0].substr(parts[0].find('=') + 1));
    }
    return dataset;
}

DType common_dtype(GDALDatasetH dataset, const ErrorTrap& trap) {
    std::optional<DType> widest;
    GDALDataType common = GDALGetRasterDataType(GDALGetRasterBand(dataset, 1));
    for (int number = 1; number <= GDALGetRasterCount(dataset); ++number) {
        common =
            GDALDataTypeUnion(common, GDALGetRasterDataType(GDALGetRasterBand(dataset, number)));
    }
    for (int number = 1; number <= GDALGetRasterCount(dataset); ++number) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, number);
        trap.check(dtype_of_band(band).has_value(),
                   concat("samples of type ", GDALGetDataTypeName(GDALGetRasterDataType(band)),
                          " are not supported"));
        widest = GDALGetRasterDataType(band) == common ? dtype_of_band(band) : widest;
    }
    return widest.value_or(DType::f64);
}

RasterStorage storage_of(const Dataset& dataset, const RasterMetadata& metadata) {
    GDALRasterBandH first = GDALGetRasterBand(dataset.get(), 1);
    int width = 0;
    int height = 0;
    GDALGetBlockSize(first, &width, &height);
    const std::string_view driver = driver_of(dataset.get());
    RasterStorage storage{
        .block_width = static_cast<std::size_t>(std::max(width, 1)),
        .block_height = static_cast<std::size_t>(std::max(height, 1)),
        .interleaved = structure_item(dataset.get(), "INTERLEAVE") == "PIXEL",
        .random_access = driver == "GTiff" || driver == "VRT" || driver == "JP2OpenJPEG",
        .converted = !structure_item(dataset.get(), "SOURCE_COLOR_SPACE").empty() &&
                     structure_item(dataset.get(), "COMPRESSION") != "YCbCr JPEG",
        .classes = !metadata.palette.empty() || has_classes(dataset)};
    for (int number = 1; number <= GDALGetRasterCount(dataset.get()); ++number) {
        GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
        const std::optional<double> own = nodata_of_band(band);
        storage.mixed_nodata |= metadata.nodata && !(own && same_number(*own, *metadata.nodata));
        storage.mixed_types |= dtype_of_band(band) != dtype_of_band(first);
        storage.band_masks |= metadata.bands.size() > 1 && GDALGetMaskFlags(band) == 0;
    }
    return storage;
}

/// A TIFF that was cut short, or whose sizes were made up, has no place for its last block.
void require_last_block(const RasterReader& reader, const ErrorTrap& trap) {
    GDALRasterBandH band =
        GDALGetRasterBand(reader.dataset().get(), static_cast<int>(reader.shape()[2]));
    const std::string block = concat((reader.shape()[1] - 1) / reader.storage().block_width, '_',
                                     (reader.shape()[0] - 1) / reader.storage().block_height);
    const auto number = [&](const char* name) {
        const char* text = GDALGetMetadataItem(band, (name + block).c_str(), "TIFF");
        return text != nullptr ? parse_double(text).value_or(0) : 0;
    };
    const double end = number("BLOCK_OFFSET_") + number("BLOCK_SIZE_");
    VSIStatBufL status{};
    const bool fits = VSIStatL(reader.path().string().c_str(), &status) != 0 ||
                      end <= static_cast<double>(status.st_size);
    trap.check(fits, concat("is cut short: it does not hold the ", reader.shape()[1], 'x',
                            reader.shape()[0], " pixels that its header claims"));
}

void require_within_limits(const RasterReader& reader, const ErrorTrap& trap) {
    const Shape& shape = reader.shape();
    const RasterStorage& storage = reader.storage();
    const std::size_t sample = size_of(reader.dtype());
    trap.check(std::max(shape[0], shape[1]) <= max_raster_side &&
                   shape[0] * shape[1] <= max_raster_bytes / (shape[2] * sample),
               concat(shape[1], 'x', shape[0], " pixels in ", shape[2],
                      " bands are more than the limits of ", max_raster_side, " a side and ",
                      format_bytes(max_raster_bytes), " in all"));
    trap.check(storage.block_width * storage.block_height <=
                   max_block_bytes / (sample * (storage.interleaved ? shape[2] : 1)),
               concat("its blocks of ", storage.block_width, 'x', storage.block_height,
                      " pixels are larger than the limit of ", format_bytes(max_block_bytes)));
}

/// Where the multiples of `step` cut `length` indices from `first` on, counted from `first`; with
/// both ends.
std::vector<std::size_t> cuts(std::size_t first, std::size_t length, std::size_t step) {
    std::vector<std::size_t> found{0};
    while (found.back() < length) {
        found.push_back(std::min(length, found.back() + step - (first + found.back()) % step));
    }
    return found;
}

/// False if a sample that is not `own` already equals `common`.
template <class T>
bool replace_nodata(const MutableHostView& plane, std::optional<double> own, double common) {
    const auto is = [](T sample, double value) {
        return same_number(static_cast<double>(sample), static_cast<double>(static_cast<T>(value)));
    };
    for (std::size_t y = 0; y < plane.extent(0); ++y) {
        T* sample = static_cast<T*>(plane.select(0, y).data());
        for (std::size_t x = 0; x < plane.extent(1); ++x, sample += plane.stride(1)) {
            if (own && is(*sample, *own)) {
                *sample = static_cast<T>(common);
            } else if (is(*sample, common)) {
                return false;
            }
        }
    }
    return true;
}

} // namespace

RasterReader::RasterReader(const std::filesystem::path& path, std::size_t level)
    : path_(path), level_(level) {
    ErrorTrap trap(path.string());
    dataset_ = open_level(path, 0, trap);
    levels_ += static_cast<std::size_t>(GDALGetOverviewCount(GDALGetRasterBand(dataset_.get(), 1)));
    metadata_ = read_metadata(dataset_);
    files_ = note_files_behind(dataset_);
    storage_ = storage_of(dataset_, metadata_);
    dtype_ = common_dtype(dataset_.get(), trap);
    if (driver_of(dataset_.get()) == "GTiff" && !path.string().starts_with("GTIFF_")) {
        tiff_ = std::make_unique<const StoredTiff>(path);
        const TiffDirectory& page = tiff_->page();
        storage_.premultiplied = page.number(TiffTag::extra_samples) == 1;
        const std::uint64_t turn = page.number(TiffTag::orientation);
        orientation_ = turn >= 2 && turn <= 8 && !has_place(metadata_) ? turn : 1;
    }
    trap.check(level < levels_, concat("has no level ", level, ": its last is ", levels_ - 1));
    if (level > 0) {
        const Dataset full = std::exchange(dataset_, open_level(path, level, trap));
        const auto ratio = [&](auto side_of) {
            return static_cast<double>(side_of(full.get())) / side_of(dataset_.get());
        };
        metadata_ = relocated(
            metadata_, {0, ratio(&*GDALGetRasterXSize), 0, 0, 0, ratio(&*GDALGetRasterYSize)});
    }
    shape_ = {GDALGetRasterYSize(dataset_.get()), GDALGetRasterXSize(dataset_.get()),
              GDALGetRasterCount(dataset_.get())};
    require_within_limits(*this, trap);
    if (level == 0 && driver_of(dataset_.get()) == "GTiff") {
        require_last_block(*this, trap);
    }
    if (tiff_ && level == 0) {
        // GDAL hands out the rows of one large strip, but decodes them from the top.
        storage_.random_access = tiff_->blocks().size() > 1 || lies_plain();
    } else {
        tiff_.reset();
    }
    // Nodata for the dataset is a colour, which only all bands together can match.
    const int mask = GDALGetMaskFlags(GDALGetRasterBand(dataset_.get(), 1));
    has_mask_ = (mask & (GMF_ALL_VALID | GMF_ALPHA)) == 0 && mask != GMF_NODATA;
}

void RasterReader::with_dataset(FunctionRef<void(const Dataset&)> use) const {
    std::unique_lock lock(mutex_);
    if (!storage_.random_access || shape_.size() <= piece_bytes) {
        use(dataset_);
        return;
    }
    // A dataset for each thread: GDAL 3.6's own threaded reading crashes on some band layouts.
    Dataset own;
    if (!idle_.empty()) {
        own = std::move(idle_.back());
        idle_.pop_back();
    }
    lock.unlock();
    if (!own) {
        ErrorTrap trap(path_.string());
        own = open_level(path_, level_, trap);
    }
    use(own);
    lock.lock();
    idle_.push_back(std::move(own));
}

void RasterReader::close() const {
    const ErrorTrap quiet(path_.string());
    const std::lock_guard lock(mutex_);
    idle_.clear();
    dataset_.reset();
    tiff_.reset();
}

void RasterReader::read_mask(const Shape& origin, const MutableHostView& out) const {
    with_dataset([&](const Dataset& dataset) {
        const ErrorTrap trap(path_.string());
        GDALRasterBandH mask = GDALGetMaskBand(GDALGetRasterBand(dataset.get(), 1));
        const auto height = static_cast<int>(out.extent(0));
        const auto width = static_cast<int>(out.extent(1));
        const CPLErr status =
            GDALRasterIO(mask, GF_Read, static_cast<int>(origin[1]), static_cast<int>(origin[0]),
                         width, height, out.data(), width, height, GDT_Byte,
                         static_cast<int>(out.stride(1)), static_cast<int>(out.stride(0)));
        trap.check(status == CE_None, "cannot read the mask");
        if (GDALGetCacheUsed64() > cached_bytes) {
            GDALFlushRasterCache(mask);
        }
    });
}

void RasterReader::read(const Shape& origin, const MutableHostView& out) const {
    if (dtype_ == DType::i8 && out.dtype() != DType::i8) {
        // Before 3.7, GDAL takes signed bytes for unsigned ones when it converts.
        const HostArray bytes(DType::i8, out.shape());
        read(origin, bytes);
        copy_into(HostArray::copy_of(bytes, out.dtype()), out);
        return;
    }
    if (lies_plain() && out.dtype() == dtype_ && out.extent(2) == shape_[2] &&
        out.is_contiguous(1)) {
        tiff_->read_plain(origin, out);
        return;
    }
    const std::size_t pixels =
        piece_bytes / (size_of(dtype_) * (storage_.interleaved ? shape_[2] : out.extent(2))) + 1;
    const std::size_t width =
        std::min(round_up(out.extent(1), storage_.block_width),
                 round_up(ceil_div(pixels, storage_.block_height), storage_.block_width));
    const auto rows =
        cuts(origin[0], out.extent(0), round_up(ceil_div(pixels, width), storage_.block_height));
    const auto columns = cuts(origin[1], out.extent(1), width);
    const std::size_t pieces = (rows.size() - 1) * (columns.size() - 1);

    const std::size_t each = storage_.random_access ? 1 : pieces;
    parallel_for(pieces == 0 ? 0 : pieces / each, [&](std::size_t task) {
        with_dataset([&](const Dataset& dataset) {
            for (std::size_t piece = task * each; piece < (task + 1) * each; ++piece) {
                const std::size_t y = piece / (columns.size() - 1);
                const std::size_t x = piece % (columns.size() - 1);
                read_piece(dataset, {origin[0] + rows[y], origin[1] + columns[x], origin[2]},
                           out.slice(0, rows[y], rows[y + 1]).slice(1, columns[x], columns[x + 1]));
            }
        });
    });
}

void RasterReader::read_piece(const Dataset& dataset, const Shape& origin,
                              const MutableHostView& out) const {
    const ErrorTrap trap(path_.string());
    std::vector<int> bands(out.extent(2));
    std::iota(bands.begin(), bands.end(), static_cast<int>(origin[2]) + 1);
    const auto height = static_cast<int>(out.extent(0));
    const auto width = static_cast<int>(out.extent(1));
    const auto sample = static_cast<GSpacing>(size_of(out.dtype()));
    const GDALDataType type = out.dtype() == DType::i8
                                  ? GDALGetRasterDataType(GDALGetRasterBand(dataset.get(), 1))
                                  : static_cast<GDALDataType>(gdal_type_of(out.dtype()));
    const CPLErr status = GDALDatasetRasterIOEx(
        dataset.get(), GF_Read, static_cast<int>(origin[1]), static_cast<int>(origin[0]), width,
        height, out.data(), width, height, type, static_cast<int>(bands.size()), bands.data(),
        out.stride(1) * sample, out.stride(0) * sample, out.stride(2) * sample, nullptr);
    trap.check(status == CE_None, "cannot read");
    // A strip of great height is kept until its last row is read, and so is decoded once.
    const std::size_t bottom = origin[0] + out.extent(0);
    const bool strip_goes_on = storage_.block_width >= shape_[1] && bottom < shape_[0] &&
                               bottom % storage_.block_height != 0;
    if (GDALGetCacheUsed64() > cached_bytes && !strip_goes_on) {
        for (int number = 1; number <= GDALGetRasterCount(dataset.get()); ++number) {
            GDALFlushRasterCache(GDALGetRasterBand(dataset.get(), number));
        }
    }
    for (std::size_t band = 0; storage_.mixed_nodata && band < out.extent(2); ++band) {
        unify_nodata(dataset, origin[2] + band, out.select(2, band));
    }
}

void RasterReader::unify_nodata(const Dataset& dataset, std::size_t band,
                                const MutableHostView& plane) const {
    const std::optional<double> own =
        nodata_of_band(GDALGetRasterBand(dataset.get(), static_cast<int>(band) + 1));
    if (!metadata_.nodata || (own && same_number(*own, *metadata_.nodata))) {
        return;
    }
    visit_dtype(plane.dtype(), [&]<class T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            if (!replace_nodata<T>(plane, own, *metadata_.nodata)) {
                throw FileError(path_.string(),
                                concat("its bands differ in nodata, and ", *metadata_.nodata,
                                       ", which is nodata in one, is a value in band ", band + 1));
            }
        }
    });
}

void RasterReader::require_whole_fits() const {
    if (shape_.size() * size_of(dtype_) > max_whole_raster_bytes) {
        throw FileError(path_.string(),
                        concat(format_bytes(shape_.size() * size_of(dtype_)),
                               " of pixels are more than the ",
                               format_bytes(max_whole_raster_bytes), " that can be read at once"));
    }
}

HostArray RasterReader::read_all() const {
    require_whole_fits();
    const HostArray pixels(dtype_, shape_);
    read({0, 0, 0}, pixels);
    return shape_[2] == 1 ? pixels.reshape({shape_[0], shape_[1]}) : pixels;
}

} // namespace powertrain::io::gdal
