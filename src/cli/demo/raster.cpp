#include "cli/demo/demos.hpp"

namespace powertrain::cli {

void demo_raster(const Demo& /*demo*/) {}

} // namespace powertrain::cli
