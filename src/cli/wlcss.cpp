#include "cli/commands.hpp"

namespace powertrain::cli {

void add_wlcss_commands(Command /*root*/) {}

} // namespace powertrain::cli
