#include "io/series/mender.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "support/require.hpp"

namespace powertrain::io {
namespace {

std::size_t missing_values(const Sample& sample) {
    return static_cast<std::size_t>(std::count_if(sample.values.begin(), sample.values.end(),
                                                  [](double value) { return std::isnan(value); }));
}

} // namespace

void warn_about(const std::string& name, const DatasetOptions& options,
                const std::string& message) {
    if (options.on_warning) {
        options.on_warning(concat(name, ": ", message));
    } else {
        std::fputs(concat("powertrain: warning: ", name, ": ", message, '\n').c_str(), stderr);
    }
}

SampleMender::SampleMender(std::string name, const DatasetOptions& options, SampleSink sink)
    : name_(std::move(name)), options_(options), sink_(std::move(sink)) {
    const double rate = options.rate.value_or(1);
    require(std::isfinite(rate) && rate > 0, "the rate is a number of samples a second, not ",
            rate);
}

void SampleMender::add(Sample& sample) {
    if (rows_ == 0 && options_.rate && clock_.style != Clock::Style::none) {
        resampler_.emplace(name_, *options_.rate, clock_, sink_);
    }
    if (sample.series != previous_.series) {
        end_series();
    }
    sample.number = sample.row = rows_++;
    sample.lost = false;
    if (options_.rate && !resampler_) {
        sample.time = static_cast<double>(sample.number) / *options_.rate;
    }
    // Where examples were cut and joined, the clock jumps from one to the next.
    const bool joined =
        sample.label != previous_.label && !sample.label.empty() && !previous_.label.empty();
    if (const double step = sample.time - previous_.time; !std::isnan(step) && !joined) {
        watch_.add(step, sample.line);
    }
    previous_.time = sample.time;
    previous_.label = sample.label;
    previous_.series = sample.series;

    last_values_.resize(sample.values.size(), NAN);
    missing_.resize(sample.values.size());
    const bool whole = missing_values(sample) == 0;
    if (whole && held_.empty()) {
        last_values_ = sample.values;
        std::fill(missing_.begin(), missing_.end(), 0);
        release(sample);
        return;
    }
    first_gap_line_ = first_gap_line_ == 0 ? sample.line : first_gap_line_;
    // Until it is released, this marks a sample that came with a value missing.
    held_.emplace_back(sample).lost = !whole;
    for (std::size_t channel = 0; channel < missing_.size(); ++channel) {
        bridge(channel);
    }
    while (!held_.empty() &&
           (held_.size() > longest_bridged_gap || missing_values(held_.front()) == 0)) {
        release_first();
    }
}

/// Fills the channel's gap before the newest sample, if that ends a short one. With no value before
/// the gap, the one after it stands in.
void SampleMender::bridge(std::size_t channel) {
    const double value = held_.back().values[channel];
    if (std::isnan(value)) {
        ++missing_[channel];
        return;
    }
    const std::size_t gap = std::exchange(missing_[channel], 0);
    const double before = std::exchange(last_values_[channel], value);
    for (std::size_t back = 1; gap <= longest_bridged_gap && back <= gap; ++back) {
        const double along = static_cast<double>(back) / static_cast<double>(gap + 1);
        held_[held_.size() - 1 - back].values[channel] =
            std::isnan(before) ? value : std::lerp(value, before, along);
    }
}

void SampleMender::release_first() {
    Sample& sample = held_.front();
    const std::size_t missing = missing_values(sample);
    bridged_ += sample.lost && missing == 0 ? 1 : 0;
    sample.lost = missing != 0;
    if (sample.lost) {
        ++(missing == sample.values.size() ? perhaps_padding_ : lost_);
    }
    release(sample);
    held_.pop_front();
}

void SampleMender::release(Sample& sample) {
    lost_ += sample.lost ? 0 : std::exchange(perhaps_padding_, 0);
    if (resampler_) {
        resampler_->add(sample);
    } else {
        sink_(sample);
    }
}

void SampleMender::end_series() {
    while (!held_.empty()) {
        release_first();
    }
    if (resampler_) {
        resampler_->end_series();
    }
    perhaps_padding_ = 0;
    first_gap_line_ = bridged_ + lost_ == 0 ? 0 : first_gap_line_;
    previous_.time = NAN;
    last_values_.clear();
    missing_.clear();
}

std::optional<double> SampleMender::finish() {
    end_series();
    if (bridged_ + lost_ != 0) {
        const auto samples = [](std::uint64_t count) {
            return concat(count, count == 1 ? " sample" : " samples");
        };
        std::vector<std::string> done;
        if (bridged_ != 0) {
            done.push_back(concat("interpolated ", samples(bridged_)));
        }
        if (lost_ != 0) {
            done.push_back(concat("left out ", samples(lost_), " in a gap of over ",
                                  longest_bridged_gap, " or cut short at the end"));
        }
        warn_about(name_, options_,
                   concat("values are missing",
                          first_gap_line_ == 0 ? "" : concat(", first on line ", first_gap_line_),
                          ": ", join(done, ", and ")));
    }
    if (options_.rate) {
        if (!resampler_) {
            warn_about(name_, options_,
                       concat("has no clock to resample by, so its samples are taken to come at ",
                              *options_.rate, " a second"));
        }
        return options_.rate;
    }
    if (const std::string complaint = watch_.complaint(); !complaint.empty()) {
        warn_about(name_, options_, complaint);
    }
    const double step = watch_.usual_step();
    const double rate = 1 / (step * clock_.unit_for(step).value_or(0));
    // To about four digits, since the steps are rounded.
    const double scale = std::pow(10, 3 - std::floor(std::log10(rate)));
    const double rounded = std::round(rate * scale) / scale;
    return std::isnormal(rounded) ? std::optional(rounded) : std::nullopt;
}

} // namespace powertrain::io
