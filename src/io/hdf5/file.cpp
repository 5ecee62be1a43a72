#include "io/hdf5/file.hpp"

#include <algorithm>
#include <set>

#include <powertrain/error.hpp>

#include "io/frame_stack.hpp"
#include "io/hdf5/dataset.hpp"
#include "support/function_ref.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

constexpr std::size_t max_text_bytes = 4096;

std::optional<std::string> read_text(const Handle& type, const Handle& space,
                                     FunctionRef<herr_t(void*)> read) {
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1 ||
        H5Tget_size(type) > max_text_bytes) {
        return std::nullopt;
    }
    std::string text(H5Tget_size(type), '\0');
    if (H5Tis_variable_str(type) > 0) {
        char* owned = nullptr;
        if (read(static_cast<void*>(&owned)) < 0 || owned == nullptr) {
            return std::nullopt;
        }
        text = owned;
        H5free_memory(owned);
    } else if (read(text.data()) < 0) {
        return std::nullopt;
    }
    return std::string(trim(std::string_view(text).substr(0, text.find('\0'))));
}

/// Not valid if the path leads nowhere.
Handle object_at(hid_t file, const std::string& path) {
    return Handle(H5Oopen(file, path.c_str(), H5P_DEFAULT));
}

herr_t list_attribute(hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return 0;
}

} // namespace

File::File(const std::filesystem::path& path) : name_(path.string()) {
    const InputFile readable(path); // Its errors are plainer than HDF5's.
    handle_ = std::make_shared<const Handle>(open_file(Session(name_), path));
}

bool File::has(const std::string& path) const {
    const Session session(name_);
    return has_link(*handle_, path);
}

std::vector<std::string> File::members(const std::string& path) const {
    const Session session(name_);
    const Handle group = object_at(*handle_, path);
    H5G_info_t info{};
    if (H5Iget_type(group) == H5I_GROUP) {
        session.check(H5Gget_info(group, &info), "cannot list its groups");
    }
    std::vector<std::string> names;
    for (hsize_t index = 0; index < info.nlinks; ++index) {
        names.push_back(queried_name(session, [&](char* name, std::size_t room) {
            return H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, index, name, room,
                                      H5P_DEFAULT);
        }));
    }
    return names;
}

std::vector<std::string> File::attributes(const std::string& path) const {
    const Session session(name_);
    std::vector<std::string> names;
    H5Aiterate2(object_at(*handle_, path), H5_INDEX_NAME, H5_ITER_INC, nullptr, list_attribute,
                &names);
    return names;
}

std::optional<Shape> File::shape(const std::string& path) const {
    const Session session(name_of(path));
    const Handle object = object_at(*handle_, path);
    return H5Iget_type(object) == H5I_DATASET ? std::optional(shape_of(session, object))
                                              : std::nullopt;
}

bool File::is_blank(const std::string& path) const {
    const Session session(name_);
    const Handle dataset = object_at(*handle_, path);
    const Handle creation(H5Dget_create_plist(dataset));
    return H5Iget_type(dataset) == H5I_DATASET && H5Pget_layout(creation) != H5D_VIRTUAL &&
           H5Pget_external_count(creation) == 0 && H5Dget_storage_size(dataset) == 0;
}

std::optional<std::string> File::text(const std::string& path) const {
    const Session session(name_);
    const Handle dataset = object_at(*handle_, path);
    const Handle type(H5Dget_type(dataset));
    return read_text(type, Handle(H5Dget_space(dataset)), [&](void* text) {
        return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
    });
}

std::optional<std::string> File::text(const std::string& path, const char* name) const {
    const Session session(name_);
    const Handle attribute(H5Aopen(object_at(*handle_, path), name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    return read_text(type, Handle(H5Aget_space(attribute)),
                     [&](void* text) { return H5Aread(attribute, type, text); });
}

std::vector<double> File::numbers(const std::string& path) const {
    const Reader list = array(path);
    const Shape& shape = list.shape();
    const auto long_axes =
        std::count_if(shape.begin(), shape.end(), [](std::size_t extent) { return extent > 1; });
    if (long_axes > 1 || list.size() > max_frames) {
        throw FileError(name_of(path), concat("expected a list of at most ", max_frames,
                                              " numbers, but its shape is ", shape));
    }
    const HostArray values = list.as(DType::f64).read_all();
    return {values.values<double>().begin(), values.values<double>().end()};
}

std::vector<double> File::numbers(const std::string& path, const char* name) const {
    const Session session(name_);
    const Handle attribute(H5Aopen(object_at(*handle_, path), name, H5P_DEFAULT));
    const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)));
    std::vector<double> values(static_cast<std::size_t>(std::max<hssize_t>(count, 0)));
    values.resize(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0 ? 0 : values.size());
    return values;
}

Reader File::array(const std::string& path) const {
    const Session session(name_);
    if (!has_link(*handle_, path)) {
        throw FileError(name_, concat("the data set ", path, " is missing"));
    }
    OpenedSources sources;
    return read_dataset(
        {.name = name_of(path),
         .path = path,
         .handle = std::make_shared<const Handle>(open_dataset(session, *handle_, path))},
        sources);
}

void add_plugin_folder(const std::filesystem::path& folder) {
    const Session session(folder.string());
    static std::set<std::filesystem::path> added;
    if (added.insert(folder).second) {
        // First, since HDF5 gives up at a folder that is missing, as its own often is.
        session.check(H5PLprepend(folder.string().c_str()),
                      "cannot be searched for HDF5's filters");
    }
}

} // namespace powertrain::io::hdf5
