#include "cli/demo/demos.hpp"

namespace powertrain::cli {

void demo_sinogram(const Demo& /*demo*/) {}

} // namespace powertrain::cli
