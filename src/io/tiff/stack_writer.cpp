#include <algorithm>
#include <memory>
#include <optional>

#include <powertrain/error.hpp>

#include "io/tiff/file.hpp"
#include "io/tiff/stack.hpp"
#include "support/file_errors.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain::io::tiff {
namespace {

constexpr const char* our_software = "powertrain";
constexpr std::string_view slice_prefix = "slice_";
constexpr std::string_view slice_suffix = ".tif";

/// BigTIFF only where it is needed, since fewer programs open it.
const char* writing_mode(const ArrayLayout& pages) {
    constexpr std::size_t directory_bytes = 1024;
    return pages.bytes() + pages.extent(0) * directory_bytes < UINT32_MAX ? "w" : "w8";
}

ArrayLayout as_pages(const ArrayLayout& layout) {
    const Shape& shape = layout.shape();
    return {layout.dtype(), shape.rank() == 3 ? shape : Shape{1, shape[0], shape[1]}};
}

void write_page(const File& file, const HostView& slice, const StackTags& tags) {
    const auto height = static_cast<std::uint32_t>(slice.extent(0));
    TIFFSetField(file, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(file, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(slice.extent(1)));
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, height);
    TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(slice.dtype())));
    TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
                 is_floating(slice.dtype()) ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(file, TIFFTAG_SOFTWARE, our_software);
    std::string description;
    for (const auto& [name, value] : tags) {
        // A slice's bytes are the same whichever range of slices it was made with.
        if (name != stack_tag::scan_slices) {
            description += concat(name, '=', value, '\n');
        }
    }
    TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    if (const double pixel = number_in(tags, stack_tag::pixel_size, 0); pixel > 0) {
        TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
        TIFFSetField(file, TIFFTAG_XRESOLUTION, 1e4 / pixel);
        TIFFSetField(file, TIFFTAG_YRESOLUTION, 1e4 / pixel);
    }
    const auto bytes = static_cast<tmsize_t>(slice.bytes());
    file.check(TIFFWriteRawStrip(file, 0, const_cast<void*>(slice.data()), bytes) == bytes &&
                   TIFFWriteDirectory(file) != 0,
               "cannot write");
}

struct PendingPages {
    PendingPages(const std::filesystem::path& path, const ArrayLayout& pages)
        : pending(path, other_than(output_format(path, Role::stack))),
          file(std::in_place, pending.path(), path.string(), writing_mode(pages)) {}

    PendingPath pending;
    std::optional<File> file;
};

std::string slice_name(std::size_t row) {
    std::string number = std::to_string(row);
    number.insert(0, 5 - std::min<std::size_t>(number.size(), 5), '0');
    return concat(slice_prefix, number, slice_suffix);
}

std::optional<std::size_t> row_of_slice(const std::string& name) {
    const std::size_t digits = std::min(name.size(), slice_prefix.size());
    const long long row = parse_integer(name.substr(digits, name.find('.') - digits)).value_or(-1);
    return row >= 0 && name == slice_name(static_cast<std::size_t>(row)) ? std::optional(row)
                                                                         : std::nullopt;
}

/// Other files stay where they are, but other TIFFs would be taken for a part of the volume.
void refuse_other_frames(const std::filesystem::path& file) {
    const JobFiles* const job = JobFiles::current();
    const Format* const format = find_output_format(file, Role::stack);
    if (format != nullptr && format->suffixes.front() == slice_suffix &&
        !file.filename().string().starts_with('.') && (job == nullptr || !job->overwrites())) {
        throw FileError(file.parent_path().string(),
                        concat("holds ", file.filename().string(),
                               ", which is no slice; name another folder, or use --overwrite to "
                               "put the slices beside it"));
    }
}

class SliceFolder {
public:
    SliceFolder(const std::filesystem::path& path, std::size_t count, StackTags tags)
        : folder_(path.has_filename() ? path : path.parent_path()), tags_(std::move(tags)),
          first_(static_cast<std::size_t>(number_in(tags_, stack_tag::first_slice, 0))),
          count_(count), pending_(PendingPath::Beside{folder_}) {
        check_earlier_slices();
        if (std::error_code error; !std::filesystem::create_directory(pending_.path(), error)) {
            throw_system_error(path, "write", error.value());
        }
    }

