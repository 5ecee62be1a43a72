#include "io/series/events.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <powertrain/error.hpp>

#include "io/csv_parser.hpp"
#include "io/series/clock.hpp"
#include "io/series/label_column.hpp"
#include "io/text_lines.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

struct EventColumns {
    /// Of the start, the end and the label.
    std::array<std::size_t, 3> places{};
    bool duration = false;
    bool says_time = false;
};

/// By name, and those without a known name in the order of the columns that are left.
EventColumns event_columns(const std::vector<std::string>& header, bool prefer_time) {
    const auto find =
        [&](std::initializer_list<std::string_view> words) -> std::optional<std::size_t> {
        const auto found = std::find_if(header.begin(), header.end(), [&](const std::string& name) {
            return is_named(name, words);
        });
        return found == header.end()
                   ? std::nullopt
                   : std::optional(static_cast<std::size_t>(found - header.begin()));
    };
    const auto start_time = find({"start_time", "starttime", "begin_time", "onset_time"});
    const auto end_time = find({"end_time", "endtime", "stop_time", "offset_time"});
    const auto label = std::find_if(header.begin(), header.end(), names_label);
    std::array named{find({"start", "onset", "begin", "from"}),
                     find({"end", "stop", "offset", "to"}),
                     find({"trial_type", "event", "name", "description"})};
    if (label != header.end()) {
        named[2] = static_cast<std::size_t>(label - header.begin());
    }
    EventColumns columns;
    if (start_time && (prefer_time || !named[0])) {
        named = {start_time, end_time, named[2]};
        columns.says_time = true;
    }
    if (!named[1]) {
        named[1] = find({"duration", "length"});
        columns.duration = named[1].has_value();
    }
    std::size_t next =
        header.size() > 3 && names_time(header[0]) && !is_named(header[0], {"time", "t"}) ? 1 : 0;
    for (std::size_t which = 0; which < named.size(); ++which) {
        while (!named[which] && std::count(named.begin(), named.end(), next) != 0) {
            ++next;
        }
        columns.places[which] = named[which] ? *named[which] : next++;
    }
    columns.says_time = columns.says_time || (columns.places[0] < header.size() &&
                                              Clock::of(header[columns.places[0]], "0").unit);
    return columns;
}

} // namespace

void LabelRuns::add(const Sample& sample, const std::string& label) {
    if (label.empty()) {
        open_series_.reset();
    } else if (open_series_ == sample.series && events.back().label == label) {
        events.back().end = sample.number;
    } else {
        events.push_back({sample.number, sample.number, label});
        open_series_ = sample.series;
    }
}

EventTable::EventTable(const std::filesystem::path& path, const DatasetOptions& options,
                       std::optional<bool> in_time)
    : name_(input_name(path)), options_(options), guessed_(!in_time) {
    CsvParser parser(name_, 0);
    std::optional<EventColumns> columns;
    bool shows_time = false;
    const auto edge = [&](std::size_t column) {
        const std::string_view cell = column < parser.cells().size() ? parser.cells()[column] : "";
        const std::optional<double> time = cell_time(cell);
        const double value = time ? *time : parser.number(column);
        const bool whole = !time && value == std::floor(value);
        if (std::isnan(value) || (in_time == false && !whole)) {
            parser.fail(column,
                        concat("expected the number of a sample",
                               in_time == false ? "" : " or a time", ", got ", quote_cell(cell)));
        }
        shows_time = shows_time || !whole;
        has_decimals_ = has_decimals_ || cell.find_first_of(".,") != std::string_view::npos;
        return value;
    };
    const auto add_row = [&](std::string_view line, std::size_t number) {
        if (!parser.parse(line, number)) {
            return;
        }
        if (!columns) {
            columns = event_columns(parser.header(), in_time.value_or(options.rate.has_value()));
            shows_time = columns->says_time;
        }
        const auto [start, end, label] = columns->places;
        const double from = edge(start);
        const double to = edge(end) + (columns->duration ? from : 0);
        if (label >= parser.cells().size() || parser.cells()[label].empty()) {
            parser.fail(label, "the label is missing; expected start,end,label");
        }
        if (to < from) {
            parser.fail(concat("the event ends at ", to, ", before its start at ", from));
        }
        if (std::string text = gesture_label(parser.cells()[label], options); !text.empty()) {
            rows_.push_back({from, to, columns->duration, number, {.label = std::move(text)}});
        }
    };
    read_lines(path, add_row, options.series.encoding);
    if (rows_.empty()) {
        warn_about(name_, options, "holds no events");
    }
    in_time_ = in_time.value_or(shows_time);
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const Row& a, const Row& b) { return a.start < b.start; });
    for (Row& row : rows_) {
        if (row.open && !in_time_) {
            row = {row.start, std::max(row.start, row.end - 1), false, row.line, row.event};
        }
        edges_.insert(edges_.end(), {{row.start, &row.event.start}, {row.end, &row.event.end}});
    }
    std::stable_sort(edges_.begin(), edges_.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
}

