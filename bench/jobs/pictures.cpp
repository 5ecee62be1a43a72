#include <cstdint>
#include <memory>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/version.hpp>

#include "jobs/whole_job.hpp"
#include "reference/resize.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

constexpr std::size_t distinct_photos = 8;

constexpr std::string_view resnet_configuration =
    R"({"feature_extractor_type": "ConvNextFeatureExtractor", "size": 224, "crop_pct": 0.875,
        "resample": 3, "image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]})";

/// A process for each core, as a data loader has, each writing its rows of the one file.
constexpr std::string_view pillow_script = R"(
import multiprocessing, os, pathlib, sys
import numpy as np
from PIL import Image

paths = sorted(pathlib.Path(sys.argv[1]).iterdir())
out = np.lib.format.open_memmap(sys.argv[2], "w+", np.float32, (len(paths), 3, 224, 224))
mean, std = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]

def prepare(index):
    photo = Image.open(paths[index])
    photo = photo if photo.mode == "RGB" else photo.convert("RGB")
    width, height = (256 * side // min(photo.size) for side in photo.size)
    left, top = (width - 224) // 2, (height - 224) // 2
    window = photo.resize((width, height), Image.BICUBIC).crop((left, top, left + 224, top + 224))
    out[index] = (np.asarray(window).transpose(2, 0, 1) * np.float32(1 / 255) - mean) / std

with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    pool.map(prepare, range(len(paths)), 8)
)";

/// Shading, edges and a little grain, which JPEG packs about as it does a photograph.
HostArray photo_like(std::size_t seed) {
    HostArray photo = reference::random_array(DType::u8, {1080, 1440, 3}, seed);
    const std::uint8_t* const start = photo.values<std::uint8_t>().data();
    for (std::uint8_t& sample : photo.values<std::uint8_t>()) {
        const auto index = static_cast<std::size_t>(&sample - start);
        const std::size_t x = index / 3 % 1440;
        const std::size_t y = index / 3 / 1440;
        const std::size_t shade = (x * (index % 3 + seed) + y * 3) / 16 % 128;
        const std::size_t patch = (x + y / 3) / 53 * (y / 37 + seed) % 5 * 24;
        sample = static_cast<std::uint8_t>(shade + patch + sample % 8);
    }
    return photo;
}

void verify_photos(const JobFolder& folder, const reference::Tolerance& tolerance) {
    const ResizeOptions resnet{.size = {224, 224},
                               .shortest = 256,
                               .interpolation = Interpolation::cubic,
                               .rounding = ResizeRounding::pillow,
                               .scale = 1.0 / 255,
                               .mean = {0.485F, 0.456F, 0.406F},
                               .std = {0.229F, 0.224F, 0.225F},
                               .layout = Layout::chw};
    const HostArray tensor = io::read_npy(folder / "out.npy");
    parallel_for(distinct_photos, [&](std::size_t photo) {
        const HostArray want =
            reference::resize(io::read_picture(folder / concat(photo, ".jpg")), resnet);
        for (std::size_t row = photo; row < tensor.extent(0); row += distinct_photos) {
            reference::require_match(concat("picture ", row), tensor.select(0, row), want,
                                     tolerance);
        }
    });
}

Job photos_job(const Setting& setting) {
    const std::size_t count = setting.quick ? 400 : 2000;
    const auto folder = std::make_shared<JobFolder>();
    parallel_for(distinct_photos, [&](std::size_t photo) {
        io::write_picture(*folder / concat(photo, ".jpg"), photo_like(photo + 1));
    });
    std::filesystem::create_directory(*folder / "photos");
    for (std::size_t index = 0; index < count; ++index) {
        std::filesystem::copy_file(*folder / concat(index % distinct_photos, ".jpg"),
                                   *folder / concat("photos/", 10000 + index, ".jpg"));
    }
    write_file(*folder / "preprocessor_config.json", resnet_configuration);
    const auto clear = [folder] { std::filesystem::remove(*folder / "out.npy"); };
    const auto pillow = [=]() -> std::function<double()> {
        const auto run = [=] {
            run_tool({"python3", "-c", std::string(pillow_script), *folder / "photos",
                      *folder / "out.npy"});
        };
        run();
        verify_photos(*folder, {.absolute = 1e-5});
        return [=] {
            clear();
            return host_milliseconds(run);
        };
    };
    const std::vector<std::string> command{"resize", *folder / "photos", *folder / "out.npy",
                                           "--model", *folder / "preprocessor_config.json"};
    return {{.description = concat(count, " JPEGs of 1440x1080, ",
                                   format_bytes(std::filesystem::file_size(*folder / "0.jpg")),
                                   " each, to ResNet-50's tensor"),
             .run = [=] { run_powertrain(setting, command); },
             .reset = clear,
             .verify = [=] { verify_photos(*folder, {}); }},
            {{"pillow", pillow}}};
}

} // namespace

std::vector<Workload> picture_jobs() {
    if (!has_feature("jpeg")) {
        return {};
    }
    return {{.name = "job-photos",
             .make = photos_job,
             .cpu_target = {Target::Unit::times_baseline, 1.3, "pillow"},
             .clock = Clock::whole_job}};
}

} // namespace powertrain::bench
