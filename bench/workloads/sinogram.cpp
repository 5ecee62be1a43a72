#include <cmath>
#include <memory>

#include "cuda/sinogram.hpp"
#include "peers/boost/sinogram.hpp"
#include "reference/compare.hpp"
#include "reference/random.hpp"
#include "reference/sinogram.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "workloads/workload.hpp"

namespace powertrain::bench {
namespace {

using cuda::SinoStep;

/// Sizes in full. The quick ones have the same columns, except in back-projection.
struct SinoCase {
    std::size_t slices = 64;
    std::size_t angles = 4000;
    std::size_t columns = 2048;
    double axis = 1800.5;
};

/// A step on a stack, and what it is checked against.
struct SinoPass {
    std::string what;
    /// The input is (A, Z, N), not (Z, A, N).
    bool from_radios = false;
    bool in_place = false;
    DType dtype = DType::f32;
    /// Of one slice of the result; left out, the same as the input's.
    Shape out_slice{};
    std::function<void(const Array& in, const Array& out)> run{};
    /// On a stack of the one slice with this index.
    std::function<HostArray(const HostView& sinogram, std::size_t slice)> reference{};
    reference::Tolerance tolerance{.absolute = 2e-6, .relative = 2e-6};
};

struct SinoData {
    HostArray host;
    Array in;
    Array out;
};

SinoCase fitted(const Setting& setting, SinoCase sizes) {
    if (setting.quick) {
        sizes.slices = std::min<std::size_t>(sizes.slices, 16);
        sizes.angles = sizes.angles / 8 * 2 + sizes.angles % 2;
    }
    const std::size_t bytes = sizes.angles * sizes.columns * sizeof(float);
    sizes.slices = setting.fit(sizes.slices, 3 * bytes, bytes);
    return sizes;
}

std::vector<std::size_t> spread_over(std::size_t count) {
    return count > 2 ? std::vector<std::size_t>{0, count / 2, count - 1}
                     : std::vector<std::size_t>{0, count - 1};
}

std::pair<Job, SinoData> pass_job(const Setting& setting, const SinoCase& sizes,
                                  const SinoPass& pass) {
    const Context& context = setting.context;
    const auto [slices, angles, columns, axis] = sizes;
    const Shape shape =
        pass.from_radios ? Shape{angles, slices, columns} : Shape{slices, angles, columns};
    const Shape rows = pass.out_slice.rank() == 2 ? pass.out_slice : Shape{angles, columns};
    const double scale = pass.dtype == DType::f32 ? 1 : 20000;
    const HostArray host = reference::random_array(pass.dtype, shape, 1, 0.5 * scale, 1.5 * scale);
    const Array in = context.upload(host);
    const Array out = context.empty(DType::f32, {slices, rows[0], rows[1]});
    const auto expected = [=](std::size_t slice) {
        const HostView stack = pass.from_radios ? host.swap_axes(0, 1) : MutableHostView(host);
        return pass.reference(HostArray::copy_of(stack.slice(0, slice, slice + 1)), slice);
    };
    Job job{
        {.description = concat(shape[0], " x ", shape[1], " x ", shape[2], ' ', pass.dtype, ", ",
                               pass.what, pass.in_place ? ", in place" : ""),
         .run = [=] { pass.run(pass.in_place ? out : in, out); },
         .reset = [=] { pass.in_place ? copy_into(context, in, out) : fill(context, out, NAN); },
         .in_place = pass.in_place,
         .bytes = static_cast<double>(in.bytes() + out.bytes())}};
    job.verify = [=, checked = spread_over(slices)] {
        parallel_for(checked.size(), [&](std::size_t index) {
            const std::size_t slice = checked[index];
            reference::require_match(concat("slice ", slice),
                                     out.slice(0, slice, slice + 1).download(), expected(slice),
                                     pass.tolerance);
        });
    };
    job.end_to_end = [=, run = job.run, result = HostArray(DType::f32, out.shape())] {
        (pass.in_place ? out : in).upload(host);
        run();
        out.download_into(result);
    };
    if (setting.quick) {
        const auto all_slices = [=, count = slices] {
            for (std::size_t slice = 0; slice < count; ++slice) {
                expected(slice);
            }
        };
        job.baselines.push_back(
            {"reference", [=] { return [=] { return host_milliseconds(all_slices); }; }});
    }
    return {job, {host, in, out}};
}

void add_sino_originals(Job& job, const Setting& setting, const SinoCase& sizes, SinoStep step,
                        const HostArray& input, const HostArray& array = {}) {
    if constexpr (features::cuda) {
        for (const bool fair : {false, true}) {
            const auto prepare = [=] {
                const auto original = std::make_shared<cuda::SinoOriginal>(
                    cuda::SinoProblem{step, sizes.slices, sizes.angles, sizes.columns,
                                      input.values<float>().data(), sizes.axis,
                                      static_cast<const float*>(array.data())},
                    fair);
                return [original] { return original->run(); };
            };
            // The original of chebyshev is one launch already.
            if (setting.cuda && !(fair && step == SinoStep::chebyshev)) {
                job.baselines.push_back({fair ? "original-fair" : "original", prepare});
            }
        }
    }
}

void add_boost_peer(Job& job, const Context& context, const Array& stack, const HostArray& operands,
                    BoostOperation operation) {
    if constexpr (features::boost) {
        job.baselines.push_back({"boost", [=] {
                                     auto timed = boost_transform(
                                         context, stack, context.upload(operands), operation);
                                     timed(); // Builds its kernel.
                                     return timed;
                                 }});
    }
}

Job build_job(const Setting& setting, SinoCase sizes) {
    auto [job, data] = pass_job(
        setting, sizes,
        {.what = "transposed",
         .from_radios = true,
         .run = [context = setting.context](
                    const Array& in, const Array& out) { sino::build_into(context, in, out); },
         .reference = [](const HostView& in, std::size_t) { return HostArray::copy_of(in); },
         .tolerance = {}});
    add_sino_originals(job, setting, sizes, SinoStep::transpose, data.host);
    return job;
}

Job halftomo_job(const Setting& setting, SinoCase sizes) {
    const sino::BuildOptions options{.halftomo = true, .axis = sizes.axis};
    SinoPass pass{.what = concat("stitched about ", sizes.axis),
                  .from_radios = true,
                  .out_slice = sino::stitch_shape({sizes.angles, sizes.columns}, {sizes.axis})};
    pass.run = [=, context = setting.context](const Array& in, const Array& out) {
        sino::build_into(context, in, out, options);
    };
    pass.reference = [=](const HostView& in, std::size_t) {
        return reference::sino_stitch(in, sizes.axis, sino::Stitch::exact);
    };
    auto [job, data] = pass_job(setting, sizes, pass);
    add_sino_originals(job, setting, sizes, SinoStep::stitch, data.host);
    return job;
}

Job chebyshev_job(const Setting& setting, SinoCase sizes) {
    SinoPass pass{.what = "chebyshev", .in_place = true};
    pass.run = [context = setting.context](const Array& in, const Array& out) {
        sino::normalize_into(context, in, out);
    };
    pass.reference = [](const HostView& in, std::size_t) { return reference::sino_chebyshev(in); };
    auto [job, data] = pass_job(setting, sizes, pass);
    add_sino_originals(job, setting, sizes, SinoStep::chebyshev, data.host);
    return job;
}

Job divide_job(const Setting& setting, SinoCase sizes) {
    const HostArray array =
        reference::random_array(DType::f32, {sizes.angles, sizes.columns}, 2, 0.9, 1.1);
    const sino::NormalizeOptions options{sino::Normalization::division,
                                         setting.context.upload(array)};
    SinoPass pass{.what = "divided by a sinogram", .in_place = true};
    pass.run = [=, context = setting.context](const Array& in, const Array& out) {
        sino::normalize_into(context, in, out, options);
    };
    pass.reference = [=](const HostView& in, std::size_t) {
        return reference::sino_combine(in, array, options.kind);
    };
    auto [job, data] = pass_job(setting, sizes, pass);
    job.bytes += static_cast<double>(array.bytes());
    add_sino_originals(job, setting, sizes, SinoStep::divide, data.host, array);
    add_boost_peer(job, setting.context, data.out, array, BoostOperation::divide);
    return job;
}

Job weight_job(const Setting& setting, SinoCase sizes) {
    const auto last = static_cast<double>(sizes.columns - 1);
    const double overlap = std::floor(2 * std::min(sizes.axis, last - sizes.axis));
    SinoPass pass{.what = concat(overlap, " columns faded"), .in_place = true};
    pass.run = [=, context = setting.context](const Array& in, const Array& out) {
        sino::weight_into(context, in, out, {sizes.axis});
    };
    pass.reference = [=](const HostView& in, std::size_t) {
        return reference::sino_weight(in, sizes.axis, sino::Fade::nabu);
    };
    auto [job, data] = pass_job(setting, sizes, pass);
    job.bytes *= overlap / (last + 1); // The other columns need not move.
    add_sino_originals(job, setting, sizes, SinoStep::weight, data.host);
    const HostArray ones =
        reference::random_array(DType::f32, {sizes.angles, sizes.columns}, 0, 1, 1);
    add_boost_peer(job, setting.context, data.out, pass.reference(ones, 0),
                   BoostOperation::multiply);
    return job;
}

Job correct_job(const Setting& setting, SinoCase sizes) {
    const Shape frames{4, sizes.slices, sizes.columns};
    const HostArray flats = reference::random_array(DType::u16, frames, 2, 30000, 32000);
    const HostArray darks = reference::random_array(DType::u16, frames, 3, 90, 110);
    SinoPass pass{
        .what = "flats, darks and -log, transposed", .from_radios = true, .dtype = DType::u16};
    pass.run = [context = setting.context, white = setting.context.upload(flats),
                dark = setting.context.upload(darks)](const Array& in, const Array& out) {
        sino::correct_into(context, in, white, out.swap_axes(0, 1), {.darks = dark});
    };
    pass.reference = [=](const HostView& in, std::size_t slice) {
        return reference::sino_correct(in.swap_axes(0, 1), flats.slice(1, slice, slice + 1),
                                       darks.slice(1, slice, slice + 1))
            .reshape(in.shape());
    };
    return pass_job(setting, sizes, pass).first;
}

Job stripes_job(const Setting& setting, SinoCase sizes) {
    sizes.slices = setting.quick ? 2 : sizes.slices;
    SinoPass pass{.what = "stripes removed", .tolerance = {}};
    pass.run = [context = setting.context](const Array& in, const Array& out) {
        sino::remove_stripes_into(context, in, out, {.size = 21});
    };
    pass.reference = [](const HostView& in, std::size_t) {
        return reference::sino_remove_stripes(in, 21);
    };
    return pass_job(setting, sizes, pass).first;
}

Job fbp_job(const Setting& setting, SinoCase sizes) {
    sizes.columns = setting.quick ? sizes.columns / 8 : sizes.columns;
    sizes.slices = setting.quick ? std::min<std::size_t>(sizes.slices, 8) : sizes.slices;
    const std::size_t size = sizes.columns;
    const reference::SliceGeometry geometry{static_cast<double>(size) / 2 + 2.3,
                                            reference::even_angles(sizes.angles, 180), size};
    sizes.slices = setting.fit(sizes.slices, 4 * size * (size + 2 * sizes.angles), 4 * size * size);
    SinoPass pass{.what = concat("to slices of ", size, 'x', size), .out_slice = {size, size}};
    pass.run = [context = setting.context, options = sino::FbpOptions{.axis = geometry.axis}](
                   const Array& in, const Array& out) {
        sino::fbp_into(context, in, out, options);
    };
    pass.reference = [=](const HostView& in, std::size_t) {
        return reference::sino_back_project(reference::sino_filter(in, sino::Filter::ramp),
                                            geometry);
    };
    auto [job, data] = pass_job(setting, sizes, pass);
    job.updates = static_cast<double>(data.out.size() * sizes.angles);
    job.verify = [=, host = data.host, out = data.out, checked = spread_over(sizes.slices)] {
        parallel_for(checked.size(), [&](std::size_t index) {
            const HostView in = host.slice(0, checked[index], checked[index] + 1);
            const std::vector<std::size_t> rows{0, size / 3, size / 2, size - 1};
            const HostArray wanted = reference::sino_back_project(
                reference::sino_filter(in, sino::Filter::ramp), geometry, rows);
            for (std::size_t row = 0; row < rows.size(); ++row) {
                // A ray that grazes the detector's edge counts in one precision and not the other.
                reference::require_match(
                    concat("slice ", checked[index], ", row ", rows[row]),
                    out.select(0, checked[index]).select(0, rows[row]).download(),
                    wanted.select(0, 0).select(0, row), {.absolute = 1e-5, .share = 0.99});
            }
        });
    };
    return job;
}

} // namespace

std::vector<Workload> sinogram_workloads() {
    const auto sized = [](Job (*make)(const Setting&, SinoCase), SinoCase sizes) {
        return [=](const Setting& setting) { return make(setting, fitted(setting, sizes)); };
    };
    const auto awkward = [&](const std::string& neighbour, const char* suffix, auto make,
                             SinoCase sizes) {
        return Workload{concat(neighbour, '-', suffix), sized(make, sizes), {}, {}, neighbour};
    };
    const auto copy = [](double share) { return Target{Target::Unit::share_of_copy, share}; };
    return {
        {"sino-build", sized(build_job, {}), copy(0.92), copy(0.7)},
        {"sino-halftomo", sized(halftomo_job, {}), copy(0.85), copy(0.7)},
        {"sino-chebyshev", sized(chebyshev_job, {}), copy(0.85), copy(0.7)},
        {"sino-divide", sized(divide_job, {}), copy(0.85), copy(0.7)},
        {"sino-weight", sized(weight_job, {}), copy(0.85), copy(0.7)},
        {"sino-correct", sized(correct_job, {})},
        {"sino-stripes", sized(stripes_job, {16, 1500})},
        {"sino-fbp", sized(fbp_job, {64, 1500}), {Target::Unit::giga_updates, 1500}},
        awkward("sino-build", "odd", build_job, {16, 4001, 2047}),
        awkward("sino-build", "narrow", build_job, {256, 4000, 161}),
        awkward("sino-build", "one", build_job, {1, 40000, 2048}),
        awkward("sino-halftomo", "left-fraction", halftomo_job, {16, 4000, 2047, 247.3}),
        awkward("sino-halftomo", "odd-angles", halftomo_job, {16, 4001, 2048, 1800.3}),
        awkward("sino-chebyshev", "odd", chebyshev_job, {16, 4000, 2049}),
        awkward("sino-chebyshev", "narrow", chebyshev_job, {128, 4000, 321}),
        awkward("sino-chebyshev", "wide", chebyshev_job, {8, 4000, 5001}),
        awkward("sino-divide", "odd", divide_job, {15, 4001, 2047}),
        awkward("sino-divide", "few", divide_job, {3, 16000, 2048}),
        awkward("sino-weight", "left", weight_job, {32, 4000, 2047, 300.3}),
        awkward("sino-fbp", "odd", fbp_job, {13, 1501, 2047}),
        awkward("sino-fbp", "wide", fbp_job, {8, 1500, 2560}),
        awkward("sino-fbp", "small", fbp_job, {256, 400, 512}),
        awkward("sino-fbp", "two", fbp_job, {2, 1500, 2048}),
        awkward("sino-fbp", "three", fbp_job, {3, 1500, 2048}),
        awkward("sino-fbp", "five", fbp_job, {5, 1500, 2048}),
        awkward("sino-fbp", "one", fbp_job, {1, 1500, 2048}),
    };
}

} // namespace powertrain::bench
