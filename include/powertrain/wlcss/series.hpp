#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include <powertrain/error.hpp>

namespace powertrain::wlcss {

inline constexpr std::size_t max_channels = 256;
inline constexpr std::size_t max_template_length = 100'000;
inline constexpr std::size_t max_stream_length = 2'000'000'000;

/// A list of series of any lengths. A sample is `channels()` values in a row.
template <class T> class Series {
public:
    Series() = default;
    explicit Series(std::size_t channels) : channels_(channels) {
        if (channels == 0 || channels > max_channels) {
            throw InvalidArgument("wlcss: expected 1 to " + std::to_string(max_channels) +
                                  " channels, got " + std::to_string(channels));
        }
    }
    /// One channel: `IntegerSeries{{11, 12, 9}, {4, 5}}`.
    Series(std::initializer_list<std::initializer_list<T>> list) {
        for (const auto& values : list) {
            add(values);
        }
    }

    /// Appends a series, which is one or more whole samples.
    void add(std::span<const T> values) {
        if (values.empty() || values.size() % channels_ != 0) {
            throw InvalidArgument("wlcss: series " + std::to_string(size()) + " has " +
                                  std::to_string(values.size()) + " values; expected one or more " +
                                  "samples of " + std::to_string(channels_));
        }
        values_.insert(values_.end(), values.begin(), values.end());
        ends_.push_back(values_.size() / channels_);
    }

    /// The number of series.
    [[nodiscard]] std::size_t size() const noexcept { return ends_.size(); }
    [[nodiscard]] bool empty() const noexcept { return ends_.empty(); }
    [[nodiscard]] std::size_t channels() const noexcept { return channels_; }

    /// The samples before a series, and in it.
    [[nodiscard]] std::size_t offset(std::size_t index) const {
        return index == 0 ? 0 : ends_.at(index - 1);
    }
    [[nodiscard]] std::size_t length(std::size_t index) const {
        return ends_.at(index) - offset(index);
    }

    /// The values of one series, and of all of them end to end.
    std::span<const T> operator[](std::size_t index) const {
        return values().subspan(offset(index) * channels_, length(index) * channels_);
    }
    [[nodiscard]] std::span<const T> values() const noexcept { return values_; }

    bool operator==(const Series&) const = default;

private:
    std::size_t channels_ = 1;
    std::vector<T> values_;
    std::vector<std::size_t> ends_;
};

/// Quantised samples or symbols, as scoring takes them.
using IntegerSeries = Series<std::int32_t>;
/// Samples as a sensor gives them.
using RealSeries = Series<double>;

/// Recordings of one gesture each.
struct Dataset {
    RealSeries series{};
    /// One for each series, or none at all.
    std::vector<std::string> labels{};
};

/// A gesture that is known to run from one sample to another, both included and counted from 0.
struct Event {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string label{};

    bool operator==(const Event&) const = default;
};

/// A continuous signal with the gestures in it. All else is background.
struct Recording {
    std::size_t channels = 1;
    std::vector<double> values{};
    std::vector<Event> events{};
};

} // namespace powertrain::wlcss
