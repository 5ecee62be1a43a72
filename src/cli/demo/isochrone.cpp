#include "cli/demo/demos.hpp"

namespace powertrain::cli {

void demo_isochrone(const Demo& /*demo*/) {}

} // namespace powertrain::cli
