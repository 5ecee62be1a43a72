#pragma once

#include <powertrain/io/access.hpp>

#include "cli/command.hpp"

namespace powertrain::cli {

/// All but `--layer`, which the commands on tiles have already.
void add_travel_options(Command command, io::TravelOptions& options);

/// `access`, `polygons` and `times`.
void add_access_commands(Command family);

} // namespace powertrain::cli
