#include <algorithm>
#include <cmath>

#include "reference/cases/sinogram.hpp"
#include "reference/sinogram.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

/// Angles all round the circle in uneven steps, so that rays run in every direction.
std::vector<double> scattered_angles(std::size_t count) {
    std::vector<double> angles(count);
    for (std::size_t index = 0; index < count; ++index) {
        angles[index] = 137.50776 * static_cast<double>(index);
    }
    return angles;
}

/// Of a timed reconstruction. `shrunk` narrows it on a CPU.
struct TimedScan {
    TimedScan(const Setting& setting, StackSize wanted, std::size_t shrunk) : size(wanted) {
        size.columns /= setting.quick ? shrunk : 1;
        const std::size_t side = size.columns;
        size.slices =
            setting.fit(setting.quick ? std::min<std::size_t>(size.slices, 8) : size.slices,
                        4 * side * (side + 2 * size.angles), 4 * side * side);
        geometry = {static_cast<double>(side) / 2 + 2.3, even_angles(size.angles, 180), side};
    }

    StackSize size;
    SliceGeometry geometry{};
};

Trial filter_trial(const Setting& setting, const StackSize& size) {
    return stack_trial(
        setting,
        {.what = "filtered",
         .input = {noise_stack(size.shape())},
         .in_place = true,
         .run = [](auto& context, auto& in, auto& out) { sino::filter_into(context, in, out); },
         .reference = [](const HostView& in) { return sino_filter(in, sino::Filter::ramp); }});
}

StackStep slices_step(const StackSize& size, const SliceGeometry& geometry) {
    return {.what = concat("to slices of ", geometry.size, 'x', geometry.size),
            .input = {noise_stack(size.shape()), {}, geometry.axis},
            .out_shape = Shape{size.slices, geometry.size, geometry.size}};
}

Trial counting_updates(Trial trial, const StackSize& size, const SliceGeometry& geometry) {
    trial.updates = static_cast<double>(size.slices * size.angles * geometry.size * geometry.size);
    return trial;
}

Trial fbp_trial(const Setting& setting, const StackSize& size, const SliceGeometry& geometry) {
    StackStep step = slices_step(size, geometry);
    step.run = [options = sino::FbpOptions{geometry.axis, geometry.angles, geometry.size}](
                   auto& context, auto& in, auto& out) {
        sino::fbp_into(context, in, out, options);
    };
    step.reference = [=](const HostView& in) {
        return sino_back_project(sino_filter(in, sino::Filter::ramp), geometry);
    };
    // A ray that grazes the detector's edge counts in one precision and not the other.
    step.tolerance = {.absolute = 1e-5, .share = 0.99};
    if (const std::size_t side = geometry.size; side > 100) {
        step.check = [=, tolerance = step.tolerance](const HostView& in, const HostView& got) {
            const std::vector<std::size_t> rows{0, side / 3, side / 2, side - 1};
            const HostArray wanted =
                sino_back_project(sino_filter(in, sino::Filter::ramp), geometry, rows);
            for (std::size_t row = 0; row < rows.size(); ++row) {
                require_match(concat("row ", rows[row]), got.select(0, 0).select(0, rows[row]),
                              wanted.select(0, 0).select(0, row), tolerance);
            }
        };
    }
    return counting_updates(stack_trial(setting, step), size, geometry);
}

Trial timed_fbp(const Setting& setting, const StackSize& size) {
    const TimedScan scan(setting, size, 8);
    return fbp_trial(setting, scan.size, scan.geometry);
}

/// The exact sum is slow, so it is taken at pixels that spiral out to the inscribed circle.
void require_fourier_sum(const SliceGeometry& geometry, const HostView& in, const HostView& got) {
    constexpr int count = 96;
    const double middle = static_cast<double>(geometry.size - 1) / 2;
    std::vector<std::size_t> pixels;
    for (int index = 0; index < count; ++index) {
        const double radius = middle * std::sqrt((index + 0.5) / count);
        const auto x =
            static_cast<std::size_t>(std::round(middle + radius * std::cos(2.4 * index)));
        const auto y =
            static_cast<std::size_t>(std::round(middle + radius * std::sin(2.4 * index)));
        pixels.push_back(y * geometry.size + x);
    }
    const std::vector<double> wanted = sino_fourier(in, geometry, sino::Filter::ramp, pixels);
    double error = 0;
    double norm = 0;
    for (std::size_t index = 0; index < pixels.size(); ++index) {
        error += std::pow(got.values<float>()[pixels[index]] - wanted[index], 2);
        norm += std::pow(wanted[index], 2);
    }
    if (const double relative = std::sqrt(error / norm); !(relative <= 1e-3)) {
        throw Error(concat("the slice differs from the exact sum by ", relative, " of its norm"));
    }
}

