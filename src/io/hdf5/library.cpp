#include "io/hdf5/library.hpp"

#include <powertrain/error.hpp>

#include "support/function_ref.hpp"
#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

constexpr std::size_t max_text_bytes = 4096;

std::recursive_mutex& library_mutex() {
    static std::recursive_mutex mutex;
    return mutex;
}

/// The walk starts at the innermost error, which names the cause. Those from the search for a
/// plug-in only say where there was none.
herr_t keep_cause(unsigned /*depth*/, const H5E_error2_t* error, void* cause) {
    auto& text = *static_cast<std::string*>(cause);
    if (text.empty() && error->desc != nullptr && error->maj_num != H5E_PLUGIN) {
        text = error->desc;
    }
    return 0;
}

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

} // namespace

Session::Session(std::string name) : lock_(library_mutex()), name_(std::move(name)) {
    hdf5_library().require_for(name_);
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() {
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
}

void Session::fail(std::string_view problem) const {
    std::string cause;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, &cause);
    H5Eclear2(H5E_DEFAULT);
    throw FileError(name_, concat(problem, cause.empty() ? "" : ": ", cause));
}

Handle::~Handle() {
    if (id_ >= 0) {
        const Session quiet("");
        H5Idec_ref(id_);
    }
}

Handle open_file(const Session& session, const std::string& path) {
    const Handle access(session.check(H5Pcreate(H5P_FILE_ACCESS), "cannot open"));
    // No read meets a chunk twice, and without a cache HDF5 reads just the rows that are asked for.
    session.check(H5Pset_cache(access, 0, 0, 0, 0), "cannot open");
    return Handle(
        session.check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "cannot open as HDF5"));
}

bool has_link(hid_t parent, const std::string& path) {
    for (std::size_t end = path.find('/', 1);; end = path.find('/', end + 1)) {
        if (H5Lexists(parent, path.substr(0, end).c_str(), H5P_DEFAULT) <= 0) {
            return false;
        }
        if (end == std::string::npos) {
            return true;
        }
    }
}

std::vector<std::string> member_names(const Session& session, hid_t group) {
    constexpr const char* unlisted = "cannot list its groups";
    H5G_info_t info{};
    session.check(H5Gget_info(group, &info), unlisted);
    std::vector<std::string> names;
    for (hsize_t index = 0; index < info.nlinks; ++index) {
        std::string name(max_text_bytes, '\0');
        session.check(H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, index, name.data(),
                                         name.size(), H5P_DEFAULT),
                      unlisted);
        names.push_back(name.substr(0, name.find('\0')));
    }
    return names;
}

std::optional<std::string> text_attribute(hid_t object, const char* name) {
    if (H5Aexists(object, name) <= 0) {
        return std::nullopt;
    }
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    return read_text(type, Handle(H5Aget_space(attribute)),
                     [&](void* text) { return H5Aread(attribute, type, text); });
}

std::optional<std::string> text_dataset(hid_t parent, const char* name) {
    if (!has_link(parent, name)) {
        return std::nullopt;
    }
    const Handle dataset(H5Dopen2(parent, name, H5P_DEFAULT));
    const Handle type(H5Dget_type(dataset));
    return read_text(type, Handle(H5Dget_space(dataset)), [&](void* text) {
        return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
    });
}

} // namespace powertrain::io::hdf5
