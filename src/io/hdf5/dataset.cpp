#include "io/hdf5/dataset.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <powertrain/error.hpp>

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

constexpr int max_virtual_depth = 8;
constexpr const char* unreadable = "cannot read";

Shape shape_of(const Session& session, hid_t dataset) {
    const Handle space(session.check(H5Dget_space(dataset), unreadable));
    std::array<hsize_t, H5S_MAX_RANK> extents{};
    const int rank =
        session.check(H5Sget_simple_extent_dims(space, extents.data(), nullptr), unreadable);
    if (static_cast<std::size_t>(rank) > max_rank) {
        throw FileError(session.name(), concat("has ", rank, " axes"));
    }
    Shape shape;
    std::for_each_n(extents.begin(), rank, [&](hsize_t extent) { shape.push_back(extent); });
    return shape;
}

DType dtype_of_dataset(const Session& session, hid_t dataset) {
    const Handle type(session.check(H5Dget_type(dataset), unreadable));
    const H5T_class_t kind = H5Tget_class(type);
    const std::size_t bytes = H5Tget_size(type);
    if (kind == H5T_FLOAT) {
        return bytes == 2 ? DType::f16 : (bytes == 4 ? DType::f32 : DType::f64);
    }
    if (kind != H5T_INTEGER && kind != H5T_ENUM) {
        throw FileError(session.name(), "holds neither integers nor floats");
    }
    const bool has_sign = H5Tget_sign(type) != H5T_SGN_NONE;
    switch (bytes) {
    case 1: return has_sign ? DType::i8 : DType::u8;
    case 2: return has_sign ? DType::i16 : DType::u16;
    case 4: return has_sign ? DType::i32 : DType::u32;
    default: return has_sign ? DType::i64 : DType::u64;
    }
}

/// For the HDF5 functions that tell a name's length when they are given no room for it.
template <class Query> std::string queried_name(const Session& session, const Query& query) {
    std::string name(static_cast<std::size_t>(session.check(query(nullptr, 0), unreadable)), '\0');
    session.check(query(name.data(), name.size() + 1), unreadable);
    return name;
}

/// Returns how many filters there are.
int require_filters(const Session& session, hid_t creation) {
    const int count = session.check(H5Pget_nfilters(creation), unreadable);
    for (int index = 0; index < count; ++index) {
        std::array<char, 128> name{};
        const H5Z_filter_t filter =
            session.check(H5Pget_filter2(creation, static_cast<unsigned>(index), nullptr, nullptr,
                                         nullptr, name.size() - 1, name.data(), nullptr),
                          unreadable);
        if (H5Zfilter_avail(filter) <= 0) {
            throw FileError(session.name(),
                            concat("needs the HDF5 compression filter ", filter, " (",
                                   name[0] != '\0' ? name.data() : "unnamed",
                                   "), which is missing: install its plug-in, and put that "
                                   "folder in HDF5_PLUGIN_PATH"));
        }
    }
    return count;
}

std::size_t check_chunks(const Session& session, hid_t dataset, hid_t creation) {
    const Shape shape = shape_of(session, dataset);
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    session.check(H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data()), unreadable);
    std::size_t needed = 1;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        needed = checked_product(needed, ceil_div(shape[axis], std::max<hsize_t>(chunk[axis], 1)));
    }
    hsize_t stored = 0;
    session.check(H5Dget_num_chunks(dataset, Handle(H5Dget_space(dataset)), &stored), unreadable);
    if (stored < needed) {
        throw FileError(session.name(), concat("claims the shape ", shape, ", but holds only ",
                                               stored, " of its ", needed, " chunks"));
    }
    const bool filtered = require_filters(session, creation) > 0;
    return filtered && shape.rank() >= 2 ? chunk[shape.rank() - 2] : 1;
}

void check_contiguous(const Session& session, hid_t dataset) {
    const Shape shape = shape_of(session, dataset);
    const std::size_t bytes =
        checked_product(shape.size(), H5Tget_size(Handle(H5Dget_type(dataset))));
    hsize_t file_bytes = 0;
    session.check(H5Fget_filesize(Handle(H5Iget_file_id(dataset)), &file_bytes), unreadable);
    if (bytes > std::min(H5Dget_storage_size(dataset), file_bytes)) {
        throw FileError(session.name(),
                        concat("claims the shape ", shape, ", but does not hold that much"));
    }
}

/// Where HDF5 looks for the source of a virtual data set that lies in the file `owner`.
std::optional<std::filesystem::path> find_source(const std::filesystem::path& owner,
                                                 const std::filesystem::path& source) {
    const std::filesystem::path relative = source.is_absolute() ? source.filename() : source;
    for (const std::filesystem::path& place : {source == "." ? owner : owner.parent_path() / source,
                                               owner.parent_path() / relative, relative}) {
        if (std::error_code ignored; std::filesystem::is_regular_file(place, ignored)) {
            return place;
        }
    }
    return std::nullopt;
}

std::size_t check_storage(const Session& session, hid_t dataset, int depth);

