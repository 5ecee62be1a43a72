#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <powertrain/io/series.hpp>

namespace powertrain::io {

/// So many missing samples in a row are interpolated.
inline constexpr std::size_t longest_bridged_gap = 10;

/// One moment of a recording or a series, on its way from a file.
struct Sample {
    /// One for each channel; NaN where it is missing.
    std::vector<double> values{};
    /// On the file's clock, or NaN.
    double time = std::numeric_limits<double>::quiet_NaN();
    /// Empty for background.
    std::string label{};
    /// For messages; 0 in a file without lines.
    std::size_t line = 0;
    /// Which series of the file it belongs to, where a column tells them apart.
    std::size_t series = 0;

    // SampleMender fills in the rest.

    /// Its place among the samples from 0, and among the file's own, which differs by resampling.
    std::uint64_t number = 0;
    std::uint64_t row = 0;
    /// It lies in a gap that was not bridged, and its values mean nothing.
    bool lost = false;
};

using SampleSink = std::function<void(const Sample&)>;

/// Tells `options.on_warning` of something about the file `name`.
void warn_about(const std::string& name, const DatasetOptions& options, const std::string& message);

} // namespace powertrain::io
