#include "io/hdf5/scan_file.hpp"

#include <algorithm>
#include <array>

#include <powertrain/error.hpp>

#include "io/hdf5/nexus.hpp"
#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

/// The data sets of a scan. Frames are told apart by `keys`, if that is not empty.
struct Places {
    std::string format{};
    std::string data{};
    std::string keys{};
    std::string theta{};
    /// The NXtomo entry, if there is one.
    std::string entry{};
};

std::string beside(const std::string& path, const char* name) {
    return path.substr(0, path.rfind('/') + 1) + name;
}

/// The data sets of three axes, for a user who has to name one.
void list_stacks(const File& file, const std::string& group, int depth,
                 std::vector<std::string>& found) {
    constexpr std::size_t most_listed = 4;
    for (const std::string& member : file.members(group + '/')) {
        const std::string path = concat(group, '/', member);
        const std::optional<Shape> shape = file.shape(path);
        if (shape && shape->rank() == 3 && shape->size() > (*shape)[0] &&
            found.size() < most_listed) {
            found.push_back(concat(path, ' ', *shape));
        } else if (!shape && depth > 1 && found.size() < most_listed) {
            list_stacks(file, path, depth - 1, found);
        }
    }
}

Places nxtomo_places(const File& file, const std::string& name) {
    const std::string entry = '/' + name;
    // The NXdata group links to the same data sets, and some files have only those links.
    const auto either = [&](const char* usual, const char* linked) {
        return !file.has(entry + usual) && file.has(entry + linked) ? entry + linked
                                                                    : entry + usual;
    };
    return {"NXtomo", either("/instrument/detector/data", "/data/data"),
            either("/instrument/detector/image_key", "/data/image_key"),
            either("/sample/rotation_angle", "/data/rotation_angle"), entry};
}

Places usual_places(const File& file, const ScanOptions& options,
                    std::vector<std::string>& warnings) {
    const std::vector<std::string> entries = nxtomo_entries(file);
    if (!options.entry.empty()) {
        const std::string wanted = options.entry.substr(options.entry.starts_with('/') ? 1 : 0);
        const auto entry = std::find_if(entries.begin(), entries.end(), [&](const auto& name) {
            return (name + '/').starts_with(wanted + '/');
        });
        if (entry == entries.end()) {
            throw FileError(file.name(),
                            concat("has no NXtomo entry '", options.entry, "'; it has ",
                                   entries.empty() ? "none" : join(entries, ", ")));
        }
        return nxtomo_places(file, *entry);
    }
    if (const std::string& data = options.data; !data.empty()) {
        const std::string whole = data.starts_with('/') ? data : '/' + data;
        for (const std::string& entry : entries) {
            if (whole.starts_with(concat('/', entry, '/'))) {
                return nxtomo_places(file, entry);
            }
        }
        const std::string keys = beside(data, "image_key");
        const std::string angles = beside(data, "rotation_angle");
        return {"HDF5", data, file.has(keys) ? keys : "",
                file.has(angles) ? angles : beside(data, "theta")};
    }
    if (entries.size() > 1) {
        warnings.push_back(concat(file.name(), ": reading the first of the entries ",
                                  join(entries, ", "), "; choose another with --entry"));
    }
    if (!entries.empty()) {
        return nxtomo_places(file, entries.front());
    }
    if (!file.has("/exchange")) {
        std::vector<std::string> stacks;
        list_stacks(file, "", 4, stacks);
        throw FileError(file.name(),
                        concat("has neither the data set /exchange/data of DXchange nor an entry "
                               "whose definition is NXtomo; name its data sets with --data, --keys "
                               "and --theta, or for flats and darks as FILE::PATH",
                               stacks.empty() ? "" : ". It holds " + join(stacks, ", ")));
    }
    return {"DXchange", "/exchange/data", "", "/exchange/theta"};
}

FrameStack frames_at(const File& file, const std::string& path) {
    return as_frame_stack(file.name_of(path), file.array(path));
}

/// Detectors' writers make the data sets of flats and darks even where they take none.
std::optional<FrameStack> calibration_at(const File& file, const std::string& path,
                                         ScanFile& scan) {
    if (file.is_blank(path)) {
        scan.warnings.push_back(file.name_of(path) + ": holds no frames, so it is left out");
        return std::nullopt;
    }
    return file.has(path) ? std::optional(frames_at(file, path)) : std::nullopt;
}