void EventTable::see(const Sample& sample) {
    has_clock_ = has_clock_ || !std::isnan(sample.time);
    const double place = in_time_ ? sample.time : static_cast<double>(sample.row);
    behind_ = first_ && place < last_ ? behind_ + 1 : 0;
    if (behind_ > longest_bridged_gap) {
        throw FileError(name_,
                        concat("gives times, but the recording's clock goes back before its line ",
                               sample.line, "; give the numbers of samples"));
    }
    if (std::isnan(place) || (first_ && place <= last_)) {
        return;
    }
    for (; placed_ < edges_.size() && edges_[placed_].first <= place; ++placed_) {
        const auto [edge, number] = edges_[placed_];
        *number = first_ && edge - last_ < place - edge ? last_number_ : sample.number;
    }
    last_step_ = first_ ? place - last_ : 0;
    first_ = first_.value_or(place);
    last_ = place;
    last_number_ = sample.number;
}

/// Events that are all a sample or two long are in another unit than they were taken for.
void EventTable::check_units() const {
    const bool all_tiny =
        !rows_.empty() && std::all_of(rows_.begin(), rows_.end(), [&](const Row& row) {
            return row.event.end - row.event.start < (in_time_ ? 2U : 4U);
        });
    if (in_time_ && all_tiny) {
        throw FileError(
            name_,
            concat("no event is longer than two samples on the recording's clock, which runs from ",
                   first_.value_or(0), " to ", last_, "; give the times in its unit"));
    }
    if (!in_time_ && guessed_ && has_clock_ && (all_tiny || has_decimals_)) {
        warn_about(
            name_, options_,
            "whole numbers are taken to count samples; if they are times, give --truth-unit time");
    }
}

std::vector<wlcss::Event> EventTable::finish(bool apart) {
    if (in_time_ && !has_clock_ && !rows_.empty()) {
        fail_at(
            name_, rows_[0].line, 0,
            "the events are in times, but the recording has no clock; say how many samples it has "
            "in a second with --rate HZ, or give the numbers of samples");
    }
    for (; placed_ < edges_.size(); ++placed_) {
        *edges_[placed_].second = last_number_;
    }
    // A time may lie up to a step beyond the sample that is nearest to it.
    const double slack = in_time_ ? 1.001 * last_step_ : options_.rate ? last_step_ : 0;
    std::vector<wlcss::Event> events;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        Row& row = rows_[index];
        if (row.start < first_.value_or(0) - slack || row.end > last_ + slack) {
            fail_at(name_, row.line, 0,
                    concat("the event from ", row.start, " to ", row.end,
                           " lies outside the recording, whose ",
                           in_time_ ? "clock runs" : "samples run", " from ", first_.value_or(0),
                           " to ", last_,
                           guessed_ && !in_time_ && has_clock_
                               ? "; if these are times, give --truth-unit time"
                               : ""));
        }
        const bool last = index + 1 == rows_.size();
        // Where one ends as the next begins, the sample is the next one's.
        const bool touches =
            !last && rows_[index + 1].event.start == row.event.end &&
            (in_time_ ? row.end <= rows_[index + 1].start : row.end < rows_[index + 1].start);
        if ((touches || (row.open && row.end <= last_)) && row.event.end > row.event.start) {
            --row.event.end;
        }
        events.push_back(row.event);
    }
    check_units();
    for (std::size_t index = 1; apart && index < events.size(); ++index) {
        if (events[index].start <= events[index - 1].end) {
            fail_at(name_, rows_[index].line, 0,
                    concat("the event overlaps the one on line ", rows_[index - 1].line,
                           "; ends are included"));
        }
    }
    return events;
}

} // namespace powertrain::io
