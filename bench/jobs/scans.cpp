#include <algorithm>
#include <cmath>
#include <memory>

#include <powertrain/io/scan.hpp>

#include "jobs/hdf5/scan_writer.hpp"
#include "jobs/whole_job.hpp"
#include "reference/compare.hpp"
#include "reference/sinogram.hpp"
#include "support/features.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

constexpr double open_beam = 30000;

/// A rod with inclusions, under noise of about the size of the photons'.
MadeScan noisy_scan(const Shape& shape, double axis) {
    const auto columns = static_cast<double>(shape[2]);
    const std::vector<double> angles = reference::even_angles(shape[0], 180);
    const HostArray sinogram = reference::project_discs(
        reference::disc_phantom(0.45 * columns, 1.5 / columns), angles, shape[2], axis);
    const auto projection = [=](std::size_t angle) {
        HostArray frame = reference::random_array(DType::u16, {shape[1], shape[2]}, angle, 0, 255);
        std::vector<std::uint16_t> shadow;
        for (const float attenuation : sinogram.select(0, angle).values<float>()) {
            shadow.push_back(static_cast<std::uint16_t>(open_beam * std::exp(-attenuation)));
        }
        for (std::size_t row = 0; row < shape[1]; ++row) {
            const auto counts = frame.select(0, row).values<std::uint16_t>();
            std::transform(counts.begin(), counts.end(), shadow.begin(), counts.begin(),
                           std::plus());
        }
        return frame;
    };
    const Shape frames{10, shape[1], shape[2]};
    return {shape, projection,
            reference::random_array(DType::u16, frames, 1, open_beam, open_beam + 255),
            reference::random_array(DType::u16, frames, 2, 120, 135), angles};
}

/// `sino reconstruct` with no flags, so the search for the axis and the repairs are timed too.
class ScanJob {
public:
    explicit ScanJob(const Setting& setting)
        : setting_(setting), shape_(setting.quick ? Shape{376, 32, 512} : Shape{1500, 512, 2048}),
          axis_(static_cast<double>(shape_[2]) / 2 + 2.25), scan_(noisy_scan(shape_, axis_)) {}

    [[nodiscard]] std::string description(bool gzip, const std::string& output) const {
        return concat(shape_[0], " x ", shape_[1], " x ", shape_[2], " u16 in HDF5",
                      gzip ? ", gzipped," : "", " to ", output);
    }

    void write_input(bool gzip) const {
        if constexpr (features::hdf5) {
            write_dxchange(input(gzip), scan_, gzip);
        } else {
            features::throw_missing("hdf5", input(gzip));
        }
    }

    void run(bool gzip, const std::string& output) {
        printed_ = run_powertrain(setting_, {"sino", "reconstruct", input(gzip), folder_ / output});
    }

    void remove(const std::string& output) const { std::filesystem::remove_all(folder_ / output); }

    /// One thread copies the output.
    double time_copy(const std::string& output) {
        if (!std::filesystem::exists(folder_ / output)) {
            run(false, output);
        }
        const double time =
            host_milliseconds([&] { std::filesystem::copy(folder_ / output, folder_ / "copy"); });
        remove("copy");
        return time;
    }

    /// The axis, and the middle row of the first and the last slice.
    void verify(bool gzip, const std::string& output) const {
        const std::size_t start = printed_.find("axis: ") + 6;
        const double found =
            parse_double(printed_.substr(start, printed_.find(' ', start) - start)).value_or(0);
        require(std::abs(found - axis_) <= 0.5, "the axis is ", axis_, ", but the job said ",
                printed_);
        const std::vector<std::size_t> rows{shape_[2] / 2};
        for (const std::size_t slice : {std::size_t{0}, shape_[1] - 1}) {
            const io::IndexRange one{slice, slice + 1};
            const HostArray attenuation = reference::sino_correct(
                io::read_scan(input(gzip), one).radios, scan_.flats.slice(1, slice, slice + 1),
                scan_.darks.slice(1, slice, slice + 1));
            const HostArray wanted = reference::sino_back_project(
                reference::sino_filter(attenuation.reshape({1, shape_[0], shape_[2]}),
                                       sino::Filter::ramp),
                {found, scan_.angles, shape_[2]}, rows);
            const HostArray got = io::read_scan(folder_ / output, one, {.sinograms = true}).radios;
            reference::require_match(concat("slice ", slice), got.slice(0, rows[0], rows[0] + 1),
                                     wanted, {.absolute = 1e-6, .share = 0.99});
        }
    }

private:
    [[nodiscard]] std::string input(bool gzip) const {
        return folder_ / (gzip ? "gzip.h5" : "plain.h5");
    }

    Setting setting_;
    Shape shape_;
    double axis_;
    MadeScan scan_;
    JobFolder folder_;
    std::string printed_;
};

Job reconstruction_job(const Setting& setting, bool gzip, const std::string& output) {
    const auto job = std::make_shared<ScanJob>(setting);
    job->write_input(gzip);
    const auto plain = [=] {
        job->write_input(false);
        return [=] {
            job->remove(output);
            return host_milliseconds([&] { job->run(false, output); });
        };
    };
    const auto copy = [=] { return [=] { return job->time_copy(output); }; };
    return {{
                .description = job->description(gzip, output == "slices" ? "TIFFs" : "one .npy"),
                .run = [=] { job->run(gzip, output); },
                .reset = [=] { job->remove(output); },
                .verify = [=] { job->verify(gzip, output); },
            },
            {gzip ? Baseline{"plain", plain} : Baseline{"copy", copy}}};
}

Workload reconstruction_workload(const char* name, bool gzip, const char* output, double ratio) {
    return {
        .name = name,
        .make = [=](const Setting& setting) { return reconstruction_job(setting, gzip, output); },
        .gpu_target = {Target::Unit::times_baseline, ratio, gzip ? "plain" : "copy"},
        .clock = Clock::whole_job};
}

} // namespace

std::vector<Workload> scan_jobs() {
    return {reconstruction_workload("job-reconstruct", false, "slices.npy", 1.4),
            reconstruction_workload("job-reconstruct-tiffs", false, "slices", 2),
            reconstruction_workload("job-reconstruct-gzip", true, "slices.npy", 0.67)};
}

} // namespace powertrain::bench