std::vector<double> for_each_frame(const File& file, const std::string& path, std::size_t frames) {
    std::vector<double> values = file.numbers(path);
    if (values.size() != frames) {
        throw FileError(file.name_of(path), concat("has ", values.size(), " values, but there are ",
                                                   frames, " frames"));
    }
    return values;
}

enum ImageKey { projection_key, flat_key, dark_key, skipped_key };

void sort_frames(const File& file, const std::string& path, const FrameStack& all, ScanFile& scan) {
    const std::size_t count = all.frames.extent(0);
    const std::vector<double> keys = for_each_frame(file, path, count);
    const std::string control = beside(path, "image_key_control");
    const std::vector<double> controls =
        file.has(control) ? for_each_frame(file, control, count) : std::vector<double>(count);
    std::array<std::vector<std::size_t>, skipped_key + 1> kinds;
    for (std::size_t frame = 0; frame < count; ++frame) {
        const double key = controls[frame] < 0 ? double{skipped_key} : keys[frame];
        if (key != 0 && key != 1 && key != 2 && key != 3) {
            throw FileError(file.name_of(path),
                            concat("frame ", frame, " has the key ", key, ", not 0, 1, 2 or 3"));
        }
        kinds[static_cast<std::size_t>(key)].push_back(frame);
    }
    const auto of_kind = [&](ImageKey key) {
        return kinds[key].empty() ? std::nullopt : std::optional(select_frames(all, kinds[key]));
    };
    scan.data = of_kind(projection_key);
    scan.flats = of_kind(flat_key);
    scan.darks = of_kind(dark_key);
    scan.sinograms = false;
    scan.flats_place = "the key 1 in " + path;
}

/// The file may have an angle for every frame, or for the projections alone.
void read_angles_into(const File& file, const std::string& path, std::size_t frames,
                      ScanFile& scan) {
    std::vector<double> angles = file.numbers(path);
    const std::optional<double> degrees = degrees_per_unit(file, path);
    std::for_each(angles.begin(), angles.end(),
                  [&](double& angle) { angle *= degrees.value_or(1); });
    scan.angles_have_units = degrees.has_value();
    scan.angles = angles;
    if (scan.data && !scan.data->numbers.empty() && angles.size() == frames) {
        scan.angles->clear();
        for (const std::size_t frame : scan.data->numbers) {
            scan.angles->push_back(angles[frame]);
        }
    }
}

} // namespace

ScanFile open_scan_file(const std::filesystem::path& path, const ScanOptions& options) {
    const File file(path);
    ScanFile scan;
    Places places = usual_places(file, options, scan.warnings);
    places.data = options.data.empty() ? places.data : options.data;
    places.keys = options.keys.empty() ? places.keys : options.keys;
    places.theta = options.theta.empty() ? places.theta : options.theta;
    scan.format = places.format;
    scan.angles_place = places.theta;

    const std::string flats = beside(places.data, "data_white");
    const std::string darks = beside(places.data, "data_dark");
    std::size_t frames = 0;
    if (file.has(places.data) || !places.keys.empty() || !(file.has(flats) || file.has(darks))) {
        scan.data = frames_at(file, places.data);
        frames = scan.data->frames.extent(0);
    }
    if (!places.keys.empty()) {
        sort_frames(file, places.keys, FrameStack(*scan.data), scan);
    } else {
        if (const auto axes = file.text(places.data, "axes"); axes || scan.format == "DXchange") {
            scan.sinograms = axes == "y:theta:x";
        }
        scan.flats = calibration_at(file, flats, scan);
        scan.darks = calibration_at(file, darks, scan);
        scan.flats_place = scan.format == "DXchange" ? "the data set " + flats : "";
    }
    const bool angles_given = !options.angles.empty() || options.arc || options.endpoint;
    if (scan.data && !angles_given &&
        (file.has(places.theta) || !options.theta.empty() || !places.entry.empty())) {
        read_angles_into(file, places.theta, frames, scan);
    }
    if (!places.entry.empty()) {
        read_instrument(file, places.entry, scan);
    }
    return scan;
}

} // namespace powertrain::io::hdf5
