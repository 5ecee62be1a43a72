#include "io/hdf5/volume_frame.hpp"

#include <vector>

#include <powertrain/error.hpp>

#include "io/hdf5/library.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/pending_path.hpp"

namespace powertrain::io::hdf5 {
namespace {

constexpr const char* unwritable = "cannot write";
constexpr int volume_format_version = 1;
/// Well over what HDF5 puts around the elements.
constexpr std::size_t frame_bytes = std::size_t{32} << 10U;

void set_attribute(const Session& session, hid_t object, const char* name, hid_t type,
                   const void* value) {
    const Handle scalar(session.check(H5Screate(H5S_SCALAR), unwritable));
    const Handle attribute(session.check(
        H5Acreate2(object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT), unwritable));
    session.check(H5Awrite(attribute, type, value), unwritable);
}

void describe_volume(const Session& session, hid_t dataset, const VolumeLayout& layout) {
    const Handle text(session.check(H5Tcopy(H5T_C_S1), unwritable));
    session.check(H5Tset_size(text, H5T_VARIABLE), unwritable);
    const char* axes = layout.sinograms ? "y:theta:x" : "z:y:x";
    set_attribute(session, dataset, "axes", text, static_cast<const void*>(&axes));
    set_attribute(session, dataset, "powertrain_format", H5T_NATIVE_INT, &volume_format_version);
    const std::uint64_t first_slice = layout.first_slice;
    set_attribute(session, dataset, "first_slice", H5T_NATIVE_UINT64, &first_slice);
    if (layout.axis) {
        set_attribute(session, dataset, "rotation_axis", H5T_NATIVE_DOUBLE, &*layout.axis);
    }
}

/// Makes the file with a hole where its elements go, and returns where that starts.
std::uint64_t create_hollow(const Session& session, const std::filesystem::path& path,
                            const VolumeLayout& layout) {
    const Handle file(session.check(
        H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), unwritable));
    const Handle group(session.check(
        H5Gcreate2(file, "exchange", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), unwritable));
    std::vector<hsize_t> extents(layout.shape.begin(), layout.shape.end());
    extents.insert(extents.begin(), 3 - extents.size(), 1);
    const Handle space(session.check(H5Screate_simple(3, extents.data(), nullptr), unwritable));
    const Handle creation(session.check(H5Pcreate(H5P_DATASET_CREATE), unwritable));
    session.check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), unwritable);
    session.check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), unwritable);
    // Without times, the same volume gives the same bytes.
    session.check(H5Pset_obj_track_times(creation, false), unwritable);
    const Handle dataset(session.check(
        H5Dcreate2(group, "data", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, creation, H5P_DEFAULT),
        unwritable));
    describe_volume(session, dataset, layout);
    session.check(H5Fflush(file, H5F_SCOPE_LOCAL), unwritable);
    return H5Dget_offset(dataset);
}

/// Fails as HDF5 would on a full disk or past a limit on file sizes, but harmlessly.
void try_the_disk(const std::filesystem::path& target, std::size_t bytes) {
    OutputFile trial(target);
    const std::string zeros(frame_bytes, '\0');
    trial.write(zeros);
    trial.write_at(bytes, zeros.data(), zeros.size());
}

} // namespace

VolumeFrame frame_volume(const std::filesystem::path& target, const VolumeLayout& layout) {
    const std::size_t bytes = layout.shape.size() * sizeof(float);
    try_the_disk(target, bytes);
    const PendingPath pending(target);
    const std::uint64_t offset = create_hollow(Session(target.string()), pending.path(), layout);
    const InputFile hollow(pending.path());
    if (offset > frame_bytes || hollow.size() < offset + bytes) {
        throw FileError(target.string(), "cannot write: HDF5 left no room for the elements");
    }
    VolumeFrame frame{std::string(offset, '\0'), std::string(hollow.size() - offset - bytes, '\0')};
    hollow.read_at(0, frame.before.data(), frame.before.size());
    hollow.read_at(offset + bytes, frame.after.data(), frame.after.size());
    return frame;
}

} // namespace powertrain::io::hdf5