Trial fourier_trial(const Setting& setting, const StackSize& size, const SliceGeometry& geometry) {
    StackStep step = slices_step(size, geometry);
    step.run = [options = sino::FbpOptions{geometry.axis, geometry.angles, geometry.size}](
                   auto& context, auto& in, auto& out) {
        sino::fourier_into(context, in, out, options);
    };
    step.check = [=](const HostView& in, const HostView& got) {
        require_fourier_sum(geometry, in, got);
    };
    return stack_trial(setting, step);
}

Variant timed_fourier(const std::string& name, const StackSize& size, std::size_t shrunk,
                      const std::string& neighbour = {}) {
    const auto make = [=](const Setting& setting) {
        const TimedScan scan(setting, size, shrunk);
        return fourier_trial(setting, scan.size, scan.geometry);
    };
    return {name, make, false, neighbour};
}

/// As wide as the device suits: a GPU's transforms then come in parts, and any grid in bands.
Trial wide_fourier(const Setting& setting) {
    const bool on_cpu = setting.context.device().kind == DeviceKind::cpu;
    StackSize size{on_cpu ? 1U : 4U, 5, on_cpu ? 1100U : 4090U};
    while (8 * size.slices * size.columns * size.columns >
           setting.context.device().max_allocation) {
        size.columns /= 2;
    }
    return fourier_trial(
        setting, size,
        {0.49 * static_cast<double>(size.columns), scattered_angles(size.angles), size.columns});
}

Trial project_trial(const Setting& setting, const StackSize& size, const SliceGeometry& geometry) {
    // The reference takes a pass over the slice for each angle, so it skips most of very many.
    const std::size_t stride = geometry.size > 100 ? size.angles / 5 + 1 : 1;
    SliceGeometry checked{geometry.axis, {}, geometry.size};
    for (std::size_t angle = 0; angle < size.angles; angle += stride) {
        checked.angles.push_back(geometry.angles[angle]);
    }
    const sino::ProjectOptions options{{}, geometry.angles, geometry.axis, size.columns};
    const auto check = [=](const HostView& in, const HostView& got) {
        const HostArray wanted = sino_project(in, checked, size.columns);
        for (std::size_t row = 0; row < checked.angles.size(); ++row) {
            require_match(
                concat("angle ", row * stride), got.select(1, row * stride), wanted.select(1, row),
                {.absolute = 1e-5 * static_cast<double>(geometry.size), .relative = 1e-4});
        }
    };
    return counting_updates(
        stack_trial(setting,
                    {.what = concat("projected at ", size.angles, " angles"),
                     .input = {noise_stack({size.slices, geometry.size, geometry.size})},
                     .out_shape = size.shape(),
                     .run = [=](auto& context, auto& in,
                                auto& out) { sino::project_into(context, in, out, options); },
                     .check = check}),
        size, geometry);
}

Trial timed_project(const Setting& setting, const StackSize& size) {
    const TimedScan scan(setting, size, 8);
    return project_trial(setting, scan.size, scan.geometry);
}

Trial sirt_trial(const Setting& setting, const StackSize& size, const SliceGeometry& geometry) {
    StackStep step = slices_step(size, geometry);
    step.input.stack = random_array(DType::f32, size.shape(), 1, -0.5, 1);
    sino::IterativeOptions options{geometry.axis, geometry.angles, geometry.size};
    options.iterations = 2;
    options.nonnegative = true;
    step.run = [=](auto& context, auto& in, auto& out) {
        sino::sirt_into(context, in, out, options);
    };
    step.reference = [=](const HostView& in) { return sino_sirt(in, geometry, 2, true); };
    step.tolerance = {.absolute = 1e-5, .relative = 1e-4};
    return stack_trial(setting, step);
}

