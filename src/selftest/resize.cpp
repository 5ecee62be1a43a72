#include "selftest/checks.hpp"

namespace powertrain::selftest {

std::vector<Check> resize_checks() {
    return {};
}

} // namespace powertrain::selftest
