#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/io/scan.hpp>

#include "io/frame_stack.hpp"

namespace powertrain::io {

/// What a job expects where the options and the file are silent.
struct ScanUse {
    /// It works on attenuation, at known angles.
    bool reconstructs = false;
    bool halftomo = false;
    /// It wants the flats and darks even if nothing is corrected.
    bool keeps_frames = false;
};

/// The slices [begin, begin + count).
struct Slab {
    std::size_t begin = 0;
    std::size_t count = 0;
};

/// A scan's file with the options applied to it.
class ScanSource {
public:
    ScanSource(const std::filesystem::path& path, const ScanOptions& options, ScanUse use = {});

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const ScanInfo& info() const noexcept { return info_; }
    [[nodiscard]] bool single_image() const noexcept { return file_.data.single_image; }
    /// (Z, A, N) for this many slices.
    [[nodiscard]] Shape sinograms_shape(std::size_t slices) const;
    /// Throws unless the range holds some of the slices, and nothing else.
    [[nodiscard]] Slab slab_of(const IndexRange& slices) const;
    /// Reports what was assumed about the file.
    void warn(const Context& context) const;

    /// What read() fills, for each slice.
    [[nodiscard]] std::size_t bytes_per_slice() const;

    /// Views of a buffer, each (frames, Z, N).
    struct Frames {
        HostView radios{};
        std::optional<HostView> flats{};
        std::optional<HostView> darks{};
    };

    /// Reads the slab's frames into `buffer`, which is u8 of slab.count * bytes_per_slice().
    [[nodiscard]] Frames read(const Slab& slab, const MutableHostView& buffer) const;

    /// A view of f32 sinograms (Z, A, N) on the device, corrected if they are counts.
    [[nodiscard]] Array upload(const Context& context, const Frames& frames) const;

    /// The stacks that are cut across by slabs, for replacing with faster copies.
    [[nodiscard]] std::vector<FrameStack*> frame_stacks();

private:
    void choose_angles(const ScanOptions& options, ScanUse use);
    void choose_correction(const ScanOptions& options, ScanUse use);

    std::string name_;
    ScanFile file_;
    bool sinograms_ = false;
    bool corrects_ = false;
    /// The brightest of these bands of columns stands in for the flats.
    std::vector<Slab> air_;
    ScanInfo info_;
};

} // namespace powertrain::io
