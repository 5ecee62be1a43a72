#include "cli/demo/demos.hpp"

namespace powertrain::cli {

void demo_wlcss(const Demo& /*demo*/) {}

} // namespace powertrain::cli
