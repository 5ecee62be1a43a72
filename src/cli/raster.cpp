#include "cli/commands.hpp"

namespace powertrain::cli {

void add_raster_commands(Command /*root*/) {}

} // namespace powertrain::cli
