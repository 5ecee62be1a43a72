#pragma once

#include <powertrain/io/wlcss.hpp>

#include "cli/command.hpp"

// Options that several gesture commands share, or that take some parsing.
namespace powertrain::cli {

void add_separator_option(Command command, std::optional<char>& separator);
/// After the option that sets `series.encoding`.
void add_table_option(Command command, wlcss::DistanceTable& table,
                      const io::SeriesOptions& series);
void add_truth_options(Command command, std::filesystem::path& truth,
                       std::optional<io::TruthUnit>& unit, const std::string& help);

/// For DatasetOptions and SpotGesturesOptions.
template <class Options> void add_recording_options(Command command, Options& options) {
    command.value("--columns", "A,B,..", options.columns,
                  "The columns that are the channels, by name or by number from 1");
    command.value("--null", "A,B,..", options.null_labels,
                  "Labels that mean no gesture, as null, none and NaN do");
    command.value("--rate", "HZ", options.rate,
                  "Resample by the file's clock to so many samples a second");
}

void add_dataset_options(Command command, io::DatasetOptions& options);

/// `N`, or three axes `R,P,E` of which each is a count, `FIRST:LAST` or `FIRST:LAST:STEP`.
std::vector<wlcss::Parameters> parse_grid(const std::string& text);

} // namespace powertrain::cli
