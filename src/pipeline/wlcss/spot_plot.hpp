#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <powertrain/wlcss/spot.hpp>

namespace powertrain::io {

/// The least and greatest values of a curve in each of a bounded number of bins.
class Envelope {
public:
    struct Bin {
        double low;
        double high;
    };

    void add(double value);
    /// Repeats the last value until there are so many.
    void hold_until(std::uint64_t count);

    [[nodiscard]] const std::vector<Bin>& bins() const noexcept { return bins_; }
    [[nodiscard]] std::uint64_t bin_width() const noexcept { return bin_width_; }
    [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

private:
    std::vector<Bin> bins_;
    std::uint64_t bin_width_ = 1;
    std::uint64_t room_in_bin_ = 0;
    std::uint64_t count_ = 0;
    double last_ = 0;
};

/// Draws a recording of any length above its classes' traces, with the hits across both.
class SpotPlot {
public:
    explicit SpotPlot(const wlcss::Model& model)
        : model_(model), signals_(model.channels()), traces_(model.classes.size()) {}

    void add_samples(std::span<const double> values);
    /// As SpotOptions::on_traces gives them.
    void add_traces(const HostView& traces);
    /// Goes on at a later sample, after a gap.
    void skip_to(std::uint64_t sample);
    void add_hit(const wlcss::Hit& hit) { hits_.push_back(hit); }

    [[nodiscard]] std::string svg(const std::string& title) const;

private:
    const wlcss::Model& model_;
    std::vector<Envelope> signals_;
    std::vector<Envelope> traces_;
    std::vector<wlcss::Hit> hits_;
};

} // namespace powertrain::io
