#include <cmath>
#include <memory>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/raster_file.hpp>

#include "jobs/whole_job.hpp"
#include "reference/compare.hpp"
#include "reference/downsample.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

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

/// Hills under a sensor's noise, which deflate to about two thirds, as a satellite's bands do.
HostArray landscape(std::size_t side) {
    HostArray scene = reference::random_array(DType::u8, {side, side}, 1);
    std::vector<float> wave(2 * side);
    for (std::size_t index = 0; index < wave.size(); ++index) {
        wave[index] = std::sin(static_cast<float>(index) / 170);
    }
    parallel_for(side, [&](std::size_t y) {
        const std::span<std::uint8_t> row = scene.select(0, y).values<std::uint8_t>();
        for (std::size_t x = 0; x < side; ++x) {
            row[x] = static_cast<std::uint8_t>(120 + 100 * wave[x + y] * wave[y] +
                                               static_cast<float>(row[x] % 16));
        }
    });
    return scene;
}

/// Every 64th row of `half` must hold the means of the ground that it covers in the square `image`.
void require_area_means(const HostArray& image, const HostArray& half) {
    const std::size_t side = image.extent(0);
    const double step = static_cast<double>(side) / static_cast<double>(half.extent(0));
    const auto mean_along = [&](std::size_t index, const auto& value_at) {
        const double begin = step * static_cast<double>(index);
        double sum = 0;
        for (auto at = static_cast<std::size_t>(begin); at < std::min(side, 2 * index + 3); ++at) {
            const auto edge = static_cast<double>(at);
            sum += std::max(0.0, std::min(edge + 1, begin + step) - std::max(edge, begin)) *
                   value_at(at);
        }
        return sum / step;
    };
    const std::span<const std::uint8_t> samples = image.values<std::uint8_t>();
    for (std::size_t y = 0; y < half.extent(0); y += 64) {
        std::vector<double> want;
        for (std::size_t x = 0; x < half.extent(1); ++x) {
            want.push_back(mean_along(y, [&](std::size_t row) {
                return mean_along(x,
                                  [&](std::size_t column) { return samples[row * side + column]; });
            }));
        }
        reference::require_match(concat("row ", y),
                                 HostArray::copy_of(half.select(0, y), DType::f64),
                                 {want, {want.size()}}, {.absolute = 0.501});
    }
}

/// An uncompressed GeoTIFF, and a result that both we and GDAL's tool write under one name.
struct SceneJob {
    SceneJob(const Setting& setting, std::size_t extra, const std::string& result_name)
        : side((setting.quick ? 8000 : 20'000) + extra), result(*folder / result_name) {
        io::write_raster(input, landscape(side),
                         {.crs = "EPSG:32635", .geotransform = {{5e5, 10, 0, 6e6, 0, -10}}},
                         {.compression = io::Compression::none});
    }

    /// `opened` is the raster whose levels must be those that the tool gives it.
    [[nodiscard]] Job against(const Setting& setting, const std::string& what,
                              const std::vector<std::string>& ours,
                              const std::vector<std::string>& tool,
                              const std::string& opened) const {
        const auto reset = [*this] { std::filesystem::remove(result); };
        const auto verify = [=, odd = side % 2 == 1] {
            std::vector<HostArray> got;
            for (std::size_t level = 0, levels = 1; level < levels; ++level) {
                const io::Raster raster = io::read_raster(opened, {level});
                got.push_back(raster.pixels);
                levels = raster.levels;
            }
            reset();
            run_tool(tool);
            for (std::size_t level = 0; level < got.size(); ++level) {
                const io::Raster want = io::read_raster(opened, {level});
                if (level > 0 && odd) {
                    // GDAL 3.6 drops a source row where two of its chunks meet on a stretched grid.
                    require_area_means(got[level - 1], got[level]);
                } else {
                    // On a stretched grid, rounding errors decide a near tie.
                    reference::require_match(concat("level ", level), got[level], want.pixels,
                                             {.absolute = level > 0 ? 1.0 : 0.0});
                }
                if (want.levels != got.size()) {
                    throw Error(concat(got.size(), " levels, where GDAL has ", want.levels));
                }
            }
        };
        const auto time_tool = [=] {
            reset();
            return host_milliseconds([&] { run_tool(tool); });
        };
        return {{.description = concat(side, 'x', side, " u8 in an uncompressed TIFF to ", what),
                 .run = [=] { run_powertrain(setting, ours); },
                 .reset = reset,
                 .verify = verify},
                {{tool.front(), [=] { return std::function(time_tool); }}}};
    }

    std::shared_ptr<JobFolder> folder = std::make_shared<JobFolder>();
    std::string input = *folder / "in.tif";
    std::size_t side;
    std::string result;
};

Job overviews_job(const Setting& setting, std::size_t extra) {
    const SceneJob scene(setting, extra, "in.tif.ovr");
    std::vector<std::string> tool{"gdaladdo",         "-ro",      "-r",       "average", "--config",
                                  "GDAL_NUM_THREADS", "ALL_CPUS", scene.input};
    for (std::size_t level = 1; level < pyramid_shapes({scene.side, scene.side}).size(); ++level) {
        tool.push_back(concat(1U << level));
    }
    return scene.against(setting, ".ovr", {"pyramid", scene.input, scene.result}, tool,
                         scene.input);
}

Job cog_job(const Setting& setting) {
    const SceneJob scene(setting, 0, "cog.tif");
    return scene.against(setting, "a deflated COG",
                         {"pyramid", scene.input, scene.result, "--cog", "--compression=deflate"},
                         {"gdal_translate", "-of", "COG", "-co", "COMPRESS=DEFLATE", "-co",
                          "RESAMPLING=AVERAGE", "-co", "NUM_THREADS=ALL_CPUS", scene.input,
                          scene.result},
                         scene.result);
}

} // namespace

std::vector<Workload> raster_jobs() {
    std::vector<Workload> jobs{{.name = "job-start", .make = start_job, .clock = Clock::whole_job}};
    const auto add = [&](const char* name, const std::function<Job(const Setting&)>& make,
                         double ratio, const char* tool) {
        jobs.push_back({.name = name,
                        .make = make,
                        .cpu_target = {Target::Unit::times_baseline, ratio, tool},
                        .clock = Clock::whole_job});
    };
    if constexpr (features::gdal) {
        add(
            "job-overviews", [](const Setting& setting) { return overviews_job(setting, 0); }, 2,
            "gdaladdo");
        add(
            "job-overviews-odd", [](const Setting& setting) { return overviews_job(setting, 1); },
            2, "gdaladdo");
        add("job-cog", cog_job, 1.1, "gdal_translate");
    }
    return jobs;
}

} // namespace powertrain::bench
