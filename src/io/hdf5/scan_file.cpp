#include "io/hdf5/scan_file.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include <powertrain/error.hpp>

#include "io/hdf5/dataset.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

std::vector<double> read_degrees(const Dataset& dataset, std::vector<std::string>& warnings) {
    std::vector<double> angles = dataset.numbers();
    const std::string units =
        lower_case(dataset.attribute("units").value_or(dataset.attribute("unit").value_or("")));
    const double radian = 180 / std::numbers::pi;
    if (units.starts_with("rad")) {
        std::for_each(angles.begin(), angles.end(), [&](double& angle) { angle *= radian; });
    } else if (!units.empty() && !units.starts_with("deg") && units != "°") {
        throw FileError(dataset.name(),
                        concat("its units are '", units, "', not degrees or radians"));
    }
    const auto [lowest, highest] = std::minmax_element(angles.begin(), angles.end());
    if (units.empty() && angles.size() > 1 && *highest - *lowest < 7) {
        warnings.push_back(concat(dataset.name(), ": has no units and is read as degrees, though "
                                                  "the values look like radians"));
    }
    return angles;
}

FrameStack stack_of_frames(const Dataset& dataset) {
    FrameStack stack = dataset.frames();
    if (stack.single_image) {
        throw FileError(stack.name, "expected the 3 axes (frame, row, column), but it has 2");
    }
    return stack;
}

ScanFile open_dxchange(const Session& session, hid_t file) {
    const Dataset data(session, file, "/exchange/data");
    ScanFile scan{.format = "DXchange",
                  .data = stack_of_frames(data),
                  .sinograms = data.attribute("axes") == "y:theta:x",
                  .flats_place = "the data set /exchange/data_white",
                  .angles_place = "/exchange/theta"};
    if (has_link(file, "/exchange/data_white")) {
        scan.flats = Dataset(session, file, "/exchange/data_white").frames();
    }
    if (has_link(file, "/exchange/data_dark")) {
        scan.darks = Dataset(session, file, "/exchange/data_dark").frames();
    }
    if (has_link(file, scan.angles_place)) {
        scan.angles = read_degrees(Dataset(session, file, scan.angles_place), scan.warnings);
    }
    return scan;
}

std::vector<double> for_each_frame(std::vector<double> values, const Dataset& source,
                                   const FrameStack& frames) {
    if (values.size() != frames.shape[0]) {
        throw FileError(source.name(), concat("has ", values.size(), " values, but there are ",
                                              frames.shape[0], " frames"));
    }
    return values;
}

enum ImageKey { projection_key, flat_key, dark_key, skipped_key };

/// The indices of the frames of each kind.
std::array<std::vector<std::size_t>, skipped_key + 1> sort_frames(const Session& session,
                                                                  hid_t file,
                                                                  const std::string& detector,
                                                                  const FrameStack& all) {
    const Dataset image_key(session, file, detector + "image_key");
    const std::vector<double> keys = for_each_frame(image_key.numbers(), image_key, all);
    std::vector<double> controls(keys.size());
    if (has_link(file, detector + "image_key_control")) {
        const Dataset control(session, file, detector + "image_key_control");
        controls = for_each_frame(control.numbers(), control, all);
    }
    std::array<std::vector<std::size_t>, skipped_key + 1> kinds;
    for (std::size_t frame = 0; frame < keys.size(); ++frame) {
        const double key = controls[frame] < 0 ? double{skipped_key} : keys[frame];
        if (key != 0 && key != 1 && key != 2 && key != 3) {
            throw FileError(image_key.name(),
                            concat("frame ", frame, " has the key ", key, ", not 0, 1, 2 or 3"));
        }
        kinds[static_cast<std::size_t>(key)].push_back(frame);
    }
    if (kinds[projection_key].empty()) {
        throw FileError(image_key.name(), "marks no frame as a projection");
    }
    return kinds;
}

ScanFile open_nxtomo(const Session& session, hid_t file, const std::string& entry) {
    const std::string detector = concat('/', entry, "/instrument/detector/");
    const FrameStack all = stack_of_frames(Dataset(session, file, detector + "data"));
    const auto kinds = sort_frames(session, file, detector, all);
    ScanFile scan{.format = "NXtomo",
                  .data = select_frames(all, kinds[projection_key]),
                  .sinograms = false,
                  .flats_place = concat("the key 1 in ", detector, "image_key"),
                  .angles_place = concat('/', entry, "/sample/rotation_angle")};
    if (!kinds[flat_key].empty()) {
        scan.flats = select_frames(all, kinds[flat_key]);
    }
    if (!kinds[dark_key].empty()) {
        scan.darks = select_frames(all, kinds[dark_key]);
    }
    const Dataset rotation(session, file, scan.angles_place);
    const std::vector<double> angles =
        for_each_frame(read_degrees(rotation, scan.warnings), rotation, all);
    scan.angles.emplace();
    for (const std::size_t frame : kinds[projection_key]) {
        scan.angles->push_back(angles[frame]);
    }
    return scan;
}

std::vector<std::string> nxtomo_entries(const Session& session, hid_t file) {
    std::vector<std::string> entries = member_names(session, file);
    std::erase_if(entries, [&](const std::string& name) {
        const Handle group(H5Gopen2(file, name.c_str(), H5P_DEFAULT));
        return group < 0 || text_attribute(group, "NX_class") != "NXentry" ||
               text_dataset(group, "definition") != "NXtomo";
    });
    return entries;
}

} // namespace

ScanFile open_scan_file(const std::filesystem::path& path, const std::string& entry) {
    const InputFile readable(path); // Its errors are plainer than HDF5's.
    const Session session(path.string());
    const Handle file = open_file(session, path);
    const std::vector<std::string> entries = nxtomo_entries(session, file);
    if (!entry.empty()) {
        const std::string name = entry.substr(entry.starts_with('/') ? 1 : 0);
        if (std::find(entries.begin(), entries.end(), name) == entries.end()) {
            throw FileError(path.string(), concat("has no NXtomo entry '", entry, "'; it has ",
                                                  entries.empty() ? "none" : join(entries, ", ")));
        }
        return open_nxtomo(session, file, name);
    }
    if (entries.empty() && !has_link(file, "/exchange")) {
        throw FileError(path.string(), "has neither the data set /exchange/data of DXchange nor an "
                                       "NXentry whose definition is NXtomo");
    }
    if (entries.empty()) {
        return open_dxchange(session, file);
    }
    ScanFile scan = open_nxtomo(session, file, entries.front());
    if (entries.size() > 1) {
        scan.warnings.push_back(concat(path.string(), ": reading the first of the entries ",
                                       join(entries, ", "), "; choose another with --entry"));
    }
    return scan;
}

} // namespace powertrain::io::hdf5
