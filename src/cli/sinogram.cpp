#include "cli/commands.hpp"

namespace powertrain::cli {

void add_sinogram_commands(Command /*root*/) {}

} // namespace powertrain::cli
