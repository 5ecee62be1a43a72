#include <powertrain/io/series.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <powertrain/io/npy.hpp>

#include "io/csv_cells.hpp"
#include "io/formats.hpp"
#include "io/series/label_column.hpp"
#include "io/series/parsers.hpp"
#include "support/os/byte_streams.hpp"

namespace powertrain::io {
namespace {

auto lines_of(const std::filesystem::path& path, const SeriesOptions& options) {
    return [&](LineSink sink) { read_lines(path, sink, options.encoding); };
}

bool is_archive(const HeldText& text) {
    for (const std::string& line : text.lines) {
        if (const std::optional<bool> shown = shows_archive(line)) {
            return *shown;
        }
    }
    return false;
}

wlcss::IntegerSeries whole_numbers(const std::string& name, const wlcss::RealSeries& real) {
    using Limits = std::numeric_limits<std::int32_t>;
    wlcss::IntegerSeries series(real.channels());
    std::vector<std::int32_t> values;
    for (std::size_t index = 0; index < real.size(); ++index) {
        values.clear();
        for (const double value : real[index]) {
            if (value != std::floor(value) || value < Limits::min() || value > Limits::max()) {
                throw FileError(name, concat("series ", index, ", sample ",
                                             values.size() / real.channels(),
                                             ": expected a whole number in int32, got ", value));
            }
            values.push_back(static_cast<std::int32_t>(value));
        }
        series.add(values);
    }
    return series;
}

std::vector<std::string> numbers_as_labels(const HostView& numbers) {
    std::vector<std::string> labels;
    const HostArray copy = HostArray::copy_of(numbers);
    for (const double number : copy.values<double>()) {
        labels.push_back(number == std::floor(number) ? fixed(number, 0) : concat(number));
    }
    return labels;
}

/// Two axes are laid out as a CSV file is, perhaps with the labels in one column.
SeriesFile read_array_dataset(const std::filesystem::path& path, const DatasetOptions& options,
                              SeriesCollector::Gaps gaps) {
    const std::string name = path.string();
    const HostArray array = read_npy(path, DType::f64);
    HostView values = array;
    std::vector<std::string> labels;
    if (array.rank() == 2 && array.extent(1) >= 2 && options.label != LabelColumn::none) {
        const std::size_t last = array.extent(1) - 1;
        const std::vector<std::string> firsts = numbers_as_labels(array.select(1, 0));
        const std::vector<std::string> lasts = numbers_as_labels(array.select(1, last));
        LabelGuess guess(options.known_labels);
        for (std::size_t row = 0; row < firsts.size(); ++row) {
            guess.add_row(firsts[row], lasts[row]);
        }
        if (const LabelColumn where = options.label ? *options.label : guess.column(name);
            where != LabelColumn::none) {
            labels = where == LabelColumn::first ? firsts : lasts;
            values =
                where == LabelColumn::first ? array.slice(1, 1, last + 1) : array.slice(1, 0, last);
        }
    }
    SeriesCollector collector(name, options, gaps);
    collect_array(values, collector);
    SeriesFile file = collector.finish();
    file.dataset.labels = std::move(labels);
    return file;
}

/// Cut examples are background only if the user says so, and are then of no use.
void drop_background(wlcss::Dataset& dataset, const DatasetOptions& options) {
    const std::vector<std::string>& nulls = options.null_labels;
    wlcss::Dataset kept{wlcss::RealSeries(dataset.series.channels())};
    for (std::size_t index = 0; index < dataset.labels.size(); ++index) {
        if (std::count(nulls.begin(), nulls.end(), as_known(dataset.labels[index], nulls)) == 0) {
            kept.series.add(dataset.series[index]);
            kept.labels.push_back(dataset.labels[index]);
        }
    }
    dataset = std::move(kept);
}

std::vector<std::string> read_labels(const std::filesystem::path& path, std::size_t count,
                                     const SeriesOptions& options) {
    std::vector<std::string> labels;
    if (holds_npy(path)) {
        labels = numbers_as_labels(read_npy(path, DType::f64));
    } else {
        Cells cells;
        lines_of(path, options)([&](std::string_view line, std::size_t /*number*/) {
            if (split_cells(line, '\n', cells) && !cells.empty()) {
                labels.push_back(label_text(cells.front()));
            }
        });
        if (labels.size() == count + 1 && names_label(labels.front())) {
            labels.erase(labels.begin());
        }
    }
    if (labels.size() != count) {
        throw FileError(input_name(path),
                        concat("has ", labels.size(), " labels for ", count, " series"));
    }
    return labels;
}

} // namespace

bool holds_npy(const std::filesystem::path& path) {
    std::error_code absent;
    return path != "-" && std::filesystem::is_regular_file(path, absent) &&
           npy_format().recognises(specimen_of(path));
}

HeldText hold_text(const std::filesystem::path& path, const std::string& encoding) {
    HeldText text{input_name(path)};
    LineSplitter splitter(text.name, encoding);
    const auto keep = [&](std::string_view line, std::size_t /*number*/) {
        text.lines.emplace_back(line);
    };
    os::read_blocks(path, text.name,
                    [&](std::string_view bytes, bool /*more*/) { splitter.feed(bytes, keep); });
    text.ends_open = splitter.in_line();
    splitter.finish(keep);
    return text;
}

wlcss::IntegerSeries read_integer_series(const std::filesystem::path& path,
                                         const SeriesOptions& options) {
    const DatasetOptions unlabelled{
        .series = options, .label = LabelColumn::none, .rows = Rows::series};
    constexpr auto exact = SeriesCollector::Gaps::refused;
    if (holds_npy(path)) {
        return whole_numbers(path.string(),
                             read_series_file(path, unlabelled, exact).dataset.series);
    }
    // A table, which may be large, is parsed as it is read.
    HeldText archive{input_name(path)};
    std::optional<bool> shown;
    const auto table_lines = [&](LineSink sink) {
        lines_of(path, options)([&](std::string_view line, std::size_t number) {
            shown = shown ? shown : shows_archive(line);
            if (shown == false || (!shown && !line.starts_with('%'))) {
                sink(line, number);
            }
            if (shown != false) {
                archive.lines.emplace_back(line);
            }
        });
    };
    wlcss::IntegerSeries series = parse_integer_series(archive.name, table_lines, options);
    if (shown == true) {
        return whole_numbers(archive.name,
                             parse_archive(archive, unlabelled, exact).dataset.series);
    }
    if (series.empty()) {
        throw FileError(archive.name, "is empty: it has no line of numbers");
    }
    return series;
}

std::vector<wlcss::Parameters> read_parameters(const std::filesystem::path& path,
                                               const SeriesOptions& options) {
    if (!holds_npy(path)) {
        return parse_parameters(input_name(path), lines_of(path, options));
    }
    const HostArray array = read_npy(path, DType::i32);
    if (array.rank() == 0 || array.size() == 0 || array.extent(array.rank() - 1) != 3) {
        throw FileError(path.string(), concat("expected rows of R,P,E, got ", array.shape()));
    }
    const std::span<const std::int32_t> values = array.values<std::int32_t>();
    std::vector<wlcss::Parameters> sets;
    for (std::size_t at = 0; at < values.size(); at += 3) {
        sets.push_back({values[at], values[at + 1], values[at + 2]});
    }
    return sets;
}

wlcss::DistanceTable read_distance_table(const std::filesystem::path& path,
                                         const SeriesOptions& options) {
    const wlcss::IntegerSeries rows =
        read_integer_series(path, {.separator = options.separator, .encoding = options.encoding});
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (rows.length(row) != rows.size()) {
            throw FileError(input_name(path), concat("a distance table is square, but this has ",
                                                     rows.size(), " rows and row ", row + 1,
                                                     " has ", rows.length(row), " values"));
        }
    }
    return {rows.size(), {rows.values().begin(), rows.values().end()}};
}

