#include "selftest/checks.hpp"

namespace powertrain::selftest {

std::vector<Check> isochrone_checks() {
    return {};
}

} // namespace powertrain::selftest
