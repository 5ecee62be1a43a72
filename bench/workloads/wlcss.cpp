#include "workloads/workload.hpp"

namespace powertrain::bench {

std::vector<Workload> wlcss_workloads() {
    return {};
}

} // namespace powertrain::bench
