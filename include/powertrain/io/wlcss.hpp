#pragma once

#include <cstddef>
#include <filesystem>

#include <powertrain/io/series.hpp>
#include <powertrain/progress.hpp>

/// Whole gesture jobs on files.
namespace powertrain::io {

struct ScoreSeriesOptions {
    std::vector<wlcss::Parameters> sets{};
    wlcss::ScoreOptions score{};
    /// Writes wlcss::trace in place of wlcss::score.
    bool trace = false;
    SeriesOptions series{};
    std::size_t memory = 0;
    Progress progress{};
};

struct ScoreSeriesReport {
    Shape shape;
};

/// Scores two files of integer series into a `.npy`, which may be larger than memory.
POWERTRAIN_API ScoreSeriesReport score_series(const Context& context,
                                              const std::filesystem::path& templates,
                                              const std::filesystem::path& streams,
                                              const std::filesystem::path& output,
                                              const ScoreSeriesOptions& options);

} // namespace powertrain::io
