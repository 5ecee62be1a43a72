#include "cli/wlcss/options.hpp"

#include <algorithm>
#include <array>

#include <powertrain/wlcss/train.hpp>

#include "cli/text_options.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

/// A count starts from `least`.
std::vector<std::int32_t> parse_axis(std::string_view text, int least) {
    const std::vector<std::string_view> parts = split(text, ':');
    require(parts.size() <= 3, "expected FIRST:LAST:STEP, got ", text);
    std::array<int, 3> numbers{0, 0, 1};
    for (std::size_t index = 0; index < parts.size(); ++index) {
        parse_into(std::string(parts[index]), numbers[index]);
    }
    const std::int64_t first = parts.size() == 1 ? least : numbers[0];
    const std::int64_t last = parts.size() == 1 ? first + numbers[0] - 1 : numbers[1];
    const std::int64_t step = numbers[2];
    require(first >= least && first <= last && step >= 1, "the axis ", text,
            " is empty or begins below ", least);
    require(static_cast<std::size_t>((last - first) / step) < wlcss::max_grid, "the axis ", text,
            " has more than ", wlcss::max_grid, " values");
    std::vector<std::int32_t> values;
    for (std::int64_t value = first; value <= last; value += step) {
        values.push_back(static_cast<std::int32_t>(value));
    }
    return values;
}

} // namespace

void add_separator_option(Command command, std::optional<char>& separator) {
    const auto parse = [&separator](const std::string& text) {
        require(text.size() == 1 || text == "tab" || text == "\\t",
                "expected one character or tab");
        separator = text.size() == 1 ? text[0] : '\t';
    };
    command.parsed("--separator", "CHAR", parse, "Between CSV cells, if the file does not show it");
}

void add_table_option(Command command, wlcss::DistanceTable& table,
                      const io::SeriesOptions& series) {
    command.parsed(
        "--table", "FILE",
        [&table, &series](const std::string& path) {
            table = io::read_distance_table(path, {.encoding = series.encoding});
        },
        "Samples are symbols from 0, with this square table of distances");
}

void add_truth_options(Command command, std::filesystem::path& truth,
                       std::optional<io::TruthUnit>& unit, const std::string& help) {
    command.path("--truth", truth, help);
    command.choice<std::optional<io::TruthUnit>>(
        "--truth-unit", unit,
        {{"auto", std::nullopt},
         {"samples", io::TruthUnit::samples},
         {"time", io::TruthUnit::time}},
        "What its starts and ends are; auto takes fractions for times");
}

void add_dataset_options(Command command, io::DatasetOptions& options) {
    using io::LabelColumn;
    command.choice<std::optional<LabelColumn>>("--label", options.label,
                                               {{"auto", std::nullopt},
                                                {"first", LabelColumn::first},
                                                {"last", LabelColumn::last},
                                                {"none", LabelColumn::none}},
                                               "The column of labels, if no header names it");
    command.path("--labels", options.label_file, "Labels in a file of their own, one a line");
    command.choice<std::optional<io::Rows>>(
        "--rows", options.rows,
        {{"auto", std::nullopt}, {"series", io::Rows::series}, {"samples", io::Rows::samples}},
        "What a line of a CSV file is");
    add_recording_options(command, options);
    add_separator_option(command, options.series.separator);
    add_encoding_option(command, options.series.encoding);
}

std::vector<wlcss::Parameters> parse_grid(const std::string& text) {
    std::string list = text;
    std::replace(list.begin(), list.end(), 'x', ',');
    std::vector<std::string_view> axes = split(list, ',');
    if (axes.size() == 1) {
        axes.resize(3, list);
    }
    require(axes.size() == 3, "expected N, or three axes such as 1:32,1:4,0:30:2");
    return wlcss::make_grid(parse_axis(axes[0], 1), parse_axis(axes[1], 0), parse_axis(axes[2], 0));
}

} // namespace powertrain::cli
