#include "io/series/clock.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cmath>
#include <utility>

#include <powertrain/error.hpp>

#include "io/csv_cells.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// From the words of a name such as "epoch (ms)", "time_us" or "seconds_elapsed".
std::optional<double> unit_in_name(std::string_view name) {
    std::string words = lower_case(name);
    std::replace_if(
        words.begin(), words.end(),
        [](unsigned char byte) { return byte < 0x80 && std::isalpha(byte) == 0; }, ' ');
    for (const std::string_view word : split(words, ' ')) {
        if (word == "ms" || word == "msec" || word.starts_with("milli")) {
            return 1e-3;
        }
        if (word == "us" || word == "usec" || word == "\xc2\xb5s" || word.starts_with("micro")) {
            return 1e-6;
        }
        if (word == "ns" || word == "nsec" || word.starts_with("nano")) {
            return 1e-9;
        }
        if (word == "s" || word == "sec" || word == "secs" || word.starts_with("second")) {
            return 1;
        }
    }
    return {};
}

std::string padded_to(std::size_t digits, long long number) {
    const std::string text = concat(number);
    return std::string(digits - std::min(digits, text.size()), '0') + text;
}

} // namespace

Clock Clock::of(std::string_view name, std::string_view cell) {
    if (cell_number(cell)) {
        return {Style::number, unit_in_name(name)};
    }
    if (!cell_time(cell)) {
        return {};
    }
    return {cell.find_first_of("-/") < cell.find(':') ? Style::date : Style::time_of_day, 1};
}

std::optional<double> Clock::unit_for(double step) const {
    if (unit || !(step > 0) || step == 1) {
        return unit;
    }
    return step < 1 ? 1 : step < 1e3 ? 1e-3 : step < 1e6 ? 1e-6 : 1e-9;
}

std::string Clock::text_of(double time) const {
    if (std::isnan(time)) {
        return "";
    }
    if (style == Style::number || std::abs(time) > 1e12) {
        const bool whole = time == std::floor(time) && std::abs(time) < 1e19;
        // Resampled times have the noise of their arithmetic.
        return whole ? fixed(time, 0)
                     : concat(std::abs(time) < 1e6 ? std::round(time * 1e9) / 1e9 : time);
    }
    using namespace std::chrono;
    const sys_time<microseconds> moment(microseconds(std::llround(time * 1e6)));
    const sys_days day = style == Style::date ? floor<days>(moment) : sys_days();
    const year_month_day date(day);
    const hh_mm_ss within(moment - day);
    return concat(
        style == Style::date ? concat(int{date.year()}, '-', padded_to(2, unsigned{date.month()}),
                                      '-', padded_to(2, unsigned{date.day()}), ' ')
                             : "",
        padded_to(2, within.hours().count()), ':', padded_to(2, within.minutes().count()), ':',
        padded_to(2, within.seconds().count()), '.', padded_to(6, within.subseconds().count()));
}

void ClockWatch::add(double step, std::size_t line) {
    constexpr std::size_t enough = 4096;
    if (median_) {
        judge(step, line);
    } else if (first_steps_.emplace_back(step, line); first_steps_.size() == enough) {
        settle();
    }
}

void ClockWatch::settle() {
    if (median_ || first_steps_.empty()) {
        return;
    }
    auto sorted = first_steps_;
    std::sort(sorted.begin(), sorted.end());
    median_ = sorted[sorted.size() / 2].first;
    for (const auto& [step, line] : std::exchange(first_steps_, {})) {
        judge(step, line);
    }
}

void ClockWatch::judge(double step, std::size_t line) {
    const double median = median_.value_or(0);
    ++steps_;
    if (std::abs(step - median) <= median / 2) {
        even_time_ += step;
        return;
    }
    first_uneven_line_ = uneven_++ == 0 ? line : first_uneven_line_;
    if (step > (longest_bridged_gap + 1.5) * median && !first_jump_line_) {
        first_jump_line_ = line;
    }
}

