#pragma once

#include <functional>
#include <string>
#include <vector>

#include <powertrain/context.hpp>

// Small cases that between them run every kernel against its scalar reference. They are what
// `powertrain selftest` runs, and so what Oclgrind and the offline compilers see.
namespace powertrain::selftest {

struct Check {
    std::string name;
    /// Throws on a wrong result.
    std::function<void(const Context&)> run;
};

std::vector<Check> runtime_checks();
std::vector<Check> resize_checks();
std::vector<Check> raster_checks();
std::vector<Check> sinogram_checks();
std::vector<Check> wlcss_checks();
std::vector<Check> isochrone_checks();

std::vector<Check> all_checks();

} // namespace powertrain::selftest
