#pragma once

#include <deque>
#include <optional>

#include "io/series/clock.hpp"

namespace powertrain::io {

/// Numbers a file's samples, bridges short gaps in each channel, watches the clock, and resamples
/// if asked to. It holds back only the few samples that a gap may yet change.
class SampleMender {
public:
    /// `options` must outlive it.
    SampleMender(std::string name, const DatasetOptions& options, SampleSink sink);
    SampleMender(const SampleMender&) = delete;
    SampleMender& operator=(const SampleMender&) = delete;

    /// Before the first sample, if they have times.
    void set_clock(const Clock& clock) { clock_ = clock; }
    [[nodiscard]] const Clock& clock() const noexcept { return clock_; }

    void add(Sample& sample);
    /// Nothing is interpolated across the end of a series, and what is missing there is lost.
    void end_series();
    /// Also warns of all that it has mended, and gives the samples in a second if it knows them.
    std::optional<double> finish();

private:
    void bridge(std::size_t channel);
    void release(Sample& sample);
    void release_first();

    std::string name_;
    const DatasetOptions& options_;
    SampleSink sink_;
    Clock clock_;
    ClockWatch watch_;
    std::optional<Resampler> resampler_;
    std::deque<Sample> held_;
    /// For each channel its last value, and how many samples have lacked one since.
    std::vector<double> last_values_;
    std::vector<std::size_t> missing_;
    Sample previous_;
    std::uint64_t rows_ = 0;
    std::uint64_t bridged_ = 0;
    std::uint64_t lost_ = 0;
    /// Lost samples that are only padding if no whole one follows.
    std::uint64_t perhaps_padding_ = 0;
    std::size_t first_gap_line_ = 0;
};

} // namespace powertrain::io
