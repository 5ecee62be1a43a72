#include "selftest/checks.hpp"

namespace powertrain::selftest {

std::vector<Check> all_checks() {
    std::vector<Check> all;
    for (const auto family : {runtime_checks, resize_checks, raster_checks, sinogram_checks,
                              wlcss_checks, isochrone_checks}) {
        const std::vector<Check> checks = family();
        all.insert(all.end(), checks.begin(), checks.end());
    }
    return all;
}

} // namespace powertrain::selftest