std::size_t check_sources(const Session& session, hid_t dataset, hid_t creation, int depth) {
    if (depth == max_virtual_depth) {
        throw FileError(session.name(), "is a virtual data set that leads back to itself");
    }
    const std::string owner = queried_name(
        session, [&](char* name, std::size_t room) { return H5Fget_name(dataset, name, room); });
    std::size_t count = 0;
    session.check(H5Pget_virtual_count(creation, &count), unreadable);
    if (count == 0) {
        throw FileError(session.name(), "is a virtual data set without sources");
    }
    std::set<std::pair<std::string, std::string>> sources;
    for (std::size_t index = 0; index < count; ++index) {
        const auto name_from = [&](const auto& get) {
            return queried_name(session, [&](char* name, std::size_t room) {
                return get(creation, index, name, room);
            });
        };
        sources.emplace(name_from(H5Pget_virtual_filename), name_from(H5Pget_virtual_dsetname));
    }
    std::size_t rows_at_once = 1;
    for (const auto& [file, path] : sources) {
        const auto found = find_source(owner, file);
        const bool beyond_our_search = (file + path).find('%') != std::string::npos ||
                                       !environment_variable("HDF5_VDS_PREFIX").empty();
        if (!found && !beyond_our_search) {
            throw FileError(session.name(),
                            concat("is virtual, and its source ", file, " is missing"));
        }
        if (!beyond_our_search) {
            const Session inner(
                concat(session.name(), ": its source ", path, " in ", found->string()));
            const Handle source(inner.check(
                H5Dopen2(open_file(inner, *found), path.c_str(), H5P_DEFAULT), "cannot open"));
            rows_at_once = std::max(rows_at_once, check_storage(inner, source, depth + 1));
        }
    }
    return rows_at_once;
}

/// Throws unless every element is stored and can be decoded. Returns how many rows decode at once.
std::size_t check_storage(const Session& session, hid_t dataset, int depth) {
    const Handle creation(session.check(H5Dget_create_plist(dataset), unreadable));
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_VIRTUAL) {
        return check_sources(session, dataset, creation, depth);
    }
    if (layout == H5D_CHUNKED) {
        return check_chunks(session, dataset, creation);
    }
    if (H5Pget_external_count(creation) <= 0) {
        check_contiguous(session, dataset);
    }
    return 1;
}

hid_t memory_type(DType dtype) {
    return dtype == DType::u8 ? H5T_NATIVE_UINT8
                              : (dtype == DType::u16 ? H5T_NATIVE_UINT16 : H5T_NATIVE_FLOAT);
}

void read_block(const Session& session, hid_t dataset, bool single_image, std::size_t frame,
                std::size_t row, const MutableHostView& out) {
    const std::array<hsize_t, 3> start{frame, row, 0};
    const std::array<hsize_t, 3> count{out.extent(0), out.extent(1), out.extent(2)};
    const int skipped = single_image ? 1 : 0;
    const Handle in_file(session.check(H5Dget_space(dataset), unreadable));
    session.check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start[skipped], nullptr,
                                      &count[skipped], nullptr),
                  unreadable);
    // With the same number of axes on both sides, HDF5 does not map the elements one by one.
    const Handle in_memory(
        session.check(H5Screate_simple(3 - skipped, &count[skipped], nullptr), unreadable));
    session.check(
        H5Dread(dataset, memory_type(out.dtype()), in_memory, in_file, H5P_DEFAULT, out.data()),
        unreadable);
}

} // namespace

Dataset::Dataset(const Session& session, hid_t file, const std::string& path)
    : name_(concat(session.name(), ": ", path)) {
    if (!has_link(file, path)) {
        throw FileError(session.name(), concat("the data set ", path, " is missing"));
    }
    handle_ = std::make_shared<const Handle>(session.check(
        H5Dopen2(file, path.c_str(), H5P_DEFAULT), concat("cannot open the data set ", path)));
}

std::optional<std::string> Dataset::attribute(const char* name) const {
    const Session session(name_);
    return text_attribute(*handle_, name);
}

FrameStack Dataset::frames() const {
    const Session session(name_);
    const Shape shape = shape_of(session, *handle_);
    const bool single = shape.rank() == 2;
    return {
        .name = name_,
        .dtype = dtype_of_dataset(session, *handle_),
        .shape = frame_stack_shape(name_, shape),
        .single_image = single,
        .rows_at_once = check_storage(session, *handle_, 0),
        .read = [*this, single](std::size_t frame, std::size_t row, const MutableHostView& out) {
            read_block(Session(name_), *handle_, single, frame, row, out);
        }};
}

std::vector<double> Dataset::numbers() const {
    const Session session(name_);
    const Shape shape = shape_of(session, *handle_);
    const auto long_axes =
        std::count_if(shape.begin(), shape.end(), [](std::size_t extent) { return extent > 1; });
    if (long_axes > 1 || shape.size() > max_frames) {
        throw FileError(name_, concat("expected a list of at most ", max_frames,
                                      " numbers, but its shape is ", shape));
    }
    std::vector<double> values;
    if (H5Sget_simple_extent_npoints(Handle(H5Dget_space(*handle_))) > 0) {
        check_storage(session, *handle_, 0);
        values.resize(shape.size());
        session.check(
            H5Dread(*handle_, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
            "cannot read as numbers");
    }
    return values;
}

} // namespace powertrain::io::hdf5
