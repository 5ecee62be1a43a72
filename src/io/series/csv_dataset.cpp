#include <algorithm>
#include <cmath>
#include <utility>

#include "io/series/columns.hpp"
#include "io/series/held_recording.hpp"
#include "io/series/label_column.hpp"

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

/// A first row of 0, 1, 2 and so on is a header that pandas made up.
bool only_counts(const Cells& cells) {
    long long next = 0;
    return cells.size() > 3 && std::all_of(cells.begin(), cells.end(), [&](std::string_view cell) {
               return parse_integer(cell) == next++;
           });
}

void for_each_row(const HeldText& text, const DatasetOptions& options,
                  FunctionRef<void(CsvParser&)> visit) {
    CsvParser parser(text.name, options.series.separator.value_or(0));
    bool first = true;
    for (std::size_t index = 0; index < text.lines.size(); ++index) {
        if (parser.parse(text.lines[index], index + 1) &&
            !(std::exchange(first, false) && parser.header().empty() &&
              only_counts(parser.cells()))) {
            visit(parser);
        }
    }
}

/// What a first reading of a table shows, since its last row may decide where the labels are.
struct TableOutline {
    explicit TableOutline(const DatasetOptions& options) : guess(options.known_labels) {}

    void read_header(const std::vector<std::string>& names) {
        header = names;
        for (std::size_t index = 0; index < header.size(); ++index) {
            const std::string& name = header[index];
            if (names_label(name) && !label) {
                label = index;
            } else if (names_series(name) || names_time(name) || names_remarks(name)) {
                skipped.insert(index);
                keyed = keyed || names_series(name);
                timed = timed ||
                        (names_time(name) && !is_named(name, {"", "unnamed:_0", "index", "date"}));
            } else {
                value_names.push_back(name);
            }
        }
        while (skipped.contains(first_value)) {
            ++first_value;
        }
    }

    void add_row(const CsvParser& parser) {
        const Cells& cells = parser.cells();
        if (rows++ == 0 && parser.header().size() >= cells.size()) {
            read_header(parser.header());
        }
        widest = std::max(widest, cells.size());
        has_background =
            has_background || (label && (*label >= cells.size() || cells[*label].empty()));
        guess.add_row(first_value < cells.size() ? cells[first_value] : "", cells.back());
    }

    /// As a recording is, and a table of series seldom.
    [[nodiscard]] bool is_long_and_narrow() const {
        return rows > 100 && widest <= 16 + 1 + skipped.size();
    }

    [[nodiscard]] bool shows_samples(const DatasetOptions& options) const {
        const auto known = find_columns(header, options.known_columns);
        if (!options.columns.empty() ||
            (!known.empty() && std::count(known.begin(), known.end(), std::nullopt) == 0)) {
            return true;
        }
        return names_channels(value_names)
                   ? label || keyed || timed || is_long_and_narrow()
                   : (has_background && rows > 100) || (timed && is_long_and_narrow());
    }

    std::vector<std::string> header;
    std::vector<std::string> value_names;
    std::optional<std::size_t> label;
    /// The other columns that hold no values.
    std::set<std::size_t> skipped;
    std::size_t first_value = 0;
    bool keyed = false;
    bool timed = false;
    bool has_background = false;
    std::size_t rows = 0;
    std::size_t widest = 0;
    LabelGuess guess;
};

void collect_row(CsvParser& parser, const TableOutline& outline, std::optional<std::size_t> label,
                 SeriesCollector& collector) {
    const Cells& cells = parser.cells();
    if (label) {
        if (*label >= cells.size() || cells[*label].empty()) {
            parser.fail(*label,
                        "the label is missing; if each line is a sample, give --rows samples");
        }
        collector.add_label(label_text(cells[*label]));
    }
    std::vector<double> values;
    std::vector<std::size_t> columns;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        if (index != label && !outline.skipped.contains(index)) {
            values.push_back(parser.number(index));
            columns.push_back(index);
        }
    }
    while (!values.empty() && std::isnan(values.back())) {
        values.pop_back();
    }
    const std::size_t channels =
        checked_channels(parser.name(), collector.options().series.channels.value_or(1));
    if (values.empty() || values.size() % channels != 0) {
        parser.fail(values.empty() ? "the series is empty"
                                   : concat("expected samples of ", channels, " channels, got ",
                                            values.size(), " values"));
    }
    collector.add(values, channels, {}, parser.line(), [&](std::size_t value) {
        return concat("line ", parser.line(), ", column ", columns[value] + 1);
    });
}

} // namespace

SeriesFile parse_csv_dataset(const HeldText& text, const DatasetOptions& options,
                             SeriesCollector::Gaps gaps) {
    if (options.rows == Rows::samples) {
        return parse_sample_table(text, options);
    }
    TableOutline outline(options);
    for_each_row(text, options, [&](CsvParser& parser) { outline.add_row(parser); });
    if (outline.rows == 0) {
        throw FileError(text.name, "is empty: it has no line of numbers");
    }
    if (!options.rows && outline.shows_samples(options)) {
        return parse_sample_table(text, options);
    }
    if (!options.rows && outline.is_long_and_narrow()) {
        warn_about(
            text.name, options,
            concat("each of its ", outline.rows,
                   " short lines is read as a whole series; if they are the "
                   "samples of a recording, give --rows samples, and otherwise --rows series"));
    }
    const LabelColumn where = outline.label   ? LabelColumn::none
                              : options.label ? *options.label
                                              : outline.guess.column(text.name);
    SeriesCollector collector(text.name, options, gaps);
    for_each_row(text, options, [&](CsvParser& parser) {
        collect_row(parser, outline,
                    where == LabelColumn::none
                        ? outline.label
                        : std::optional(where == LabelColumn::first ? outline.first_value
                                                                    : parser.cells().size() - 1),
                    collector);
    });
    return collector.finish();
}

} // namespace powertrain::io