    void write(std::size_t index, const HostView& slice) const {
        const std::string name = slice_name(first_ + index);
        const File file(pending_.path() / name, (folder_ / name).string(),
                        writing_mode(as_pages(slice)));
        StackTags tags = tags_;
        tags[stack_tag::first_slice] = concat(first_ + index);
        write_page(file, slice, tags);
    }

    void commit() {
        const Earlier earlier = check_earlier_slices();
        if (!is_part() && !earlier.has_other_files) {
            pending_.commit();
            return;
        }
        pending_.merge(more_than_slices);
        for (const std::filesystem::path& slice : earlier.stale) {
            std::filesystem::remove(slice);
        }
    }

private:
    struct Earlier {
        /// Slices of an earlier volume that this one has none for.
        std::vector<std::filesystem::path> stale{};
        bool has_other_files = false;
    };

    [[nodiscard]] bool is_part() const { return tags_.contains(stack_tag::scan_slices); }

    Earlier check_earlier_slices() const { // NOLINT(modernize-use-nodiscard)
        Earlier earlier;
        std::error_code error;
        if (!std::filesystem::exists(folder_, error)) {
            return earlier;
        }
        for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
             entry.increment(error)) {
            const std::optional<std::size_t> row = row_of_slice(entry->path().filename().string());
            const bool renewed = row && *row >= first_ && *row < first_ + count_;
            if (renewed || (row && !is_part())) {
                check_replaceable(entry->path(), more_than_slices);
            }
            if (row && !renewed && !is_part()) {
                earlier.stale.push_back(entry->path());
            }
            if (!row) {
                earlier.has_other_files = true;
                refuse_other_frames(entry->path());
            }
        }
        if (error) {
            throw FileError(folder_.string(), "cannot be a folder of slices: " + error.message());
        }
        return earlier;
    }

    std::filesystem::path folder_;
    StackTags tags_;
    std::size_t first_;
    std::size_t count_;
    PendingPath pending_;
};

} // namespace

NewArray create_pages(const std::filesystem::path& path, const ArrayLayout& layout,
                      const StackTags& tags) {
    const ArrayLayout pages = as_pages(layout);
    const auto out = std::make_shared<PendingPages>(path, pages);
    const auto write = [out, tags](const Shape& /*origin*/, const HostView& part) {
        for (std::size_t index = 0; index < part.extent(0); ++index) {
            write_page(*out->file, part.select(0, index), tags);
        }
    };
    const Storage in_order{.block = {1, pages.extent(1), pages.extent(2)}, .strand = out.get()};
    return {Writer(pages.dtype(), pages.shape(), write, in_order).reshape(layout.shape()), [out] {
                out->file.reset();
                out->pending.commit();
            }};
}

NewArray create_folder(const std::filesystem::path& path, const ArrayLayout& layout,
                       const StackTags& tags) {
    const ArrayLayout pages = as_pages(layout);
    const auto folder = std::make_shared<SliceFolder>(path, pages.extent(0), tags);
    const auto write = [folder](const Shape& origin, const HostView& part) {
        for (std::size_t index = 0; index < part.extent(0); ++index) {
            folder->write(origin[0] + index, part.select(0, index));
        }
    };
    const Storage whole_slices{.block = {1, pages.extent(1), pages.extent(2)}};
    return {Writer(pages.dtype(), pages.shape(), write, whole_slices).reshape(layout.shape()),
            [folder] { folder->commit(); }};
}

std::string more_than_slices(const std::filesystem::path& path) {
    const File file(path, path.string(), "rm");
    const std::string software = file.text(TIFFTAG_SOFTWARE);
    // The first release named no software, and wrote nothing but f32 pixels.
    const bool bare = software.empty() && TIFFGetTagListCount(file) == 0 &&
                      file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 1 &&
                      file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
    return software == our_software || bare ? "" : "is a TIFF from elsewhere, not earlier slices";
}

} // namespace powertrain::io::tiff
