#include "io/hdf5/dataset.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "io/file_runs.hpp"
#include "io/npy_header.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"
#include "support/os/process.hpp"

namespace powertrain::io::hdf5 {
namespace {

Elements elements_of(const Session& session, hid_t dataset) {
    const Handle type(session.check(H5Dget_type(dataset), unreadable));
    const H5T_class_t kind = H5Tget_class(type);
    if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
        throw FileError(session.name(), "holds neither integers nor floats");
    }
    const std::size_t bytes = std::min<std::size_t>(std::bit_ceil(H5Tget_size(type)), 8);
    // DType lists the integers by size, each unsigned and then signed.
    const int integer = 2 * std::countr_zero(bytes) + (H5Tget_sign(type) != H5T_SGN_NONE ? 1 : 0);
    const DType dtype =
        kind != H5T_FLOAT ? static_cast<DType>(integer) : (bytes == 8 ? DType::f64 : DType::f32);
    const Handle other_order(session.check(H5Tcopy(native_type(dtype)), unreadable));
    H5Tset_order(other_order,
                 std::endian::native == std::endian::little ? H5T_ORDER_BE : H5T_ORDER_LE);
    const bool swapped = H5Tequal(type, other_order) > 0;
    const Shape shape = shape_of(session, dataset);
    return {{dtype, shape.rank() == 0 ? Shape{1} : shape},
            swapped || H5Tequal(type, native_type(dtype)) > 0,
            swapped};
}

/// A run of a data set's bytes in a file.
struct Segment {
    std::filesystem::path file;
    std::uint64_t offset;
    std::uint64_t bytes;
};

std::vector<Segment> external_segments(const Session& session, hid_t dataset, hid_t creation,
                                       std::uint64_t bytes) {
    std::vector<Segment> segments;
    for (int index = 0; bytes > 0 && index < H5Pget_external_count(creation); ++index) {
        std::array<char, 4096> name{};
        off_t offset = 0;
        hsize_t room = 0;
        session.check(H5Pget_external(creation, static_cast<unsigned>(index), name.size() - 1,
                                      name.data(), &offset, &room),
                      unreadable);
        const auto file =
            find_named_file(file_of(session, dataset), name.data(), "HDF5_EXTFILE_PREFIX");
        if (!file) {
            throw FileError(session.name(), concat("its raw file ", name.data(), " is missing"));
        }
        segments.push_back(
            {*file, static_cast<std::uint64_t>(offset), std::min<std::uint64_t>(room, bytes)});
        bytes -= segments.back().bytes;
    }
    return segments;
}

/// Throws unless the files hold all of the elements.
std::vector<Segment> segments_of(const Session& session, hid_t dataset, hid_t creation,
                                 const Shape& shape) {
    const std::size_t bytes =
        checked_product(shape.size(), H5Tget_size(Handle(H5Dget_type(dataset))));
    std::vector<Segment> segments = external_segments(session, dataset, creation, bytes);
    if (H5Pget_external_count(creation) <= 0 && H5Dget_storage_size(dataset) >= bytes) {
        segments.push_back({file_of(session, dataset), H5Dget_offset(dataset), bytes});
    }
    std::uint64_t held = 0;
    for (const Segment& segment : segments) {
        const std::uint64_t size = InputFile(segment.file).size();
        if (segment.offset > size || segment.bytes > size - segment.offset) {
            throw FileError(session.name(), concat("claims the shape ", shape, ", but ",
                                                   segment.file.string(), " is cut short"));
        }
        held += segment.bytes;
    }
    if (held < bytes) {
        throw FileError(session.name(),
                        concat("claims the shape ", shape, ", but does not hold that much"));
    }
    return segments;
}

Reader read_segments(const Elements& elements, const std::vector<Segment>& segments) {
    const auto read = [elements, segments](const Shape& origin, const MutableHostView& out) {
        auto* const target = static_cast<std::byte*>(out.data());
        auto segment = segments.begin();
        std::uint64_t start = 0;
        std::optional<InputFile> file;
        const auto read_run = [&](std::size_t position, std::size_t in_block, std::size_t bytes) {
            for (const std::size_t end = position + bytes; position < end;) {
                for (; position >= start + segment->bytes; start += segment++->bytes) {
                    file.reset();
                }
                const std::size_t count =
                    std::min<std::uint64_t>(end, start + segment->bytes) - position;
                (file ? *file : file.emplace(segment->file))
                    .read_at(segment->offset + position - start, target + in_block, count);
                position += count;
                in_block += count;
            }
        };
        for_each_file_run(elements.layout, origin, out.shape(), read_run);
        if (elements.swapped) {
            swap_bytes(out);
        }
    };
    return {elements.layout.dtype(), elements.layout.shape(), read};
}

} // namespace

