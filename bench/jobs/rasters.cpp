#include <memory>

#include <powertrain/io/npy.hpp>

#include "jobs/whole_job.hpp"
#include "reference/compare.hpp"
#include "reference/downsample.hpp"

namespace powertrain::bench {
namespace {

Job start_job(const Setting& setting) {
    const auto folder = std::make_shared<JobFolder>();
    const HostArray image = reference::random_array(DType::u8, {16, 16}, 1);
    io::write_npy(*folder / "in.npy", image);
    const std::vector<std::string> command{"downsample", *folder / "in.npy", *folder / "out.npy"};
    return {{.description = "downsample of a 16x16 .npy, with the program's start",
             .run = [=] { run_powertrain(setting, command); },
             .reset = [=] { std::filesystem::remove(*folder / "out.npy"); },
             .verify =
                 [=] {
                     reference::require_match("the file", io::read_npy(*folder / "out.npy"),
                                              reference::downsample(image));
                 }}};
}

} // namespace

std::vector<Workload> raster_jobs() {
    return {{.name = "job-start", .make = start_job, .clock = Clock::whole_job}};
}

} // namespace powertrain::bench
