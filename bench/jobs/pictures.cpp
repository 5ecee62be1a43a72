#include "jobs/whole_job.hpp"

namespace powertrain::bench {

std::vector<Workload> picture_jobs() {
    return {};
}

} // namespace powertrain::bench
