#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <powertrain/wlcss/spot.hpp>

namespace powertrain::wlcss {

/// A first maximum of a template's trace. Positions count the rows of levels: frames or samples.
struct Peak {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::size_t gesture = 0;
    std::size_t template_index = 0;
    std::int32_t score = 0;
    /// The template's length, and the least score or gain that it may report.
    std::size_t length = 0;
    std::int32_t least = 0;
};

/// Follows the traces of all a model's templates along one stream, on the device, and reports
/// each one's peaks.
class PeakFinder {
public:
    PeakFinder(const Context& context, const Model& model, const SpotOptions& options);

    /// The most samples that one call to advance should bring.
    [[nodiscard]] std::size_t block() const noexcept { return block_; }
    /// The widest window.
    [[nodiscard]] std::size_t window() const noexcept { return window_; }
    /// Every peak that ends before this sample has been reported.
    [[nodiscard]] std::uint64_t judged() const noexcept { return judged_; }

    /// Both return peaks in order of end, then of template. finish makes ready for a new stream.
    std::vector<Peak> advance(std::span<const std::int32_t> levels);
    std::vector<Peak> finish();

private:
    struct Run {
        Parameters parameters;
        DeviceSeries templates;
        Array columns;
    };

    void widen_traces(std::size_t samples);
    std::vector<Peak> judge_until(std::uint64_t end);

    Context context_;
    std::size_t channels_;
    DistanceTable table_;
    std::function<void(const HostView&)> on_traces_;
    std::vector<Run> runs_;
    /// For each template, a peak that describes it.
    std::vector<Peak> sources_;
    std::vector<std::size_t> windows_;
    Array limits_;
    std::size_t window_ = 0;
    std::size_t block_ = 0;

    /// (templates, the latest samples)
    Array traces_;
    Array starts_;
    std::uint64_t samples_ = 0;
    std::uint64_t judged_ = 0;
};

} // namespace powertrain::wlcss
