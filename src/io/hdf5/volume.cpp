#include "io/hdf5/volume.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "io/file_runs.hpp"
#include "io/hdf5/file.hpp"
#include "io/hdf5/library.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/pending_path.hpp"

namespace powertrain::io::hdf5 {
namespace {

constexpr const char* unwritable = "cannot write";
constexpr const char* version_attribute = "powertrain_format";
/// Well over what HDF5 puts around the elements.
constexpr std::size_t frame_bytes = std::size_t{32} << 10U;

void set_attribute(const Session& session, hid_t object, const char* name, hid_t type,
                   const void* value) {
    const Handle scalar(session.check(H5Screate(H5S_SCALAR), unwritable));
    const Handle attribute(session.check(
        H5Acreate2(object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT), unwritable));
    session.check(H5Awrite(attribute, type, value), unwritable);
}

void describe_volume(const Session& session, hid_t dataset, const StackTags& tags) {
    // Version 1 holds f32 attenuation for each pixel, about an upright axis.
    const bool plain = !tags.contains(stack_tag::range_low) && !tags.contains(stack_tag::units) &&
                       !tags.contains(stack_tag::last_rotation_axis);
    const int version = plain ? 1 : 2;
    set_attribute(session, dataset, version_attribute, H5T_NATIVE_INT, &version);
    const Handle text(session.check(H5Tcopy(H5T_C_S1), unwritable));
    session.check(H5Tset_size(text, H5T_VARIABLE), unwritable);
    for (const auto& [name, value] : tags) {
        const std::optional<double> number = parse_double(value);
        const char* const characters = value.c_str();
        if (!number) {
            set_attribute(session, dataset, name.c_str(), text,
                          static_cast<const void*>(&characters));
        } else if (name == stack_tag::first_slice || name == stack_tag::scan_slices) {
            const auto count = static_cast<std::uint64_t>(*number);
            set_attribute(session, dataset, name.c_str(), native_type(DType::u64), &count);
        } else {
            set_attribute(session, dataset, name.c_str(), H5T_NATIVE_DOUBLE, &*number);
        }
    }
}

/// Makes the file with a hole where its elements go, and returns where that starts.
std::uint64_t create_hollow(const Session& session, const std::filesystem::path& path,
                            const ArrayLayout& layout, const StackTags& tags) {
    const Handle file(session.check(
        H5Fcreate(path.string().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), unwritable));
    const Handle group(session.check(
        H5Gcreate2(file, "exchange", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), unwritable));
    std::vector<hsize_t> extents(layout.shape().begin(), layout.shape().end());
    extents.insert(extents.begin(), 3 - extents.size(), 1);
    const Handle space(session.check(H5Screate_simple(3, extents.data(), nullptr), unwritable));
    const Handle creation(session.check(H5Pcreate(H5P_DATASET_CREATE), unwritable));
    session.check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), unwritable);
    session.check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), unwritable);
    // Without times, the same volume gives the same bytes.
    session.check(H5Pset_obj_track_times(creation, false), unwritable);
    const Handle dataset(session.check(H5Dcreate2(group, "data", native_type(layout.dtype()), space,
                                                  H5P_DEFAULT, creation, H5P_DEFAULT),
                                       unwritable));
    describe_volume(session, dataset, tags);
    session.check(H5Fflush(file, H5F_SCOPE_LOCAL), unwritable);
    return H5Dget_offset(dataset);
}

/// Fails as HDF5 would on a full disk or past a limit on file sizes, but harmlessly.
void try_the_disk(const std::filesystem::path& target, std::size_t bytes) {
    const std::string zeros(frame_bytes, '\0');
    OutputFile trial(target);
    trial.reserve(zeros.size());
    trial.write_at(0, zeros.data(), zeros.size());
    trial.write_at(bytes, zeros.data(), zeros.size());
}

/// Copies the bytes that HDF5 puts around the elements, and returns where those start.
std::uint64_t write_frame(OutputFile& out, const std::filesystem::path& target,
                          const ArrayLayout& layout, const StackTags& tags) {
    try_the_disk(target, layout.bytes());
    const PendingPath pending(PendingPath::Beside{target});
    const std::uint64_t offset =
        create_hollow(Session(target.string()), pending.path(), layout, tags);
    const UnnotedReads unnoted;
    const InputFile hollow(pending.path());
    const std::uint64_t end = offset + layout.bytes();
    if (offset > frame_bytes || hollow.size() < end) {
        throw FileError(target.string(), "cannot write: HDF5 left no room for the elements");
    }
    out.reserve(hollow.size());
    for (const auto& [position, bytes] :
         {std::array<std::uint64_t, 2>{0, offset}, {end, hollow.size() - end}}) {
        std::string frame(bytes, '\0');
        hollow.read_at(position, frame.data(), bytes);
        out.write_at(position, frame.data(), bytes);
    }
    return offset;
}

} // namespace

// We write the elements ourselves: HDF5 would do so on one thread, and it cannot close a file on a
// full disk, and then crashes at exit.
NewArray create_volume(const std::filesystem::path& path, const ArrayLayout& layout,
                       const StackTags& tags) {
    hdf5_library().require_for(path.string());
    const auto file = std::make_shared<OutputFile>(path, other_than(hdf5_format()));
    const std::uint64_t offset = write_frame(*file, path, layout, tags);
    const ArrayLayout stored(layout.dtype(), layout.shape());
    const auto write = [file, stored, offset](const Shape& origin, const HostView& part) {
        for_each_file_run(stored, origin, part.shape(),
                          [&](std::size_t in_file, std::size_t in_block, std::size_t bytes) {
                              file->write_at(offset + in_file,
                                             static_cast<const std::byte*>(part.data()) + in_block,
                                             bytes);
                          });
    };
    return {{layout.dtype(), layout.shape(), write}, [file] { file->commit(); }};
}

std::string more_than_a_volume(const std::filesystem::path& path) {
    namespace tag = stack_tag;
    const File file(path);
    for (const auto& [group, ours] :
         {std::array<std::string, 2>{"/", "exchange"}, {"/exchange/", "data"}}) {
        for (const std::string& member : file.members(group)) {
            if (member != ours) {
                return concat("holds ", group, member);
            }
        }
        if (const auto added = file.attributes(group); !added.empty()) {
            return concat("holds the attribute ", added.front(), " of ", group);
        }
    }
    std::vector<std::string> attributes = file.attributes("/exchange/data");
    if (file.has("/exchange/data") && std::erase(attributes, version_attribute) == 0) {
        return "holds an /exchange/data from elsewhere";
    }
    for (const char* const known :
         {tag::axes, tag::first_slice, tag::scan_slices, tag::rotation_axis,
          tag::last_rotation_axis, tag::pixel_size, tag::units, tag::range_low, tag::range_high}) {
        std::erase(attributes, known);
    }
    return attributes.empty() ? "" : concat("holds the attribute ", attributes.front());
}

} // namespace powertrain::io::hdf5
