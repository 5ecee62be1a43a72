#include "pipeline/sinogram/reconstruction.hpp"

#include <cmath>

#include "pipeline/sinogram/coverage.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/overlap.hpp"
#include "sinogram/scratch.hpp"
#include "sinogram/stack.hpp"
#include "sinogram/stitch.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

bool is_iterative(const MethodOptions& solver) {
    return solver.method == Method::sirt || solver.method == Method::cgls;
}

} // namespace

void Reconstruction::check(const ReconstructOptions& options) {
    const MethodOptions& solver = options.solver;
    require(is_iterative(solver) || !solver.iterations,
            "sino: --iterations is used only with --method sirt or cgls");
    require(solver.method == Method::sirt || !solver.nonnegative,
            "sino: --nonnegative is used only with --method sirt");
    require(!is_iterative(solver) || options.filter == sino::Filter::ramp,
            "sino: --filter is used only with --method fbp or fourier");
    require(solver.iterations.value_or(1) >= 1, "sino: --iterations must be at least 1");
    require(options.axis || !options.last_axis, "sino: a last axis needs a first");
    const VolumeOptions& volume = options.volume;
    require(volume.dtype == DType::f32 || volume.dtype == DType::u8 || volume.dtype == DType::u16,
            "sino: --dtype must be f32, u8 or u16, not ", volume.dtype);
    require(volume.dtype != DType::f32 || !volume.range,
            "sino: --range is used only with --dtype u8 or u16");
    const auto [low, high] = volume.range.value_or(std::array{0.0, 1.0});
    require(low < high && std::isfinite(high - low), "sino: --range must ascend, unlike ", low, ':',
            high);
}

CostOfSlab Reconstruction::estimated_cost(const SinogramFeed& feed,
                                          const ReconstructOptions& options) {
    const Shape& radios = feed.steps().shape();
    const std::size_t size =
        std::min(options.size.value_or((options.halftomo ? 2 : 1) * radios[2]), sino::max_extent);
    return [size, sinogram = radios[0] * radios[2]](std::size_t slices) {
        return SlabCost{.outputs = slices * size * size * sizeof(float),
                        .scratch = slices * sinogram * sizeof(float)};
    };
}

Reconstruction::Reconstruction(const SinogramFeed& feed, const ReconstructOptions& options,
                               double axis, std::optional<double> last_axis)
    : feed_(feed), context_(feed.context()), options_(options),
      axis_(sino::required_axis("sino", axis)), last_axis_(last_axis), size_(options.size) {
    const ScanInfo& info = feed.source().info();
    const Coverage coverage(info.angles);
    const auto columns = static_cast<double>(info.columns);
    const std::array ends{
        feed.steps().binned_axis(axis),
        feed.steps().binned_axis(sino::required_axis("sino", last_axis.value_or(axis)))};
    // Slices are made fastest in eights, and a fortieth of a column does not show.
    const double lean =
        std::abs(last_axis.value_or(axis) - axis) / static_cast<double>(info.slices);
    while (sharing_ < 8 && lean * static_cast<double>(2 * sharing_) <= 0.05) {
        sharing_ *= 2;
    }
    if (options.halftomo) {
        stitched_rows_ = options.overlap == Overlap::stitch ? coverage.even_turn() : 0;
        weighted_ = stitched_rows_ == 0;
    } else if (coverage.is_full_turn() && std::abs(axis - (columns - 1) / 2) > 0.05 * columns) {
        // Otherwise the rays that only one half of the turn sees would count for half.
        weighted_ = std::all_of(ends.begin(), ends.end(), [&](double end) {
            return sino::Overlap(feed.steps().shape()[2], end).margin >= 0.5;
        });
        size_ = options.size.value_or(feed.steps().shape()[2]);
    }
    std::size_t size = 0;
    for (const double end : ends) {
        sino::FbpOptions whole = geometry(end);
        whole.region.reset();
        size = std::max(size, sino::fbp_shape(solved_shape(1, end), whole)[1]);
    }
    size_ = size;
    if (const auto& region = options.volume.region) {
        require(region->left < region->right && region->top < region->bottom &&
                    std::max(region->right, region->bottom) <= size,
                "sino: --region ", region->left, ':', region->right, ',', region->top, ':',
                region->bottom, " is not a part of slices of ", size, 'x', size);
    }
    const Shape rows = solved_shape(1, ends[0]);
    const Shape slices = is_iterative(options.solver)
                             ? sino::iterative_shape(rows, iterative(geometry(ends[0])))
                             : sino::fbp_shape(rows, geometry(ends[0]));
    slice_shape_ = {slices[1], slices[2]};
    constexpr double micrometres_in_cm = 1e4;
    scale_ = options.volume.per_cm
                 ? micrometres_in_cm / feed.steps().required_pixel_size("--per-cm")
                 : 1 / static_cast<double>(feed.steps().bin());
}

void Reconstruction::warn() const {
    const ScanInfo& info = feed_.source().info();
    const auto tell = [&](const auto&... pieces) {
        context_.warn(concat(feed_.source().name(), ": ", pieces...));
    };
    const Coverage coverage(info.angles);
    if (!coverage.reaches(175)) {
        tell("its angles cover only ", fixed(coverage.arc(), 1),
             " of the 180 degrees that slices need");
    } else if (const double wedge = sino::missing_wedge(info.angles, weighted_ ? 360 : 180);
               wedge > 0) {
        tell("its angles leave a gap of ", fixed(wedge, 1), " degrees, across which edges blur");
    }
    if (options_.halftomo && options_.overlap == Overlap::stitch && weighted_) {
        tell("its angles are not one turn in even steps, so the overlap is weighted instead of "
             "stitched");
    }
    const auto last = static_cast<double>(info.columns - 1);
    if (stitched_rows_ > 0) {
        sino::warn_about_stitch(context_, {stitched_rows_, feed_.steps().shape()[2]},
                                {feed_.steps().binned_axis(axis_), options_.stitch});
    } else if (axis_ < 0 || axis_ > last) {
        tell("the axis ", axis_, " is off the detector, whose columns run from 0 to ", last);
    } else if (!options_.halftomo && coverage.is_full_turn() &&
               std::abs(axis_ - last / 2) > 0.05 * (last + 1)) {
        tell("the axis is far from the middle of a 360 degree scan; --halftomo gives the whole "
             "field of view");
    }
}