double ClockWatch::usual_step() {
    settle();
    return steps_ == uneven_ ? 0 : even_time_ / static_cast<double>(steps_ - uneven_);
}

std::string ClockWatch::complaint() {
    settle();
    if (100 * uneven_ > steps_) {
        return concat(uneven_, " of the clock's ", steps_,
                      " steps differ from the usual one by over "
                      "half, first on line ",
                      first_uneven_line_,
                      "; if samples were lost, space them evenly with --rate HZ");
    }
    return first_jump_line_ ? concat("the clock jumps on line ", *first_jump_line_,
                                     "; to treat that as a gap, give --rate HZ")
                            : "";
}

void Resampler::add(const Sample& sample) {
    constexpr std::size_t enough = 64;
    if (spacing_ != 0) {
        advance_to(sample);
    } else if (waiting_.push_back(sample); waiting_.size() == enough) {
        choose_spacing();
    }
}

void Resampler::end_series() {
    if (!waiting_.empty()) {
        choose_spacing();
    }
    last_.reset();
}

void Resampler::choose_spacing() {
    ClockWatch watch;
    for (std::size_t at = 1; at < waiting_.size(); ++at) {
        if (const double step = waiting_[at].time - waiting_[at - 1].time; step > 0) {
            watch.add(step, 0);
        }
    }
    const double step = watch.usual_step();
    const std::optional<double> unit = clock_.unit_for(step);
    if (!unit) {
        throw FileError(name_, "--rate needs to know what the clock counts; put the unit in its "
                               "column's name, as in \"time (ms)\"");
    }
    spacing_ = 1 / (rate_ * *unit);
    if (!std::isnormal(spacing_) || step > 1000 * spacing_) {
        throw FileError(name_, concat("has a sample every ", step * *unit,
                                      " s, which is too far from --rate ", rate_));
    }
    longest_step_ = (longest_bridged_gap + 1.5) * std::max(step, spacing_);
    for (const Sample& sample : std::exchange(waiting_, {})) {
        advance_to(sample);
    }
}

void Resampler::advance_to(const Sample& sample) {
    if (sample.lost || std::isnan(sample.time)) {
        after_lost_ = after_lost_ || sample.lost;
        return;
    }
    const double step = last_ ? sample.time - last_->time : 0;
    if (last_ && step <= 0 && step >= -longest_step_) {
        return;
    }
    if (!last_ || step < 0 || step / spacing_ > 1e12) {
        origin_ = sample.time;
        made_before_ = made_;
        last_ = sample;
    }
    const auto next_time = [&] {
        return origin_ + static_cast<double>(made_ - made_before_) * spacing_;
    };
    // Times of day or since 1970 are rounded more coarsely than the spacing is.
    const double slack = spacing_ / 1000;
    Sample made = sample;
    if (std::exchange(after_lost_, false) || sample.time - last_->time > longest_step_) {
        const auto resumed =
            made_before_ +
            static_cast<std::uint64_t>(std::ceil((sample.time - origin_ - slack) / spacing_));
        if (resumed > made_) {
            made.lost = true;
            made.number = made_;
            made.time = next_time();
            made.label = last_->label == sample.label ? sample.label : "";
            sink_(made);
            made_ = resumed;
        }
        last_ = sample;
    }
    const Sample& last = *last_;
    for (made.lost = false; next_time() <= sample.time + slack; ++made_) {
        made.time = next_time();
        const double along = made.time >= sample.time - slack
                                 ? 1
                                 : (made.time - last.time) / (sample.time - last.time);
        for (std::size_t channel = 0; channel < made.values.size(); ++channel) {
            made.values[channel] =
                std::lerp(last.values[channel], sample.values[channel], std::max(along, 0.0));
        }
        const Sample& nearest = along < 0.5 ? last : sample;
        made.label = nearest.label;
        made.row = nearest.row;
        made.number = made_;
        sink_(made);
    }
    last_ = sample;
}

} // namespace powertrain::io
