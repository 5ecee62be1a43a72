#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/series/sample.hpp"

namespace powertrain::io {

/// How a file gives the times of its samples.
struct Clock {
    enum class Style { none, number, time_of_day, date };

    Style style = Style::none;
    /// The seconds in one of its units, if the file says.
    std::optional<double> unit{};

    /// For a column whose name or unit is `name`, and whose first cell is `cell`.
    static Clock of(std::string_view name, std::string_view cell);

    /// `unit`, or the one that a sensor's usual `step` between samples suggests: seconds below 1,
    /// then milli-, micro- and nanoseconds. A step of 1 only counts.
    [[nodiscard]] std::optional<double> unit_for(double step) const;
    /// A time as the file would give it; "" for NaN.
    [[nodiscard]] std::string text_of(double time) const;
};

/// Measures the steps of a clock, in memory that does not grow with their number.
class ClockWatch {
public:
    /// The step from one sample to the next, which is on `line`.
    void add(double step, std::size_t line);

    /// The median of the first steps, and the mean of all that are about as long.
    [[nodiscard]] double usual_step();
    /// What is wrong with the steps, or "".
    [[nodiscard]] std::string complaint();

private:
    void judge(double step, std::size_t line);
    void settle();

    std::vector<std::pair<double, std::size_t>> first_steps_;
    std::optional<double> median_;
    std::uint64_t steps_ = 0;
    std::uint64_t uneven_ = 0;
    double even_time_ = 0;
    std::size_t first_uneven_line_ = 0;
    std::optional<std::size_t> first_jump_line_;
};

/// Interpolates evenly spaced samples between timed ones. A long gap becomes lost samples.
class Resampler {
public:
    Resampler(std::string name, double rate, const Clock& clock, SampleSink sink)
        : name_(std::move(name)), rate_(rate), clock_(clock), sink_(std::move(sink)) {}

    void add(const Sample& sample);
    /// The next sample starts the spacing afresh.
    void end_series();

private:
    void choose_spacing();
    void advance_to(const Sample& sample);

    std::string name_;
    double rate_;
    const Clock& clock_;
    SampleSink sink_;
    /// The first samples, which show the clock's unit.
    std::vector<Sample> waiting_;
    /// In the clock's units: between the samples made, and the longest that is bridged.
    double spacing_ = 0;
    double longest_step_ = 0;
    std::optional<Sample> last_;
    bool after_lost_ = false;
    double origin_ = 0;
    std::uint64_t made_before_ = 0;
    std::uint64_t made_ = 0;
};

} // namespace powertrain::io