Shape Reconstruction::solved_shape(std::size_t slices, double axis) const {
    const Shape& radios = feed_.steps().shape();
    return stitched_rows_ > 0
               ? sino::stitch_shape({slices, stitched_rows_, radios[2]}, {axis, options_.stitch})
               : Shape{slices, radios[0], radios[2]};
}

sino::FbpOptions Reconstruction::geometry(double axis) const {
    sino::FbpOptions fbp{.axis = axis,
                         .angles = feed_.source().info().angles,
                         .size = size_,
                         .filter = options_.filter,
                         .halftomo = weighted_,
                         .region = options_.volume.region};
    if (stitched_rows_ > 0) {
        fbp.axis = sino::stitched_axis(feed_.steps().shape()[2], {axis, options_.stitch});
        fbp.angles.resize(solved_shape(1, axis)[1]);
    }
    return fbp;
}

sino::IterativeOptions Reconstruction::iterative(const sino::FbpOptions& geometry) const {
    return {geometry.axis,
            geometry.angles,
            geometry.size,
            geometry.halftomo,
            geometry.region,
            options_.solver.iterations,
            options_.solver.nonnegative};
}

SlabCost Reconstruction::cost(std::size_t slices) const {
    const double axis = axis_of(0);
    const Shape rows = solved_shape(last_axis_ ? std::min(sharing_, slices) : slices, axis);
    const sino::FbpOptions fbp = geometry(axis);
    const Method method = options_.solver.method;
    std::size_t scratch = method == Method::fbp ? sino::fbp_scratch(context_, rows, fbp)
                          : method == Method::fourier
                              ? sino::fourier_scratch(context_, rows, fbp)
                              : sino::iterative_scratch(context_, rows, iterative(fbp));
    scratch += stitched_rows_ > 0 ? rows.size() * sizeof(float) : 0;
    if (options_.stripes) {
        const Shape& radios = feed_.steps().shape();
        scratch +=
            sino::stripes_scratch(context_, {slices, radios[0], radios[2]}, *options_.stripes);
    }
    const std::size_t bytes = slices * slice_shape_.size() * sizeof(float);
    return {.outputs = bytes, .scratch = scratch, .largest = bytes};
}

void Reconstruction::clean(const Array& sinograms) const {
    if (options_.stripes) {
        sino::remove_stripes_into(context_, sinograms, sinograms, *options_.stripes);
    }
    if (options_.normalize) {
        sino::normalize_into(context_, sinograms, sinograms, *options_.normalize);
    }
}

double Reconstruction::axis_of(std::size_t slice) const {
    const auto bin = static_cast<double>(feed_.steps().bin());
    const auto last_row = static_cast<double>(feed_.source().info().slices - 1);
    const std::size_t first = slice - slice % sharing_;
    const double row = (static_cast<double>(first) + static_cast<double>(sharing_) / 2) * bin - 0.5;
    const double lean = last_axis_.value_or(axis_) - axis_;
    return feed_.steps().binned_axis(axis_ + lean * (last_row > 0 ? row / last_row : 0.5));
}

void Reconstruction::solve(const Slab& slab, const Array& sinograms, const Array& out) const {
    for (std::size_t first = 0, end = 0; first < slab.count; first = end) {
        const std::size_t sharers = sharing_ - (slab.begin + first) % sharing_;
        end = last_axis_ ? std::min(first + sharers, slab.count) : slab.count;
        solve_about(axis_of(slab.begin + first), sinograms.slice(0, first, end),
                    out.slice(0, first, end));
    }
}

void Reconstruction::solve_about(double axis, const Array& sinograms, const Array& out) const {
    Array rows = sinograms;
    if (stitched_rows_ > 0) {
        rows = context_.empty(DType::f32, solved_shape(sinograms.extent(0), axis));
        sino::stitch_quietly(context_, sinograms.slice(1, 0, stitched_rows_), rows,
                             {axis, options_.stitch});
    }
    const sino::FbpOptions fbp = geometry(axis);
    switch (options_.solver.method) {
    case Method::fbp: sino::fbp_into(context_, rows, out, fbp); break;
    case Method::fourier: sino::fourier_into(context_, rows, out, fbp); break;
    case Method::sirt: sino::sirt_into(context_, rows, out, iterative(fbp)); break;
    case Method::cgls: sino::cgls_into(context_, rows, out, iterative(fbp)); break;
    }
    sino::FinishOptions finish{.scale = scale_};
    if (options_.volume.circle) {
        const sino::Overlap overlap(sinograms.extent(2), axis);
        const sino::Region region = fbp.region.value_or(sino::Region{});
        const double middle = static_cast<double>(size_.value_or(1) - 1) / 2;
        finish.circle = {middle - static_cast<double>(region.left),
                         middle - static_cast<double>(region.top),
                         options_.halftomo ? overlap.reach : overlap.margin};
    }
    if (finish.circle || finish.scale != 1) {
        sino::finish_into(context_, out, out, finish);
    }
}

} // namespace powertrain::io
