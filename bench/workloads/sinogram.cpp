#include "workloads/workload.hpp"

namespace powertrain::bench {

std::vector<Workload> sinogram_workloads() {
    return {};
}

} // namespace powertrain::bench