SeriesFile read_series_file(const std::filesystem::path& path, const DatasetOptions& options,
                            SeriesCollector::Gaps gaps) {
    DatasetOptions inner = options;
    if (!options.label_file.empty()) {
        inner.label = options.label.value_or(LabelColumn::none);
    }
    SeriesFile file;
    if (holds_npy(path)) {
        file = read_array_dataset(path, inner, gaps);
    } else if (HeldText text = hold_text(path, options.series.encoding); is_archive(text)) {
        file = parse_archive(std::move(text), inner, gaps);
    } else {
        file = parse_csv_dataset(text, inner, gaps);
    }
    wlcss::Dataset& dataset = file.dataset;
    const std::size_t channels = dataset.series.channels();
    if (channels != options.series.channels.value_or(channels)) {
        throw FileError(input_name(path),
                        concat("has samples of ", channels, " channels; expected ",
                               options.series.channels.value_or(channels)));
    }
    if (!options.label_file.empty()) {
        dataset.labels = read_labels(options.label_file, dataset.series.size(), options.series);
        file.recording.reset();
    }
    for (std::string& label : dataset.labels) {
        label = as_known(label, options.known_labels);
    }
    if (!options.null_labels.empty() && !dataset.labels.empty()) {
        drop_background(dataset, options);
    }
    return file;
}

wlcss::Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
    return read_series_file(path, options).dataset;
}

} // namespace powertrain::io
