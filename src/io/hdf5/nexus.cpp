#include "io/hdf5/nexus.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>

#include <powertrain/error.hpp>

#include "support/text.hpp"

namespace powertrain::io::hdf5 {
namespace {

std::string units_of(const File& file, const std::string& path) {
    return file.text(path, "units").value_or(file.text(path, "unit").value_or(""));
}

/// By their names in lower case and in the singular.
using UnitTable = std::map<std::string, double>;

UnitTable metres_over(double metres) {
    UnitTable table;
    for (const auto& [symbol, prefix, size] : {std::tuple{"", "", 1.0},
                                               {"c", "centi", 1e-2},
                                               {"m", "milli", 1e-3},
                                               {"u", "micro", 1e-6},
                                               {"n", "nano", 1e-9}}) {
        for (const std::string& name :
             {concat(symbol, 'm'), concat(prefix, "meter"), concat(prefix, "metre")}) {
            table[name] = size / metres;
        }
    }
    // The micro sign and the Greek letter.
    table["micron"] = table["\u00b5m"] = table["\u03bcm"] = table["um"];
    return table;
}

Stated stated_at(const File& file, const std::string& path, const UnitTable& known) {
    if (!file.shape(path)) {
        return {.problem = path + " is missing"};
    }
    std::vector<double> values;
    try {
        values = file.numbers(path);
    } catch (const FileError&) {
        return {.problem = path + " is not a number"};
    }
    std::string units = lower_case(units_of(file, path));
    if (units.ends_with('s')) {
        units.pop_back();
    }
    if (!known.contains(units)) {
        return {.problem = concat(path, units.empty() ? " has no units" : " has the unknown units ",
                                  units_of(file, path))};
    }
    // A value for each frame varies only by the noise of its reading.
    std::erase_if(values, [](double value) { return std::isnan(value); });
    std::sort(values.begin(), values.end());
    const double value = values.empty() ? 0 : values[values.size() / 2] * known.at(units);
    return value > 0 && std::isfinite(value) ? Stated{value}
                                             : Stated{.problem = concat(path, " is ", value)};
}

/// Newer files keep the detector's own figure, and put the effective one with the sample.
Stated stated_at_either(const File& file, const std::string& effective, const std::string& usual,
                        const UnitTable& known) {
    const Stated preferred = stated_at(file, effective, known);
    return preferred.value ? preferred : stated_at(file, usual, known);
}

void read_detector_turns(const File& file, const std::string& detector, ScanFile& scan) {
    const std::string group = detector + "transformations/";
    const auto warn_of = [&](const std::string& path) {
        scan.warnings.push_back(concat(file.name_of(path), ": turns the detector otherwise than "
                                                           "left for right, which is not undone"));
    };
    for (const std::string& name : file.members(group)) {
        const std::string path = group + name;
        if (file.text(path, "transformation_type") != "rotation") {
            continue;
        }
        const std::vector<double> values = file.numbers(path);
        const double degrees =
            values.empty() ? 0 : values[0] * degrees_per_unit(file, path).value_or(1);
        const double turn = std::abs(std::remainder(degrees, 360));
        const std::vector<double> about = file.numbers(path, "vector");
        const bool upright = about.size() == 3 && about[0] == 0 && about[1] != 0 && about[2] == 0;
        if (upright && turn > 179.99) {
            scan.flipped = !scan.flipped;
        } else if (turn > 0.01) {
            warn_of(path);
        }
    }
    // Older files have flags instead.
    const auto is_set = [&](const std::string& path) {
        return !file.has(detector + "transformations") && file.shape(path) &&
               (file.text(path) ? lower_case(file.text(path).value_or("")) == "true"
                                : file.numbers(path) == std::vector<double>{1});
    };
    scan.flipped = scan.flipped || is_set(detector + "x_flipped");
    if (is_set(detector + "y_flipped")) {
        warn_of(detector + "y_flipped");
    }
}

} // namespace

std::vector<std::string> nxtomo_entries(const File& file) {
    std::vector<std::string> declared;
    std::vector<std::string> alike;
    const auto consider = [&](const std::string& path) {
        if (lower_case(file.text(path + "/definition").value_or("")) == "nxtomo") {
            declared.push_back(path);
        } else if (file.has(path + "/instrument/detector/image_key")) {
            alike.push_back(path);
        }
    };
    for (const std::string& entry : file.members("/")) {
        consider(entry);
        for (const std::string& member : file.members(entry)) {
            if (const std::string path = concat(entry, '/', member);
                file.text(path, "NX_class") == "NXsubentry") {
                consider(path);
            }
        }
    }
    return declared.empty() && !file.has("/exchange") ? alike : declared;
}

std::optional<double> degrees_per_unit(const File& file, const std::string& path) {
    const std::string units = lower_case(units_of(file, path));
    if (units.empty()) {
        return std::nullopt;
    }
    if (!units.starts_with("rad") && !units.starts_with("deg") && units != "°") {
        throw FileError(file.name_of(path),
                        concat("its units are '", units, "', not degrees or radians"));
    }
    return units.starts_with("rad") ? 180 / std::numbers::pi : 1;
}

void read_instrument(const File& file, const std::string& entry, ScanFile& scan) {
    const std::string detector = entry + "/instrument/detector/";
    const UnitTable kilo_electronvolts{{"ev", 1e-3}, {"kev", 1}};
    const Stated energy =
        stated_at(file, entry + "/instrument/beam/incident_energy", kilo_electronvolts);
    const Stated older = stated_at(file, entry + "/beam/incident_energy", kilo_electronvolts);
    scan.energy = !energy.value && older.value ? older : energy;
    scan.distance = stated_at_either(file, entry + "/sample/propagation_distance",
                                     detector + "distance", metres_over(1));
    scan.pixel_size = stated_at_either(file, entry + "/sample/x_pixel_size",
                                       detector + "x_pixel_size", metres_over(1e-6));
    read_detector_turns(file, detector, scan);
}

} // namespace powertrain::io::hdf5
