#include <algorithm>
#include <string>

#include <powertrain/error.hpp>

#include "io/gdal/dataset.hpp"
#include "io/gdal/raster_api.hpp"
#include "io/gdal/tiff_stack.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

constexpr std::string_view slice_prefix = "slice_";
constexpr std::string_view slice_suffix = ".tif";
/// With a margin for the pages' directories below 4 GiB.
constexpr std::size_t most_classic_bytes = std::size_t{3800} << 20U;

/// An uncompressed f32 page, which any viewer opens. `shown` is the name in errors.
void write_page(const std::filesystem::path& path, const std::string& shown, const HostView& slice,
                const OptionList& options) {
    const ErrorTrap trap(shown);
    const ThreadSetting no_listing("GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR");
    const auto height = static_cast<int>(slice.extent(0));
    const auto width = static_cast<int>(slice.extent(1));
    Dataset dataset(GDALCreate(find_driver("GTiff", trap), std::filesystem::absolute(path).c_str(),
                               width, height, 1, GDT_Float32, options.list()));
    trap.check(dataset != nullptr, "cannot create");
    const CPLErr status =
        GDALRasterIO(GDALGetRasterBand(dataset.get(), 1), GF_Write, 0, 0, width, height,
                     const_cast<void*>(slice.data()), width, height, GDT_Float32, 0, 0);
    trap.check(status == CE_None, "cannot write");
    close_written(dataset, trap);
}

class TiffPages final : public VolumeWriter {
public:
    TiffPages(const std::filesystem::path& path, const VolumeLayout& layout)
        : name_(path.string()), pending_(path) {
        const bool big = layout.shape.size() * sizeof(float) > most_classic_bytes;
        options_.set("BIGTIFF", big ? "YES" : "NO");
    }

    void append(const HostView& slab) override {
        for (std::size_t index = 0; index < slab.extent(0); ++index) {
            write_page(pending_.path(), name_, slab.select(0, index), options_);
            options_.set("APPEND_SUBDATASET", "YES");
        }
    }

    void commit() override { pending_.commit(); }

private:
    std::string name_;
    PendingPath pending_;
    OptionList options_;
};

bool is_slice_name(std::string_view name) {
    const std::size_t digits_end = name.find_first_not_of("0123456789", slice_prefix.size());
    return name.starts_with(slice_prefix) && digits_end != std::string_view::npos &&
           digits_end > slice_prefix.size() && name.substr(digits_end) == slice_suffix;
}

/// The path without a trailing slash, if nothing but earlier slices would be lost there.
std::filesystem::path replaceable_folder(const std::filesystem::path& path) {
    std::filesystem::path folder = path.has_filename() ? path : path.parent_path();
    std::error_code error;
    if (!std::filesystem::exists(folder, error)) {
        return folder;
    }
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        if (const std::string name = entry->path().filename().string(); !is_slice_name(name)) {
            throw FileError(path.string(), concat("would be replaced, but holds ", name,
                                                  ": name a new or empty folder"));
        }
    }
    if (error) {
        throw FileError(path.string(), concat("cannot be a folder of slices: ", error.message()));
    }
    return folder;
}

class TiffFolder final : public VolumeWriter {
public:
    TiffFolder(const std::filesystem::path& path, const VolumeLayout& layout)
        : folder_(replaceable_folder(path)), pending_(folder_), next_(layout.first_slice) {
        if (std::error_code error; !std::filesystem::create_directory(pending_.path(), error)) {
            throw FileError(path.string(), concat("cannot create: ", error.message()));
        }
    }

    void append(const HostView& slab) override {
        for (std::size_t index = 0; index < slab.extent(0); ++index) {
            std::string number = std::to_string(next_++);
            number.insert(0, 5 - std::min<std::size_t>(number.size(), 5), '0');
            const std::string name = concat(slice_prefix, number, slice_suffix);
            write_page(pending_.path() / name, (folder_ / name).string(), slab.select(0, index),
                       {});
        }
    }

    void commit() override {
        replaceable_folder(folder_); // Someone may have put a file there meanwhile.
        pending_.commit();
    }

private:
    std::filesystem::path folder_;
    PendingPath pending_;
    std::size_t next_;
};

} // namespace

std::unique_ptr<VolumeWriter> create_tiff_pages(const std::filesystem::path& path,
                                                const VolumeLayout& layout) {
    return std::make_unique<TiffPages>(path, layout);
}

std::unique_ptr<VolumeWriter> create_tiff_folder(const std::filesystem::path& path,
                                                 const VolumeLayout& layout) {
    return std::make_unique<TiffFolder>(path, layout);
}

} // namespace powertrain::io::gdal
