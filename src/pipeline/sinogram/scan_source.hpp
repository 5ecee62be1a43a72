#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <powertrain/io/scan.hpp>
#include <powertrain/sinogram/correct.hpp>

#include "io/scan_file.hpp"

namespace powertrain::io {

/// What a job expects where the options and the file are silent.
struct ScanUse {
    /// It works on attenuation.
    bool attenuates = false;
    bool needs_angles = false;
    bool halftomo = false;
    /// It wants the flats and darks even if nothing is corrected.
    bool keeps_frames = false;
};

/// The slices [begin, begin + count).
struct Slab {
    std::size_t begin = 0;
    std::size_t count = 0;

    [[nodiscard]] std::size_t end() const noexcept { return begin + count; }
    [[nodiscard]] bool holds(const Slab& other) const noexcept {
        return begin <= other.begin && other.end() <= end();
    }
    /// With up to `margin` more on either side, among the first `limit`.
    [[nodiscard]] Slab widened(std::size_t margin, std::size_t limit) const noexcept {
        const std::size_t first = begin - std::min(begin, margin);
        return {first, std::min(end() + margin, limit) - first};
    }
};

/// A scan's file with the options applied to it.
class ScanSource {
public:
    ScanSource(const std::filesystem::path& path, const ScanOptions& options, ScanUse use = {});

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const ScanInfo& info() const noexcept { return info_; }
    [[nodiscard]] const ScanFile& file() const noexcept { return file_; }
    [[nodiscard]] bool single_image() const noexcept { return single_image_; }
    /// Whether `launch` corrects counts; and if not, whether the values are counts all the same.
    [[nodiscard]] bool corrects() const noexcept { return corrects_; }
    [[nodiscard]] bool holds_counts() const noexcept { return holds_counts_; }
    [[nodiscard]] bool repairs() const noexcept { return repairs_; }

    /// Throws unless the range holds some of the slices, and nothing else.
    [[nodiscard]] Slab slab_of(const IndexRange& slices) const;
    /// Reports what was assumed about the file.
    void warn(const Context& context) const;
    /// Throws if the flats are no brighter than the darks in every row. `row` is looked at first.
    void require_beam(std::size_t row) const;
    /// In place of the angles that were assumed.
    void spread_angles(double arc, bool endpoint);

    /// Each is (frames, Z, N), in the type that goes to the device.
    [[nodiscard]] Reader radios() const { return sinograms_ ? stored_.swap_axes(0, 1) : stored_; }
    [[nodiscard]] const std::optional<Reader>& flats() const noexcept { return flats_; }
    [[nodiscard]] const std::optional<Reader>& darks() const noexcept { return darks_; }
    /// Those that slabs cut across, for replacing with faster copies.
    [[nodiscard]] std::vector<Reader*> stacks();

    /// What `launch` needs of some detector rows, and their bytes for each.
    [[nodiscard]] std::vector<Reader> inputs(const Slab& rows) const;
    [[nodiscard]] std::size_t bytes_per_slice() const;

    /// f32 (A, Z, N) from those inputs, which it may overwrite. Counts become attenuation, or
    /// transmission. `repairs` is filled only if repairs().
    [[nodiscard]] Array launch(const Context& context, std::span<const Array> inputs,
                               bool minus_log, const Array& repairs) const;

private:
    void choose_angles(const ScanOptions& options, ScanUse use);
    void skip_projections(const std::vector<IndexRange>& ranges);
    std::optional<Reader> choose_frames(std::optional<FrameStack>& frames, Calibration kind,
                                        const ScanOptions& options) const;
    void choose_correction(const ScanOptions& options, ScanUse use);

    std::string name_;
    ScanFile file_;
    bool masks_counts_;
    bool single_image_ = false;
    /// The first axis of `stored_` counts slices.
    bool sinograms_ = false;
    Reader stored_;
    std::optional<Reader> flats_;
    std::optional<Reader> darks_;
    bool corrects_ = false;
    bool holds_counts_ = false;
    bool repairs_ = false;
    std::optional<sino::AirOptions> air_;
    sino::CorrectOptions correction_;
    /// Of the projections that are left, among all `projections_`.
    std::vector<std::size_t> kept_;
    std::size_t projections_ = 0;
    ScanInfo info_;
};

} // namespace powertrain::io
