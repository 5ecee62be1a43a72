#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <powertrain/context.hpp>

// `powertrain demo`: each family on input that it generates, in a second or two on a CPU.
namespace powertrain::cli {

struct Demo {
    Context context;
    /// Where the inputs and results go, as pictures where possible.
    std::filesystem::path folder;

    /// Runs `work` once to build its kernels and once more for the time, then prints a line.
    void time(const std::string& what, const std::function<void()>& work) const;
    /// The path for a result in `folder`, which it prints with `what`.
    [[nodiscard]] std::filesystem::path result(const std::string& file,
                                               const std::string& what) const;
};

void demo_resize(const Demo& demo);
void demo_raster(const Demo& demo);
void demo_sinogram(const Demo& demo);
void demo_wlcss(const Demo& demo);
void demo_isochrone(const Demo& demo);

} // namespace powertrain::cli
