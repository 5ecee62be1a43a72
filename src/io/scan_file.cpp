#include "io/scan_file.hpp"

#include <powertrain/error.hpp>

#include "io/hdf5/file.hpp"
#include "io/hdf5/scan_file.hpp"
#include "io/stack_formats.hpp"
#include "support/features.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// It also shows HDF5 the folder of filters, if the file needs HDF5.
const Format* find_scan_format(const Specimen& specimen,
                               [[maybe_unused]] const ScanOptions& options) {
    const Format* const format = find_format(specimen, Role::stack);
    if constexpr (features::hdf5) {
        if (format == &hdf5_format() && !options.plugins.empty()) {
            hdf5::add_plugin_folder(options.plugins);
        }
    }
    return format;
}

ScanFile open_any_scan(const std::filesystem::path& path, const ScanOptions& options,
                       bool projections) {
    const Specimen specimen = specimen_of(path);
    const Format* const format = find_scan_format(specimen, options);
    if constexpr (features::hdf5) {
        if (format == &hdf5_format()) {
            return hdf5::open_scan_file(path, options);
        }
    }
    if (format != &hdf5_format() &&
        !(options.entry + options.data + options.keys + options.theta).empty()) {
        throw FileError(path.string(), "is not an HDF5 file, so --entry, --data, --keys and "
                                       "--theta can name nothing in it");
    }
    if (specimen.is_folder) {
        return open_scan_folder(path, projections);
    }
    const StoredArray array = open_array(path, {.role = Role::stack});
    return {.format = format == &npy_format() ? "npy" : "TIFF",
            .data = as_frame_stack(array.name, array.reader)};
}

} // namespace

ScanFile open_scan_file(const std::filesystem::path& path, const ScanOptions& options) {
    ScanFile scan = open_any_scan(path, options, true);
    if (!scan.data) {
        throw FileError(path.string(), "holds no projections, only flats or darks");
    }
    return scan;
}

FrameStack open_calibration(const std::filesystem::path& path, Calibration kind,
                            const ScanOptions& options) {
    const std::string name = path.string();
    const std::size_t colons = name.rfind("::");
    if (std::error_code ignored;
        colons != std::string::npos && !std::filesystem::exists(path, ignored)) {
        const std::string file = name.substr(0, colons);
        find_scan_format(specimen_of(file), options);
        const StoredArray array =
            open_array(file, {.role = Role::stack, .member = name.substr(colons + 2)});
        if (array.format != &hdf5_format()) {
            throw FileError(array.name, "is not an HDF5 file, so it has no data sets to name");
        }
        return as_frame_stack(array.name, array.reader);
    }
    const ScanFile scan = open_any_scan(path, {.plugins = options.plugins}, false);
    const bool flats = kind == Calibration::flats;
    const bool plain = scan.flats_place.empty() && !scan.flats && !scan.darks;
    std::optional<FrameStack> frames = plain ? scan.data : (flats ? scan.flats : scan.darks);
    if (!frames) {
        throw FileError(name, concat("is a scan without ", flats ? "flats" : "darks",
                                     "; to take all the frames of a data set, write FILE::PATH"));
    }
    frames->numbers.clear(); // They count the frames of another scan.
    return *frames;
}

} // namespace powertrain::io
