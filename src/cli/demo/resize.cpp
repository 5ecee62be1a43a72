#include "cli/demo/demos.hpp"

namespace powertrain::cli {

void demo_resize(const Demo& /*demo*/) {}

} // namespace powertrain::cli
