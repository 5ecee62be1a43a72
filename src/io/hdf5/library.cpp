#include "io/hdf5/library.hpp"

#include <algorithm>
#include <array>

#include <powertrain/error.hpp>

#include "support/job_files.hpp"
#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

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

herr_t note_linking_file(const char* parent_file, const char* /*parent_group*/,
                         const char* /*child_file*/, const char* /*child_object*/,
                         unsigned* /*flags*/, hid_t /*access*/, void* /*data*/) {
    note_input(parent_file);
    return 0;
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

Handle open_file(const Session& session, const std::filesystem::path& path) {
    const Handle access(session.check(H5Pcreate(H5P_FILE_ACCESS), "cannot open"));
    // No read meets a chunk twice, and without a cache HDF5 reads just the rows that are asked for.
    session.check(H5Pset_cache(access, 0, 0, 0, 0), "cannot open");
    return Handle(session.check(H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, access),
                                "cannot open as HDF5"));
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

Handle open_dataset(const Session& session, hid_t file, const std::string& path) {
    const Handle access(session.check(H5Pcreate(H5P_DATASET_ACCESS), unreadable));
    session.check(H5Pset_elink_cb(access, note_linking_file, nullptr), unreadable);
    Handle dataset(
        session.check(H5Dopen2(file, path.c_str(), access), "cannot open the data set " + path));
    note_input(file_of(session, dataset));
    return dataset;
}

std::filesystem::path file_of(const Session& session, hid_t object) {
    return std::filesystem::absolute(queried_name(
        session, [&](char* name, std::size_t room) { return H5Fget_name(object, name, room); }));
}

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
    return H5Sget_simple_extent_npoints(space) == 0 && rank == 0 ? Shape{0} : shape;
}

hid_t native_type(DType dtype) {
    constexpr std::array names{"UINT8",  "INT8",  "UINT16", "INT16", "UINT32", "INT32",
                               "UINT64", "INT64", "",       "FLOAT", "DOUBLE"};
    H5open();
    const std::string name = concat("H5T_NATIVE_", names[static_cast<std::size_t>(dtype)], "_g");
    return LateIdentifier{name.c_str()};
}

} // namespace powertrain::io::hdf5
