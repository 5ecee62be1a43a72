#include "workloads/workload.hpp"

namespace powertrain::bench {

std::vector<Workload> resize_workloads() {
    return {};
}

} // namespace powertrain::bench
