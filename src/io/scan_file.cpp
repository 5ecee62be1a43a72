#include "io/scan_file.hpp"

#include <algorithm>

#include <powertrain/error.hpp>

#include "io/gdal/tiff_stack.hpp"
#include "io/hdf5/scan_file.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"

namespace powertrain::io {
namespace {

enum class ScanFormat { npy, tiff, hdf5 };

ScanFormat scan_format(const std::filesystem::path& path) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
        return ScanFormat::tiff;
    }
    const InputFile file(path);
    std::string start(std::min<std::uint64_t>(file.size(), 4), '\0');
    file.read_at(0, start.data(), start.size());
    if (start == "\223NUM") {
        return ScanFormat::npy;
    }
    if (start.starts_with("II*") || start.starts_with("II+") ||
        start.starts_with(std::string_view("MM\0", 3))) {
        return ScanFormat::tiff;
    }
    // An HDF5 file may begin with a block of the user's.
    const std::string extension = extension_of(path);
    if (start == "\211HDF" || extension.starts_with(".h") || extension.starts_with(".nx")) {
        return ScanFormat::hdf5;
    }
    if (extension == ".npy") {
        return ScanFormat::npy;
    }
    throw FileError(path.string(), "is not an HDF5, TIFF or .npy file");
}

} // namespace

ScanFile open_scan_file(const std::filesystem::path& path, const std::string& entry) {
    const ScanFormat format = scan_format(path);
    if (format == ScanFormat::hdf5) {
        if constexpr (features::hdf5) {
            return hdf5::open_scan_file(path, entry);
        } else {
            features::throw_missing("hdf5", path.string());
        }
    }
    if (!entry.empty()) {
        throw FileError(path.string(), "is not an NXtomo file, so it has no entries");
    }
    if (format == ScanFormat::npy) {
        return {.format = "npy", .data = open_npy_frames(path)};
    }
    if constexpr (features::gdal) {
        return gdal::open_tiff_scan(path);
    } else {
        features::throw_missing("gdal", path.string());
    }
}

FrameStack open_frames(const std::filesystem::path& path) {
    const ScanFormat format = scan_format(path);
    if (format == ScanFormat::hdf5) {
        throw FileError(path.string(), "expected a .npy file, a TIFF or a folder of TIFFs");
    }
    if (format == ScanFormat::npy) {
        return open_npy_frames(path);
    }
    if constexpr (features::gdal) {
        return gdal::open_tiff_frames(path);
    } else {
        features::throw_missing("gdal", path.string());
    }
}

} // namespace powertrain::io
