#include <algorithm>
#include <cmath>
#include <utility>

#include "io/csv_parser.hpp"
#include "io/series/label_column.hpp"
#include "io/series/parsers.hpp"

namespace powertrain::io {
namespace {

/// Whether columns have names such as x, y, z or acc1, acc2, rather than t0, t1, t2.
bool names_channels(const std::vector<std::string>& names) {
    constexpr std::size_t plausible_channels = 32;
    const auto counts_samples = [](const std::string& name) {
        const std::size_t digits = name.find_last_not_of("0123456789") + 1;
        const std::string stem = lower_case(name.substr(0, digits));
        const auto has = [&](const char* part) { return stem.find(part) != std::string::npos; };
        return digits < name.size() && !has("ch") && !has("ax") && !has("acc") && !has("gyr") &&
               !has("dim") && !has("sensor") && !has("emg");
    };
    return names.size() <= plausible_channels &&
           !std::all_of(names.begin(), names.end(), counts_samples);
}

/// What the columns of a file are for.
struct Columns {
    /// Where the label is, if it is not simply last.
    std::optional<std::size_t> label;
    bool label_last = false;
    /// Columns that tell series apart, and those with all others that hold no values.
    std::vector<std::size_t> keys;
    std::set<std::size_t> skipped;
    Rows rows = Rows::series;
};

Columns columns_from_header(const CsvParser& parser) {
    Columns columns;
    const std::vector<std::string>& header = parser.header();
    if (header.size() < parser.cells().size()) {
        return columns;
    }
    std::vector<std::string> value_names;
    for (std::size_t index = 0; index < header.size(); ++index) {
        if (names_label(header[index]) && !columns.label) {
            columns.label = index;
        } else if (names_series(header[index])) {
            columns.keys.push_back(index);
            columns.skipped.insert(index);
        } else if (names_time(header[index]) || names_remarks(header[index])) {
            columns.skipped.insert(index);
        } else {
            value_names.push_back(header[index]);
        }
    }
    if ((columns.label || !columns.keys.empty()) && names_channels(value_names)) {
        columns.rows = Rows::samples;
    }
    return columns;
}

/// A first row of 0, 1, 2 and so on is a header that pandas made up.
bool only_counts(const Cells& cells) {
    long long next = 0;
    return cells.size() > 3 && std::all_of(cells.begin(), cells.end(), [&](std::string_view cell) {
               return parse_integer(cell) == next++;
           });
}

/// The rows of a file, which is read twice since its last row may decide where the labels are.
class CsvRows {
public:
    CsvRows(const std::string& name, LineSource lines, char separator)
        : name_(name), separator_(separator) {
        lines([&](std::string_view line, std::size_t /*number*/) { lines_.emplace_back(line); });
    }

    void for_each(FunctionRef<void(CsvParser&)> visit) const {
        CsvParser parser(name_, separator_);
        bool first = true;
        for (std::size_t index = 0; index < lines_.size(); ++index) {
            if (parser.parse(lines_[index], index + 1) &&
                !(std::exchange(first, false) && parser.header().empty() &&
                  only_counts(parser.cells()))) {
                visit(parser);
            }
        }
    }

private:
    const std::string& name_;
    char separator_;
    std::vector<std::string> lines_;
};

Columns find_columns(const std::string& name, const CsvRows& rows, const DatasetOptions& options) {
    std::optional<Columns> columns;
    std::size_t first = 0;
    LabelGuess guess(options.known_labels);
    rows.for_each([&](CsvParser& parser) {
        if (!columns) {
            columns = columns_from_header(parser);
            while (columns->skipped.contains(first)) {
                ++first;
            }
        }
        const Cells& cells = parser.cells();
        guess.add_row(first < cells.size() ? cells[first] : "", cells.back());
    });
    if (!columns) {
        throw FileError(name, "is empty: it has no line of numbers");
    }
    columns->rows = options.rows.value_or(columns->rows);
    if (!columns->label) {
        const LabelColumn where = options.label ? *options.label : guess.column(name);
        columns->label = where == LabelColumn::first ? std::optional(first) : std::nullopt;
        columns->label_last = where == LabelColumn::last;
    }
    return *columns;
}

/// Collects the rows into series.
class DatasetBuilder {
public:
    DatasetBuilder(const Columns& columns, const SeriesOptions& options)
        : columns_(columns), channels_(options.channels.value_or(0)) {}

    void add_row(CsvParser& parser) {
        const Cells& cells = parser.cells();
        const std::optional<std::size_t> label =
            columns_.label_last ? std::optional(cells.size() - 1) : columns_.label;
        std::vector<std::string> key;
        if (label) {
            key.push_back(*label < cells.size() ? cell_text(cells[*label]) : "");
        }
        for (const std::size_t index : columns_.keys) {
            key.emplace_back(index < cells.size() ? cells[index] : "");
        }
        if (columns_.rows == Rows::series || key != key_) {
            close_series();
            key_ = std::move(key);
        }
        // Samples without a label are the rest between gestures.
        if (label && key_.front().empty()) {
            if (columns_.rows == Rows::series) {
                parser.fail(*label, "the label is missing");
            }
            return;
        }
        read_values(parser, label);
    }

    wlcss::Dataset finish() {
        close_series();
        return std::move(dataset_);
    }

private:
    void read_values(CsvParser& parser, std::optional<std::size_t> label) {
        const std::size_t before = values_.size();
        std::optional<std::size_t> gap;
        for (std::size_t index = 0; index < parser.cells().size(); ++index) {
            if (index == label || columns_.skipped.contains(index)) {
                continue;
            }
            const double value = parser.number(index);
            if (std::isnan(value)) {
                gap = gap.value_or(index);
            } else if (gap) {
                parser.fail(*gap, missing_inside_series);
            } else {
                values_.push_back(value);
            }
        }
        const std::size_t count = values_.size() - before;
        if (count == 0) {
            parser.fail(columns_.rows == Rows::series ? "the series is empty"
                                                      : missing_inside_series);
        }
        if (channels_ == 0) {
            channels_ = columns_.rows == Rows::series ? 1 : checked_channels(parser.name(), count);
        }
        if (columns_.rows == Rows::series ? count % channels_ != 0 : count != channels_) {
            parser.fail(
                concat("expected samples of ", channels_, " channels, got ", count, " values"));
        }
    }

    void close_series() {
        if (values_.empty()) {
            return;
        }
        if (dataset_.series.empty()) {
            dataset_.series = wlcss::RealSeries(channels_);
        }
        dataset_.series.add(values_);
        values_.clear();
        if (columns_.label || columns_.label_last) {
            dataset_.labels.push_back(key_.front());
        }
    }

    const Columns& columns_;
    std::size_t channels_;
    std::vector<std::string> key_;
    std::vector<double> values_;
    wlcss::Dataset dataset_;
};

} // namespace

wlcss::Dataset parse_csv_dataset(const std::string& name, LineSource lines,
                                 const DatasetOptions& options) {
    const CsvRows rows(name, lines, options.series.separator.value_or(0));
    const Columns columns = find_columns(name, rows, options);
    DatasetBuilder builder(columns, options.series);
    rows.for_each([&](CsvParser& parser) { builder.add_row(parser); });
    wlcss::Dataset dataset = builder.finish();
    if (dataset.series.empty()) {
        throw FileError(name, "has no labelled samples");
    }
    return dataset;
}

} // namespace powertrain::io
