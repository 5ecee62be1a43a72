#include <powertrain/io/series.hpp>

#include <cmath>
#include <limits>

#include <powertrain/io/npy.hpp>

#include "io/csv_cells.hpp"
#include "io/series/label_column.hpp"
#include "io/series/parsers.hpp"
#include "support/input_file.hpp"

namespace powertrain::io {
namespace {

auto lines_of(const std::filesystem::path& path) {
    return [&path](LineSink sink) { read_lines(path, sink); };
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
wlcss::Dataset read_array_dataset(const std::filesystem::path& path,
                                  const DatasetOptions& options) {
    const HostArray array = read_npy(path, DType::f64);
    if (array.rank() != 2 || array.extent(1) < 2 || options.label == LabelColumn::none) {
        return {series_of_array(path.string(), array, options.series)};
    }
    const std::size_t last = array.extent(1) - 1;
    const std::vector<std::string> firsts = numbers_as_labels(array.select(1, 0));
    const std::vector<std::string> lasts = numbers_as_labels(array.select(1, last));
    LabelGuess guess(options.known_labels);
    for (std::size_t row = 0; row < firsts.size(); ++row) {
        guess.add_row(firsts[row], lasts[row]);
    }
    switch (options.label ? *options.label : guess.column(path.string())) {
    case LabelColumn::first:
        return {series_of_array(path.string(), array.slice(1, 1, last + 1), options.series),
                firsts};
    case LabelColumn::last:
        return {series_of_array(path.string(), array.slice(1, 0, last), options.series), lasts};
    default: return {series_of_array(path.string(), array, options.series)};
    }
}

std::vector<std::string> read_labels(const std::filesystem::path& path, std::size_t count) {
    std::vector<std::string> labels;
    if (extension_of(path) == ".npy") {
        labels = numbers_as_labels(read_npy(path, DType::f64));
    } else {
        Cells cells;
        read_lines(path, [&](std::string_view line, std::size_t /*number*/) {
            if (split_cells(line, '\n', cells) && !cells.empty()) {
                labels.push_back(cell_text(cells.front()));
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

wlcss::IntegerSeries read_integer_series(const std::filesystem::path& path,
                                         const SeriesOptions& options) {
    const std::string extension = extension_of(path);
    if (extension == ".npy" || extension == ".ts") {
        const DatasetOptions unlabelled{.series = options, .label = LabelColumn::none};
        return whole_numbers(path.string(), read_dataset(path, unlabelled).series);
    }
    return parse_integer_series(input_name(path), lines_of(path), options);
}

std::vector<wlcss::Parameters> read_parameters(const std::filesystem::path& path) {
    if (extension_of(path) != ".npy") {
        return parse_parameters(input_name(path), lines_of(path));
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

wlcss::DistanceTable read_distance_table(const std::filesystem::path& path) {
    const wlcss::IntegerSeries rows = read_integer_series(path);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (rows.length(row) != rows.size()) {
            throw FileError(input_name(path), concat("a distance table is square, but this has ",
                                                     rows.size(), " rows and row ", row + 1,
                                                     " has ", rows.length(row), " values"));
        }
    }
    return {rows.size(), {rows.values().begin(), rows.values().end()}};
}

wlcss::Dataset read_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
    DatasetOptions inner = options;
    if (!options.label_file.empty()) {
        inner.label = options.label.value_or(LabelColumn::none);
    }
    const std::string extension = extension_of(path);
    const std::string name = input_name(path);
    wlcss::Dataset dataset = extension == ".npy"  ? read_array_dataset(path, inner)
                             : extension == ".ts" ? parse_ts_dataset(name, lines_of(path))
                                                  : parse_csv_dataset(name, lines_of(path), inner);
    const std::size_t channels = dataset.series.channels();
    if (channels != options.series.channels.value_or(channels)) {
        throw FileError(name, concat("has samples of ", channels, " channels; expected ",
                                     options.series.channels.value_or(channels)));
    }
    if (!options.label_file.empty()) {
        dataset.labels = read_labels(options.label_file, dataset.series.size());
    }
    for (std::string& label : dataset.labels) {
        label = as_known(label, options.known_labels);
    }
    return dataset;
}

} // namespace powertrain::io
