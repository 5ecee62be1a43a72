#include "jobs/whole_job.hpp"

namespace powertrain::bench {

std::vector<Workload> scan_jobs() {
    return {};
}

} // namespace powertrain::bench
