#include "cli/commands.hpp"

namespace powertrain::cli {

void add_resize_commands(Command /*root*/) {}

} // namespace powertrain::cli
