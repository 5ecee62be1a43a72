#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <powertrain/wlcss/model.hpp>

namespace powertrain::wlcss {

inline constexpr std::size_t max_step = 100'000;

/// Turns samples that arrive in pieces into the features of frames.
class Framer {
public:
    Framer(std::size_t channels, std::size_t step)
        : step_(step), sums_(2 * channels), last_(channels) {}

    /// Both return whole frames. After finish, the next sample begins a new series.
    std::vector<double> push(std::span<const double> values);
    std::vector<double> finish();

private:
    std::size_t step_;
    std::uint64_t samples_ = 0;
    std::vector<double> sums_;
    std::vector<double> last_;
};

/// Those of one whole series.
std::vector<double> features_of(std::span<const double> values, std::size_t channels,
                                std::size_t step);

std::vector<std::int32_t> levels_of(const Frames& frames, std::span<const double> features);

std::size_t median_length(const RealSeries& series);

/// Cuts that put equally many of the series' frames on each level. The values have been checked.
Frames fit_frames(const RealSeries& series, std::size_t step, std::size_t levels);

/// Refuses a step or cuts that cannot make frames.
void check_framing(const Frames& frames);

/// Notices channels that lie far from all that a model was trained on.
class RangeWatch {
public:
    void add(const Frames& frames, std::span<const double> features);
    /// A warning about what it has seen, or "".
    [[nodiscard]] std::string complaint(std::span<const std::string> columns) const;

private:
    std::uint64_t frames_ = 0;
    std::vector<std::uint64_t> far_;
};

} // namespace powertrain::wlcss
