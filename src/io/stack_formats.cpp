#include "io/stack_formats.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <powertrain/error.hpp>

#include "io/hdf5/file.hpp"
#include "io/hdf5/volume.hpp"
#include "io/tiff/stack.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// The signature may follow a block of the user's, whose size is a power of two.
bool has_hdf5_signature(const Specimen& specimen) {
    constexpr std::string_view signature = "\211HDF\r\n\032\n";
    if (specimen.is_folder || specimen.head.starts_with(signature)) {
        return !specimen.is_folder;
    }
    const InputFile file(specimen.path);
    std::string found(signature.size(), '\0');
    for (std::uint64_t at = 512; at + found.size() <= file.size() && found != signature; at *= 2) {
        file.read_at(at, found.data(), found.size());
    }
    return found == signature;
}

StoredArray open_hdf5_array(const std::filesystem::path& path, const OpenOptions& options) {
    const std::string member = options.member.empty() ? "/exchange/data" : options.member;
    if constexpr (features::hdf5) {
        return {.reader = hdf5::File(path).array(member),
                .name = concat(path.string(), ": ", member)};
    } else {
        features::throw_missing("hdf5", path.string());
    }
}

NewArray create_hdf5_array(const std::filesystem::path& path,
                           [[maybe_unused]] const ArrayLayout& layout,
                           [[maybe_unused]] const CreateOptions& options) {
    if constexpr (features::hdf5) {
        return hdf5::create_volume(path, layout, options.metadata.tags);
    } else {
        features::throw_missing("hdf5", path.string());
    }
}

std::string hdf5_holds_more(const std::filesystem::path& path) {
    if constexpr (features::hdf5) {
        return hdf5::more_than_a_volume(path);
    } else {
        features::throw_missing("hdf5", path.string());
    }
}

bool has_tiff_signature(const Specimen& specimen) {
    using namespace std::string_view_literals;
    const std::string_view magic = std::string_view(specimen.head).substr(0, 4);
    return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

StoredArray open_tiff_stack(const std::filesystem::path& path, const OpenOptions& /*options*/) {
    return {.reader =
                read_tiffs(path.string(), std::filesystem::is_directory(path) ? tiffs_in(path)
                                                                              : std::vector{path})};
}

template <bool Folder>
NewArray create_tiff_stack(const std::filesystem::path& path,
                           [[maybe_unused]] const ArrayLayout& layout,
                           [[maybe_unused]] const CreateOptions& options) {
    if constexpr (features::tiff) {
        return (Folder ? tiff::create_folder : tiff::create_pages)(path, layout,
                                                                   options.metadata.tags);
    } else {
        features::throw_missing("tiff", path.string());
    }
}

std::string tiff_stack_holds_more(const std::filesystem::path& path) {
    if constexpr (features::tiff) {
        return tiff::more_than_slices(path);
    } else {
        features::throw_missing("tiff", path.string());
    }
}

bool is_any_folder(const Specimen& specimen) {
    return specimen.is_folder;
}

NewArray create_flat_zarr(const std::filesystem::path& path, const ArrayLayout& layout,
                          const CreateOptions& options) {
    const Shape& shape = layout.shape();
    const NewLevels zarr = create_zarr(
        path, {layout.dtype(), shape.rank() == 3 ? shape : Shape{1, shape[0], shape[1]}},
        options.metadata.tags, SIZE_MAX);
    return {zarr.levels.front().reshape(shape), zarr.commit};
}

} // namespace

std::span<const Format> stack_formats() {
    static const std::array formats{Format{.name = "an HDF5 file",
                                           .role = Role::stack,
                                           .suffixes = {".h5", ".hdf5", ".hdf"},
                                           .recognises = has_hdf5_signature,
                                           .open = open_hdf5_array,
                                           .create = create_hdf5_array,
                                           .holds_more = hdf5_holds_more},
                                    Format{.name = "a TIFF",
                                           .role = Role::stack,
                                           .suffixes = {".tif", ".tiff"},
                                           .recognises = has_tiff_signature,
                                           .open = open_tiff_stack,
                                           .create = create_tiff_stack<false>,
                                           .holds_more = tiff_stack_holds_more},
                                    Format{.name = "OME-Zarr",
                                           .role = Role::stack,
                                           .suffixes = {".zarr"},
                                           .recognises = is_any_folder,
                                           .create = create_flat_zarr},
                                    Format{.name = "a folder of TIFFs",
                                           .role = Role::stack,
                                           .suffixes = {""},
                                           .recognises = is_any_folder,
                                           .open = open_tiff_stack,
                                           .create = create_tiff_stack<true>}};
    return formats;
}

const Format& hdf5_format() {
    return stack_formats()[0];
}

const Format& zarr_format() {
    return stack_formats()[2];
}

double number_in(const StackTags& tags, const char* name, double otherwise) {
    const auto tag = tags.find(name);
    return tag == tags.end() ? otherwise : parse_double(tag->second).value_or(otherwise);
}

void check_stack_output(const std::filesystem::path& path, std::size_t slices,
                        const StackTags& tags) {
    const Format& format = output_format(path, Role::stack);
    if (&format == &zarr_format()) {
        const PendingPath trial(path, other_than_zarr(slices, tags));
    } else {
        format.create(path, {DType::f32, {format.suffixes.front().empty() ? slices : 1, 1, 1}},
                      {.role = Role::stack, .metadata = {.tags = tags}});
    }
}

std::vector<std::filesystem::path> tiffs_in(const std::filesystem::path& folder) {
    std::map<std::string, std::filesystem::path> sorted;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        const std::string suffix = extension_of(name);
        if ((suffix == ".tif" || suffix == ".tiff") && !name.starts_with('.')) {
            sorted.emplace(lower_case(natural_key(name)) + name, entry->path());
        }
    }
    if (error || sorted.empty()) {
        throw FileError(folder.string(), error ? error.message() : "holds no .tif or .tiff files");
    }
    std::vector<std::filesystem::path> files(sorted.size());
    std::transform(sorted.begin(), sorted.end(), files.begin(),
                   [](const auto& file) { return file.second; });
    return files;
}

Reader read_tiffs(const std::string& name,
                  [[maybe_unused]] const std::vector<std::filesystem::path>& files) {
    if constexpr (features::tiff) {
        return tiff::read_pages(name, files);
    } else {
        features::throw_missing("tiff", name);
    }
}

} // namespace powertrain::io
