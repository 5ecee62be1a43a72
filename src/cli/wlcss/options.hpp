#pragma once

#include <powertrain/io/series.hpp>

#include "cli/command.hpp"

// Options that several gesture commands share, or that take some parsing.
namespace powertrain::cli {

void add_separator_option(Command command, std::optional<char>& separator);
void add_table_option(Command command, wlcss::DistanceTable& table);
void add_dataset_options(Command command, io::DatasetOptions& options);

/// `N`, or three axes `R,P,E` of which each is a count, `FIRST:LAST` or `FIRST:LAST:STEP`.
std::vector<wlcss::Parameters> parse_grid(const std::string& text);

} // namespace powertrain::cli
