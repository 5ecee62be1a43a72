#include <algorithm>
#include <cmath>

#include <powertrain/error.hpp>

#include "io/series/recording.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// Lines that are longer than this are runs of samples, whatever follows.
constexpr std::size_t most_columns = 32;

} // namespace

void RecordingParser::parse(std::string_view line, std::size_t number,
                            std::vector<double>& values) {
    if (!parser_.parse(line, number)) {
        return;
    }
    if (format_.channels == 1 && format_.separator == 0 && parser_.header().size() == 1 &&
        parser_.separator() == ',' && parser_.cells().size() == 2 && format_.columns.empty()) {
        parser_.use_one_column(line);
    }
    if (++rows_ == 1) {
        choose_columns();
    }
    if (columns_.empty()) {
        parse_run(values);
    } else {
        parse_sample(values);
    }
}

void RecordingParser::finish() const {
    if (rows_ == 0) {
        throw FileError(parser_.name(), "is empty: it has no line of numbers");
    }
}

std::size_t RecordingParser::find_column(const std::string& wanted) const {
    const std::vector<std::string>& header = parser_.header();
    if (const auto named = std::find(header.begin(), header.end(), wanted); named != header.end()) {
        return static_cast<std::size_t>(named - header.begin());
    }
    const long long number = parse_integer(wanted).value_or(0);
    if (number < 1 || static_cast<std::size_t>(number) > width_) {
        parser_.fail(concat("there is no column ", quote_cell(wanted), " among ",
                            header.empty() ? concat("1 to ", width_) : join(header, ", ")));
    }
    return static_cast<std::size_t>(number - 1);
}

void RecordingParser::choose_columns() {
    const std::vector<std::string>& header = parser_.header();
    const bool named = header.size() >= parser_.cells().size() && header.size() > 1;
    width_ = named ? header.size() : parser_.cells().size();
    for (const std::string& wanted : format_.columns) {
        columns_.push_back(find_column(wanted));
    }
    for (std::size_t index = 0; format_.columns.empty() && index < width_; ++index) {
        if (!named || !(names_time(header[index]) || names_remarks(header[index]) ||
                        names_label(header[index]) || names_series(header[index]))) {
            columns_.push_back(index);
        }
    }
    if (columns_.size() != format_.channels) {
        if (!format_.columns.empty() ||
            (named && (width_ <= most_columns || columns_.size() < width_))) {
            fail_on_count(columns_.size());
        }
        columns_.clear();
    }
}

void RecordingParser::parse_sample(std::vector<double>& values) {
    if (parser_.cells().size() > width_ && format_.columns.empty()) {
        fail_on_count(columns_.size() + parser_.cells().size() - width_);
    }
    const std::size_t before = values.size();
    std::optional<std::size_t> gap;
    for (const std::size_t column : columns_) {
        if (const double value = parser_.number(column); std::isnan(value)) {
            gap = gap.value_or(column);
        } else {
            values.push_back(value);
        }
    }
    if (values.size() == before) {
        padding_line_ = padding_line_ == 0 ? parser_.line() : padding_line_;
    } else if (padding_line_ != 0) {
        fail_at(parser_.name(), padding_line_, columns_.front() + 1, missing_inside_series);
    } else if (gap) {
        parser_.fail(*gap, missing_inside_series);
    }
}

void RecordingParser::parse_run(std::vector<double>& values) {
    const std::size_t count = parser_.unpadded_end(0, parser_.cells().size());
    if (rows_ > 1 && width_ <= most_columns) {
        fail_on_count(width_);
    }
    if (count % format_.channels != 0) {
        fail_on_count(count);
    }
    for (std::size_t index = 0; index < count; ++index) {
        values.push_back(parser_.number(index));
    }
}

void RecordingParser::fail_on_count(std::size_t count) const {
    const bool could_be_decimal = count == 2 && format_.channels == 1 && parser_.separator() == ',';
    parser_.fail(concat(
        "the model has ", format_.channels, format_.channels == 1 ? " channel" : " channels",
        ", but a line has ", count, " values; choose them with --columns",
        could_be_decimal ? ", or if the commas are decimal commas give --separator ';'" : ""));
}

} // namespace powertrain::io
