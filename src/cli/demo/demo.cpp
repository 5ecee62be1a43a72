#include <cstdio>

#include "cli/commands.hpp"
#include <powertrain/version.hpp>

#include "cli/demo/demos.hpp"
#include "support/file_errors.hpp"
#include "support/stopwatch.hpp"

namespace powertrain::cli {
namespace {

void run_demos(const std::filesystem::path& folder) {
    const Demo demo{Context(), folder};
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) {
        throw_system_error(folder, "make the folder", error.value());
    }
    const Device& device = demo.context.device();
    std::printf("Device: %s (%s)\n", device.name.c_str(), device.platform.c_str());
    std::puts("\nImaging");
    demo_resize(demo);
    demo_raster(demo);
    std::puts("\nTomography");
    demo_sinogram(demo);
    std::puts("\nGestures");
    demo_wlcss(demo);
    std::puts("\nIsochrones");
    demo_isochrone(demo);
}

} // namespace

void Demo::time(const std::string& what, const std::function<void()>& work) const {
    work();
    context.finish();
    const Stopwatch stopwatch;
    work();
    context.finish();
    std::printf("  %9.2f ms  %s\n", stopwatch.milliseconds(), what.c_str());
    std::fflush(stdout);
}

std::filesystem::path Demo::result(const std::string& file, const std::string& what) const {
    std::filesystem::path path = folder / file;
    if (file.ends_with(".png") && !has_feature("png")) {
        path.replace_extension(".bmp");
    }
    std::printf("  %12s  %s: %s\n", "see", path.string().c_str(), what.c_str());
    return path;
}

void add_demo_command(Command root) {
    const auto folder = std::make_shared<std::filesystem::path>();
    Command demo = root.subcommand("demo", "Run all four families on generated input");
    demo.output("FOLDER", *folder, "Where the results go");
    demo.on_run([folder] { run_demos(*folder); });
}

} // namespace powertrain::cli
