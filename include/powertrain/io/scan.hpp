#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/host_array.hpp>

// Tomography scans in files: DXchange, NXtomo or other HDF5, a folder of TIFFs, a TIFF with one or
// many pages, or a .npy file. An array of three axes holds radios (A, Z, N); one of two is a
// sinogram.
namespace powertrain::io {

/// The indices [begin, end).
struct IndexRange {
    std::size_t begin = 0;
    /// Left out, it is the last there is.
    std::optional<std::size_t> end{};
};

/// What a file does not say, or says wrongly.
struct ScanOptions {
    /// The first axis of the array counts slices, not angles.
    bool sinograms = false;
    /// The NXtomo entry, where there are several.
    std::string entry{};

    /// One angle for each projection, in degrees.
    std::vector<double> angles{};
    /// Or the degrees over which they are evenly spread, from 0. Without any angles a scan is taken
    /// to cover 180°, or 360° for half-tomography.
    std::optional<double> arc{};
    /// The last projection is at the end of that arc, not one step before it.
    bool endpoint = false;

    /// Flat and dark frames: those of another scan, a .npy file, a TIFF, a folder of TIFFs, or a
    /// data set as "FILE::PATH".
    std::filesystem::path flats{};
    std::filesystem::path darks{};
    /// Columns that the sample never shades. Their mean, slice by slice, stands in for the flats.
    std::optional<IndexRange> air{};
    /// Whether the values are counts that need flat and dark correction and -log. Left out, they
    /// are if `flats`, `darks` or `air` is given. To find an axis or to reconstruct, they also are
    /// in an HDF5 file, in a folder with flats, if they are integers, and if they show a shadow
    /// between edges of open beam.
    std::optional<bool> correct{};

    /// For any other layout of HDF5, the data sets of the frames, of their NXtomo keys (0 for a
    /// projection, 1 a flat, 2 a dark, 3 neither) and of the angles.
    std::string data{};
    std::string keys{};
    std::string theta{};
    /// Projections to leave out, counted from 0.
    std::vector<IndexRange> skip{};
    /// Both as in sino::CorrectOptions. In attenuation, values that are not finite are repaired.
    double flat_scale = 1;
    bool repair = true;
    /// Another folder of HDF5's filter plug-ins.
    std::filesystem::path plugins{};
};

struct ScanInfo {
    /// "DXchange", "NXtomo", "HDF5", "TIFF" or "npy".
    std::string format{};
    /// The type in the file.
    DType dtype = DType::f32;
    std::size_t slices = 0;
    std::size_t columns = 0;
    /// One for each projection, in degrees.
    std::vector<double> angles{};
    /// Neither the file nor the options gave them.
    bool angles_assumed = false;
    /// How many frames there are of each.
    std::size_t flats = 0;
    std::size_t darks = 0;
};

/// Reads what a scan holds, without its pixels.
POWERTRAIN_API ScanInfo describe_scan(const std::filesystem::path& path,
                                      const ScanOptions& options = {});

/// Uncorrected frames, each array (frames, Z, N). u8 and u16 stay as they are; all else is f32.
struct Scan {
    HostArray radios{};
    std::optional<HostArray> flats{};
    std::optional<HostArray> darks{};
    std::vector<double> angles{};
};

/// Reads some detector rows of every frame, 64 GiB at most.
POWERTRAIN_API Scan read_scan(const std::filesystem::path& path, const IndexRange& slices = {},
                              const ScanOptions& options = {});

/// Reads angles from a .npy file, or from text with one number on each line.
POWERTRAIN_API std::vector<double> read_angles(const std::filesystem::path& path);

} // namespace powertrain::io
