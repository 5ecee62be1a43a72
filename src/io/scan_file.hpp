#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/io/scan.hpp>

#include "io/frame_stack.hpp"

namespace powertrain::io {

/// A positive number that a file may state.
struct Stated {
    std::optional<double> value{};
    /// Why there is none.
    std::string problem = "the file does not state it";
};

/// All that a scan's file or folder holds.
struct ScanFile {
    std::string format{};
    /// A file of flats or darks alone has none.
    std::optional<FrameStack> data{};
    /// Set where the format says whether the frames are sinograms.
    std::optional<bool> sinograms{};
    std::optional<FrameStack> flats{};
    std::optional<FrameStack> darks{};
    /// One for each projection: in degrees, unless the file gives no units.
    std::optional<std::vector<double>> angles{};
    bool angles_have_units = false;
    /// The detector sees left for right.
    bool flipped = false;
    /// In keV, metres and micrometres.
    Stated energy{};
    Stated distance{};
    Stated pixel_size{};
    /// For messages: where the format keeps them, if it has a place.
    std::string flats_place{};
    std::string angles_place{};
    /// Says where the numbers of a folder's files skip one, if they do.
    std::string missing_file{};
    std::vector<std::string> warnings{};
};

/// Of the options, it heeds those that say where things lie in the file.
ScanFile open_scan_file(const std::filesystem::path& path, const ScanOptions& options);

enum class Calibration { flats, darks };

/// Those frames of another scan, or else all of an array. "FILE::PATH" names a data set.
FrameStack open_calibration(const std::filesystem::path& path, Calibration kind,
                            const ScanOptions& options);

/// Sets apart the files that are named as flats or darks. With `projections`, the names of the rest
/// must differ in their numbers alone.
ScanFile open_scan_folder(const std::filesystem::path& folder, bool projections);

} // namespace powertrain::io
