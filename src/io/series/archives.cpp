// The formats of the UCR and UEA archives.
#include <algorithm>
#include <cmath>

#include "io/csv_cells.hpp"
#include "io/series/parsers.hpp"

namespace powertrain::io {
namespace {

bool is_archive_comment(std::string_view line) {
    return line.empty() || line.starts_with('#') || line.starts_with('%');
}

/// The first word of a line, in lower case.
std::string keyword_of(std::string_view line) {
    return lower_case(line.substr(0, line.find_first_of(" \t")));
}

/// Splits where `separator` is outside round brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    bool inside = false;
    std::size_t first = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at == text.size() || (text[at] == separator && !inside)) {
            parts.push_back(trim(text.substr(first, at - first)));
            first = at + 1;
        } else {
            inside = text[at] == '(' || (inside && text[at] != ')');
        }
    }
    return parts;
}

/// The format of aeon and sktime: `@name value` lines, `@data`, then a series a line, its channels
/// and its label separated by colons. A value may be `(time,value)`. No size in the header is
/// relied on.
class TsParser {
public:
    explicit TsParser(SeriesCollector& collector) : collector_(collector) {}

    void parse(std::string_view line, std::size_t number) {
        line_ = number;
        line = trim(line);
        if (is_archive_comment(line)) {
            return;
        }
        if (in_data_) {
            parse_series(line);
        } else {
            parse_setting(line);
        }
    }

    void finish() const {
        if (channels_ == 0) {
            throw FileError(collector_.name(),
                            in_data_ ? "has no series after @data" : "has no @data line");
        }
    }

private:
    [[noreturn]] void fail(std::size_t column, const std::string& problem) const {
        fail_at(collector_.name(), line_, column, problem);
    }

    void parse_setting(std::string_view line) {
        if (!line.starts_with('@')) {
            fail(0, "expected a line such as @data, got " + quote_cell(line));
        }
        const std::string key = keyword_of(line);
        const bool on = keyword_of(trim(line.substr(key.size()))) == "true";
        in_data_ = key == "@data";
        labelled_ = labelled_ || (on && (key == "@classlabel" || key == "@targetlabel"));
    }

    /// Takes the time stamp off a cell, and holds it against the first channel's.
    std::string_view without_stamp(std::string_view cell, std::size_t sample, std::size_t column) {
        const std::size_t comma = cell.rfind(',');
        const std::string_view stamp = trim(cell.substr(1, comma - 1));
        const std::optional<double> time = cell_time(stamp) ? cell_time(stamp) : cell_number(stamp);
        if (comma == std::string_view::npos || !cell.ends_with(')') || !time ||
            !std::isfinite(*time)) {
            fail(column,
                 "expected (time,value), the time a number or as in 2026-03-01 12:30:05, got " +
                     quote_cell(cell));
        }
        if (sample == 0) {
            collector_.set_clock(Clock::of("", stamp));
        }
        if (sample == times_.size()) {
            times_.push_back(*time);
        } else if (sample > times_.size() || times_[sample] != *time) {
            fail(column, "the channels of a series need the same time stamps");
        }
        return trim(cell.substr(comma + 1, cell.size() - comma - 2));
    }

    void parse_series(std::string_view line) {
        std::vector<std::string_view> fields = split_outside_brackets(line, ':');
        if (labelled_) {
            if (fields.size() < 2 || fields.back().empty()) {
                fail(0, "expected a label after the last ':'");
            }
            collector_.add_label(std::string(fields.back()));
            fields.pop_back();
        }
        if (channels_ != 0 && fields.size() != channels_) {
            fail(0, concat("expected ", channels_, " channels, got ", fields.size()));
        }
        channels_ = checked_channels(collector_.name(), fields.size());
        std::vector<double> values;
        std::size_t length = 0;
        times_.clear();
        for (std::size_t channel = 0; channel < channels_; ++channel) {
            const std::vector<std::string_view> cells =
                split_outside_brackets(fields[channel], ',');
            length = channel == 0 ? cells.size() : length;
            if (cells.size() != length) {
                fail(0, concat("channel ", channel + 1, " has ", cells.size(),
                               " samples and the first has ", length));
            }
            values.resize(length * channels_);
            for (std::size_t sample = 0; sample < length; ++sample) {
                // The line's values, counted as a person would.
                const std::size_t column = channel * length + sample + 1;
                const std::string_view cell = cells[sample];
                const std::optional<double> value =
                    cell_number(cell.starts_with('(') ? without_stamp(cell, sample, column) : cell);
                if (!value || std::isinf(*value)) {
                    fail(column, "expected a finite number, got " + quote_cell(cell));
                }
                values[sample * channels_ + channel] = *value;
            }
        }
        if (!times_.empty() && times_.size() != length) {
            fail(0, "only some of the samples have time stamps");
        }
        collector_.add(values, channels_, times_, line_, [&](std::size_t value) {
            return concat("line ", line_, ", column ",
                          value % channels_ * length + value / channels_ + 1);
        });
    }

