#pragma once

#include "cli/command.hpp"

// A command makes its own Context, after it has checked what it can without one.
namespace powertrain::cli {

void add_resize_commands(Command root);
void add_raster_commands(Command root);
void add_sinogram_commands(Command root);
void add_wlcss_commands(Command root);
void add_isochrone_commands(Command root);
void add_device_commands(Command root);
void add_demo_command(Command root);

} // namespace powertrain::cli
