#include "workloads/workload.hpp"

namespace powertrain::bench {

std::vector<Workload> raster_workloads() {
    return {};
}

} // namespace powertrain::bench