std::shared_ptr<const Handle> Dataset::opened(const Session& session) const {
    return handle ? handle
                  : std::make_shared<const Handle>(
                        open_dataset(session, open_file(session, reopen), path));
}

Dataset Dataset::kept() const {
    return {name, path, reopen.empty() ? handle : nullptr, reopen, depth};
}

void read_by_library(const Dataset& dataset, const Shape& origin, const MutableHostView& out) {
    const Session session(dataset.name);
    const std::shared_ptr<const Handle> handle = dataset.opened(session);
    const std::vector<hsize_t> start(origin.begin(), origin.end());
    const std::vector<hsize_t> count(out.shape().begin(), out.shape().end());
    const Handle in_file(session.check(H5Dget_space(*handle), unreadable));
    if (H5Sget_simple_extent_ndims(in_file) > 0) {
        session.check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr,
                                          count.data(), nullptr),
                      unreadable);
    }
    // With the same number of axes on both sides, HDF5 does not map the elements one by one.
    const Handle in_memory(session.check(
        H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr), unreadable));
    session.check(
        H5Dread(*handle, native_type(out.dtype()), in_memory, in_file, H5P_DEFAULT, out.data()),
        unreadable);
}

Reader read_dataset(const Dataset& dataset, OpenedSources& sources) {
    const Session session(dataset.name);
    const hid_t handle = *dataset.handle;
    const Elements elements = elements_of(session, handle);
    const ArrayLayout& layout = elements.layout;
    if (layout.size() == 0) {
        return HostArray(layout.dtype(), layout.shape());
    }
    const Handle creation(session.check(H5Dget_create_plist(handle), unreadable));
    const H5D_layout_t storage = H5Pget_layout(creation);
    if (storage == H5D_VIRTUAL) {
        return read_virtual(dataset, layout, creation, sources);
    }
    if (storage == H5D_CHUNKED) {
        return read_chunked(dataset, elements, creation);
    }
    if (storage == H5D_CONTIGUOUS) {
        const auto segments = segments_of(session, handle, creation, layout.shape());
        if (elements.plain) {
            return read_segments(elements, segments);
        }
    }
    return {layout.dtype(), layout.shape(),
            [kept = dataset.kept()](const Shape& origin, const MutableHostView& out) {
                read_by_library(kept, origin, out);
            }};
}

std::optional<std::filesystem::path> find_named_file(const std::filesystem::path& owner,
                                                     const std::filesystem::path& named,
                                                     const char* variable) {
    constexpr std::string_view origin = "${ORIGIN}";
    const std::filesystem::path relative = named.is_absolute() ? named.filename() : named;
    std::vector<std::filesystem::path> places{named.is_absolute() ? named : ""};
    const std::string prefixes = environment_variable(variable);
    for (const std::string_view prefix : split(prefixes, os::list_separator)) {
        if (prefix.starts_with(origin)) {
            places.push_back(
                concat(owner.parent_path().string(), '/', prefix.substr(origin.size())) / relative);
        } else if (!prefix.empty()) {
            places.push_back(prefix / relative);
        }
    }
    std::error_code ignored;
    places.insert(places.end(),
                  {owner.parent_path() / relative, relative,
                   std::filesystem::canonical(owner, ignored).parent_path() / relative});
    for (const std::filesystem::path& place : places) {
        if (std::filesystem::is_regular_file(place, ignored)) {
            return std::filesystem::absolute(place);
        }
    }
    return std::nullopt;
}

} // namespace powertrain::io::hdf5
