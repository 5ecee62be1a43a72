#include "selftest/checks.hpp"

namespace powertrain::selftest {

std::vector<Check> sinogram_checks() {
    return {};
}

} // namespace powertrain::selftest
