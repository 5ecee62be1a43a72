#include "io/series/sample_table.hpp"

#include <algorithm>
#include <cmath>

#include <powertrain/error.hpp>

#include "io/series/label_column.hpp"
#include "support/text.hpp"

namespace powertrain::io {

SampleTable::SampleTable(const std::string& name, const DatasetOptions& options,
                         SampleColumns columns, SampleMender& mender)
    : parser_(name, options.series.separator.value_or(0)), options_(options),
      columns_(std::move(columns)), mender_(mender) {
    mender.set_clock(columns_.clock);
    sample_.values.resize(options.series.channels.value_or(columns_.channels.size()));
    marks_.resize(columns_.channels.size());
}

bool SampleTable::NumberMarks::show_thousands(std::string_view cell, double value) {
    if (is_plain) {
        return false;
    }
    const std::size_t mark = cell.find_first_of(".,");
    if (mark == std::string_view::npos) {
        hundreds += std::abs(value) >= 100 ? 1 : 0;
        is_plain = std::abs(value) >= 1000;
    } else if (mark + 4 == cell.size() && std::abs(value) >= 1 && std::abs(value) < 100) {
        grouped = cell;
    } else {
        is_plain = true;
    }
    return !is_plain && hundreds >= 4 && !grouped.empty();
}

void SampleTable::add_line(std::string_view line, std::size_t number) {
    if (!parse_sample_row(parser_, line, number, options_)) {
        return;
    }
    sample_.line = number;
    if (columns_.channels.empty()) {
        add_run();
        return;
    }
    read_sample();
    separators_ =
        parser_.separator() == ' ' ? 0 : std::count(line.begin(), line.end(), parser_.separator());
    mender_.add(sample_);
}

void SampleTable::add_open_line(std::string_view line, std::size_t number) {
    if (separators_ < 0) {
        add_line(line, number);
        return;
    }
    const std::string label_before = label_cell_;
    try {
        if (!parse_sample_row(parser_, line, number, options_)) {
            return;
        }
        sample_.line = number;
        read_sample();
    } catch (const FileError& error) {
        warn_about(parser_.name(), options_,
                   concat("dropped the last line, which may be cut short (", error.what(), ')'));
        return;
    }
    const bool label_is_cut = !label_cell_.empty() && label_cell_ != label_before &&
                              label_before.starts_with(label_cell_);
    if (label_is_cut || std::count(line.begin(), line.end(), parser_.separator()) < separators_) {
        warn_about(parser_.name(), options_,
                   concat("dropped line ", number, ", the last, which is cut short"));
    } else {
        mender_.add(sample_);
    }
}

void SampleTable::read_sample() {
    const Cells& cells = parser_.cells();
    const auto cell = [&](std::size_t index) { return index < cells.size() ? cells[index] : ""; };
    const bool late_label = parser_.header().size() < columns_.width &&
                            cells.size() == columns_.width + 1 && !cell_number(cells.back());
    if (cells.size() > columns_.width && !late_label && options_.columns.empty()) {
        const std::size_t channels = columns_.channels.size();
        parser_.fail(channels_differ(channels, channels + cells.size() - columns_.width,
                                     parser_.separator()));
    }
    for (std::size_t channel = 0; channel < columns_.channels.size(); ++channel) {
        const std::size_t column = columns_.channels[channel];
        sample_.values[channel] = parser_.number(column);
        if (marks_[channel].show_thousands(cell(column), sample_.values[channel])) {
            parser_.fail(column, concat(quote_cell(marks_[channel].grouped),
                                        " is ambiguous among whole numbers of three digits; save "
                                        "the file without thousands separators"));
        }
    }
    if (columns_.clock.style != Clock::Style::none) {
        const std::optional<double> time = cell_time(cell(columns_.time));
        sample_.time = time ? *time : parser_.number(columns_.time);
    }
    if (columns_.label && cell(*columns_.label) != label_cell_) {
        label_cell_ = cell(*columns_.label);
        sample_.label = gesture_label(label_cell_, options_);
    }
    std::string key;
    for (const std::size_t index : columns_.keys) {
        key += concat(cell(index), '\n');
    }
    if (key != key_) {
        key_ = std::move(key);
        ++sample_.series;
    }
}

void SampleTable::add_run() {
    const std::size_t channels = sample_.values.size();
    const std::size_t count = parser_.cells().size();
    if (count % channels != 0) {
        parser_.fail(channels_differ(channels, count, parser_.separator()));
    }
    for (std::size_t index = 0; index < count; ++index) {
        sample_.values[index % channels] = parser_.number(index);
        if ((index + 1) % channels == 0) {
            mender_.add(sample_);
        }
    }
}

} // namespace powertrain::io