Trial cgls_trial(const Setting& setting, const StackSize& size, const SliceGeometry& geometry) {
    StackStep step = slices_step(size, geometry);
    sino::IterativeOptions options{geometry.axis, geometry.angles, geometry.size};
    options.iterations = 3;
    step.run = [=](auto& context, auto& in, auto& out) {
        sino::cgls_into(context, in, out, options);
    };
    step.reference = [=](const HostView& in) { return sino_cgls(in, geometry, 3); };
    step.tolerance = {.absolute = 1e-5, .relative = 1e-4};
    return stack_trial(setting, step);
}

using MakeSlices = Trial (*)(const Setting&, const StackSize&, const SliceGeometry&);

Variant small_scan(const std::string& name, MakeSlices make, const StackSize& size,
                   std::size_t side, bool heavy = false) {
    const SliceGeometry geometry{size.axis, scattered_angles(size.angles), side};
    return {name, [=](const Setting& setting) { return make(setting, size, geometry); }, heavy};
}

std::function<Variant(Random&)> random_scan(MakeSlices make) {
    return [=](Random& random) {
        StackSize size{random.between(1, 9), random.between(1, 40), random.between(8, 90)};
        size.axis = random.uniform(0.3, 0.7) * static_cast<double>(size.columns);
        const std::size_t side = random.between(size.columns / 2, size.columns + 9);
        return small_scan(concat(size.shape(), " to ", side), make, size, side);
    };
}

} // namespace

std::vector<Case> reconstruction_cases() {
    return {
        {"sino-filter",
         {small_stack("of full and empty lanes", filter_trial, {9, 3, 50}),
          small_stack("in two parts", filter_trial, {1, 3, 2560}, true),
          small_stack("beyond local memory", filter_trial, {2, 2, 9000}, true)}},
        {"sino-fbp",
         {small_scan("inside the detector", fbp_trial, {9, 5, 201, 100.3}, 11),
          small_scan("across its edge", fbp_trial, {9, 3, 21, 4.3}, 11),
          small_scan("of several tiles", fbp_trial, {9, 6, 150, 75.2}, 70, true),
          small_scan("of several batches and launches", fbp_trial, {8, 530, 12, 5.3}, 7, true)},
         {timed_stack("sino-fbp", timed_fbp, {64, 1500}),
          timed_stack("sino-fbp", timed_fbp, {13, 1501, 2047}, "odd"),
          timed_stack("sino-fbp", timed_fbp, {8, 1500, 2560}, "wide"),
          timed_stack("sino-fbp", timed_fbp, {256, 400, 512}, "small"),
          timed_stack("sino-fbp", timed_fbp, {2, 1500, 2048}, "two"),
          timed_stack("sino-fbp", timed_fbp, {3, 1500, 2048}, "three"),
          timed_stack("sino-fbp", timed_fbp, {5, 1500, 2048}, "five"),
          timed_stack("sino-fbp", timed_fbp, {1, 1500, 2048}, "one")}},
        {"sino-fourier",
         {small_scan("of a lone slice", fourier_trial, {1, 7, 20, 9.3}, 19),
          small_scan("of several batches", fourier_trial, {9, 21, 60, 31.7}, 60, true),
          {"of several bands", wide_fourier, true}},
         {timed_fourier("sino-fourier", {64, 1500, 2048}, 2),
          timed_fourier("sino-fourier-4k", {16, 3000, 4096}, 16),
          timed_fourier("sino-fourier-odd", {15, 1501, 2047}, 2, "sino-fourier"),
          timed_fourier("sino-fourier-wide", {16, 1500, 2560}, 2, "sino-fourier"),
          timed_fourier("sino-fourier-8k", {8, 1500, 8192}, 16, "sino-fourier-4k")},
         random_scan(fourier_trial)},
        {"sino-project",
         {small_scan("of several groups", project_trial, {5, 18, 20, 9.3}, 9),
          small_scan("of several planes and launches", project_trial, {9, 520, 9, 4.2}, 6, true)},
         {timed_stack("sino-project", timed_project, {16, 1500})},
         random_scan(project_trial)},
        {"sino-sirt", {small_scan("kept nonnegative", sirt_trial, {8, 5, 140, 69.3}, 9)}},
        {"sino-cgls", {small_scan("of several slices", cgls_trial, {8, 9, 18, 8.3}, 18, true)}}};
}

} // namespace powertrain::reference
