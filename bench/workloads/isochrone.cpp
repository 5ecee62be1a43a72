#include "workloads/workload.hpp"

namespace powertrain::bench {

std::vector<Workload> isochrone_workloads() {
    return {};
}

} // namespace powertrain::bench
