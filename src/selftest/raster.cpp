#include "selftest/checks.hpp"

namespace powertrain::selftest {

std::vector<Check> raster_checks() {
    return {};
}

} // namespace powertrain::selftest
