#include "selftest/checks.hpp"

namespace powertrain::selftest {

std::vector<Check> wlcss_checks() {
    return {};
}

} // namespace powertrain::selftest
