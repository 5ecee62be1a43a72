#include "cli/commands.hpp"

namespace powertrain::cli {

void add_isochrone_commands(Command /*root*/) {}

} // namespace powertrain::cli