    SeriesCollector& collector_;
    std::size_t line_ = 0;
    std::size_t channels_ = 0;
    bool in_data_ = false;
    bool labelled_ = false;
    std::vector<double> times_;
};

std::string_view without_quotes(std::string_view text) {
    const bool quoted =
        text.size() >= 2 && text.find_first_of("'\"") == 0 && text.back() == text.front();
    return quoted ? text.substr(1, text.size() - 2) : text;
}

/// A line of ARFF with a relational attribute, `'1,2\n3,4',label`, as `.ts` has it.
std::string relational_as_ts(const HeldText& text, std::size_t index) {
    const std::string_view line = trim(text.lines[index]);
    const std::size_t closing = line.find(line.front(), 1);
    if (line.find_first_of("'\"") != 0 || closing == std::string_view::npos) {
        fail_at(text.name, index + 1, 0, "expected the channels of relational ARFF in quotes");
    }
    std::string channels(line.substr(1, closing - 1));
    for (std::size_t at = 0; (at = channels.find("\\n", at)) != std::string::npos;) {
        channels.replace(at, 2, " :");
    }
    const std::size_t comma = line.find(',', closing);
    return comma == std::string_view::npos
               ? channels
               : concat(channels, ':', without_quotes(trim(line.substr(comma + 1))));
}

/// Rewrites ARFF, keeping its lines' numbers: as `.ts` if it is relational, which the result says,
/// and else as CSV.
bool rewrite_arff(HeldText& text) {
    std::vector<std::string> names;
    bool relational = false;
    bool labelled = false;
    bool in_data = false;
    for (std::size_t index = 0; index < text.lines.size(); ++index) {
        std::string& whole = text.lines[index];
        const std::string line(trim(whole));
        const std::string key = keyword_of(line);
        if (in_data && !is_archive_comment(line)) {
            whole = relational ? relational_as_ts(text, index) : line;
            std::replace(whole.begin(), whole.end(), '\'', relational ? '\'' : '"');
            continue;
        }
        whole.clear();
        if (key == "@attribute") {
            const std::string_view rest = trim(std::string_view(line).substr(key.size()));
            const bool quoted = rest.find_first_of("'\"") == 0;
            const std::size_t end = std::min(
                quoted ? rest.find(rest[0], 1) + 1 : rest.find_first_of(" \t{"), rest.size());
            const std::string type = keyword_of(trim(rest.substr(end)));
            const std::string_view name = without_quotes(rest.substr(0, end));
            relational = relational || type == "relational";
            // The class is the last attribute.
            labelled = type.starts_with('{') || type == "string" || names_label(name);
            names.push_back(concat('"', name, '"'));
        } else if (key == "@data" && !names.empty()) {
            in_data = true;
            names.back() = labelled ? "label" : names.back();
            whole = relational ? "@data" : join(names, ",");
        }
    }
    if (!in_data) {
        throw FileError(text.name, "is ARFF without attributes or without a @data line");
    }
    if (relational && labelled) {
        text.lines.front() = "@classLabel true";
    }
    return relational;
}

} // namespace

std::optional<bool> shows_archive(std::string_view line) {
    line = trim(line);
    if (is_archive_comment(line)) {
        return {};
    }
    return is_named(keyword_of(line), {"@relation", "@problemname", "@timestamps", "@missing",
                                       "@univariate", "@dimension", "@dimensions", "@equallength",
                                       "@serieslength", "@classlabel", "@targetlabel", "@data"});
}

SeriesFile parse_archive(HeldText text, const DatasetOptions& options, SeriesCollector::Gaps gaps) {
    const bool is_arff =
        std::any_of(text.lines.begin(), text.lines.end(),
                    [](const std::string& line) { return keyword_of(trim(line)) == "@attribute"; });
    if (is_arff && !rewrite_arff(text)) {
        return parse_csv_dataset(text, options, gaps);
    }
    SeriesCollector collector(text.name, options, gaps);
    TsParser parser(collector);
    for (std::size_t index = 0; index < text.lines.size(); ++index) {
        parser.parse(text.lines[index], index + 1);
    }
    parser.finish();
    return collector.finish();
}

} // namespace powertrain::io
