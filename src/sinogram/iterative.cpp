#include <powertrain/sinogram/iterative.hpp>

#include <algorithm>
#include <limits>

#include "sinogram/back_project.hpp"
#include "sinogram/project.hpp"
#include "sinogram/row_pass.hpp"
#include "sinogram/scratch.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

constexpr std::size_t max_iterations = 100'000;

/// Sinograms with a column of zeros on either side, to which the adjoint's weights can fall off.
struct BorderedRows {
    Array whole;
    Array inside;
};

/// W and its adjoint, with the passes that both methods make between them.
class LinearSystem {
public:
    LinearSystem(const Context& context, const Geometry& geometry)
        : context_(context), detector_(geometry.detector), bordered_(detector_),
          size_(geometry.frame.size) {
        bordered_.columns += 2;
        bordered_.axis += 1;
    }

    [[nodiscard]] std::size_t batch() const {
        const std::size_t fitting =
            std::min(context_.device().max_allocation, context_.device().memory / 16) /
            (size_ * size_ * sizeof(float));
        return std::clamp<std::size_t>(fitting, 1,
                                       slices_per_batch(context_, bordered_, size_ * size_));
    }

    [[nodiscard]] Array zero_slices(std::size_t count) const {
        return context_.zeros(DType::f32, {count, size_, size_});
    }

    [[nodiscard]] BorderedRows zero_rows(std::size_t count) const {
        const Array whole = context_.zeros(DType::f32, {count, detector_.count, bordered_.columns});
        return {whole, whole.slice(2, 1, detector_.columns + 1)};
    }

    void project(const Array& slices, const BorderedRows& out) const {
        project_stack(context_, detector_, slices, out.inside);
    }

    void adjoint(const BorderedRows& rows, const Array& out) const {
        back_project_stack(context_, bordered_, {size_, {0, size_, 0, size_}}, rows.whole, out,
                           Footprint::adjoint);
    }

    /// A kernel of iterative.cl on each element of three stacks. One of a single slice serves all.
    template <class... More>
    void for_each(std::string_view name, const Array& first, const Array& second,
                  const Array& third, const More&... more) const {
        const Steps third_steps{third.extent(0) > 1 ? third.stride(0) : 0, third.stride(1)};
        kernel(name)({first.extent(2), first.extent(1), first.extent(0)}, WithOffset{first},
                     steps_of(first), WithOffset{second}, steps_of(second), WithOffset{third},
                     third_steps, more..., as_int(first.extent(2)));
    }

    /// One for each slice.
    [[nodiscard]] Array dot_products(const Array& first, const Array& second) const {
        const Array columns = column_sums(first, second, true);
        return column_sums(columns, columns, false);
    }

private:
    [[nodiscard]] Kernel kernel(std::string_view name) const {
        return plain_kernel(context_, "sinogram/iterative.cl", name);
    }

    /// As a stack of one column.
    [[nodiscard]] Array column_sums(const Array& stack, const Array& factors, bool multiply) const {
        Array sums = context_.empty(DType::f32, {stack.extent(0), stack.extent(2), 1});
        kernel("sum_columns")({stack.extent(2), 1, stack.extent(0)}, WithOffset{stack},
                              steps_of(stack), WithOffset{factors}, steps_of(factors), sums,
                              int{multiply}, as_int(stack.extent(1)), as_int(stack.extent(2)));
        return sums;
    }

    const Context& context_;
    Projection detector_;
    Projection bordered_;
    std::size_t size_;
};

/// Waits now and then, so that the queue stays short however many steps there are.
void iterate(const Context& context, std::size_t iterations, FunctionRef<void()> step) {
    for (std::size_t done = 1; done <= iterations; ++done) {
        step();
        if (done % 128 == 0) {
            context.finish();
        }
    }
}

Geometry checked_iteration(std::string_view step, const Shape& sinograms,
                           const IterativeOptions& options) {
    const std::size_t iterations = options.iterations.value_or(1);
    require(iterations >= 1 && iterations <= max_iterations, step,
            ": the iterations must be from 1 to ", max_iterations, ", not ", iterations);
    return geometry_of(step, sinograms, options);
}

/// `solve` gives the whole slices of a batch of sinograms.
void stream_solutions(const Context& context, const Reader& sinograms, const Writer& out,
                      const Geometry& geometry, FunctionRef<Array(const Array&)> solve) {
    const Region& region = geometry.frame.region;
    const auto solve_and_crop = [&](const Array& in, const Array& target) {
        copy_into(context,
                  solve(in).slice(1, region.top, region.bottom).slice(2, region.left, region.right),
                  target);
    };
    stream_slices(context, sinograms, out, slices_per_item(context),
                  [&](const Array& in, const Array& target) {
                      in_batches(in, target, LinearSystem(context, geometry).batch(),
                                 solve_and_crop);
                  });
}

} // namespace

Shape iterative_shape(const Shape& sinograms, const IterativeOptions& options) {
    return checked_iteration("sino", sinograms, options).slices_shape(sinograms);
}

std::size_t iterative_scratch(const Context& context, const Shape& sinograms,
                              const IterativeOptions& options) {
    const Geometry geometry = checked_iteration("sino", sinograms, options);
    const auto [slices, angles, columns] = sinogram_extents("sino", sinograms);
    const std::size_t batch = std::min(slices, LinearSystem(context, geometry).batch());
    const std::size_t size = geometry.frame.size;
    return batch * (3 * size * size + 2 * angles * (columns + 2)) * sizeof(float) +
           project_scratch(context, batch, size);
}

Array sirt(const Context& context, const Reader& sinograms, const IterativeOptions& options) {
    Array out = context.empty(DType::f32, iterative_shape(sinograms.shape(), options));
    sirt_into(context, sinograms, out, options);
    return out;
}

void sirt_into(const Context& context, const Reader& sinograms, const Writer& out,
               const IterativeOptions& options) {
    const Geometry geometry = checked_iteration("sino sirt", sinograms.shape(), options);
    require_step("sino sirt", sinograms, out, geometry.slices_shape(sinograms.shape()),
                 InPlace::refused);
    const LinearSystem system(context, geometry);
    const BorderedRows ray_sums = system.zero_rows(1);
    const Array pixel_sums = system.zero_slices(1);
    {
        const Array even_slice = system.zero_slices(1);
        fill(context, even_slice, 1);
        fill(context, ray_sums.inside, 1);
        system.adjoint(ray_sums, pixel_sums);
        system.project(even_slice, ray_sums);
    }
    const float lowest = options.nonnegative ? 0 : -std::numeric_limits<float>::infinity();
    stream_solutions(context, sinograms, out, geometry, [&](const Array& measured) {
        Array slices = system.zero_slices(measured.extent(0));
        const Array correction = context.empty(DType::f32, slices.shape());
        const BorderedRows misfit = system.zero_rows(measured.extent(0));
        iterate(context, options.iterations.value_or(100), [&] {
            system.project(slices, misfit);
            system.for_each("weigh_misfit", measured, misfit.inside, ray_sums.inside);
            system.adjoint(misfit, correction);
            system.for_each("apply_misfit", slices, correction, pixel_sums, lowest);
        });
        return slices;
    });
}

Array cgls(const Context& context, const Reader& sinograms, const IterativeOptions& options) {
    Array out = context.empty(DType::f32, iterative_shape(sinograms.shape(), options));
    cgls_into(context, sinograms, out, options);
    return out;
}

void cgls_into(const Context& context, const Reader& sinograms, const Writer& out,
               const IterativeOptions& options) {
    const Geometry geometry = checked_iteration("sino cgls", sinograms.shape(), options);
    require(!options.nonnegative, "sino cgls: only sirt can keep the slices nonnegative");
    require_step("sino cgls", sinograms, out, geometry.slices_shape(sinograms.shape()),
                 InPlace::refused);
    const LinearSystem system(context, geometry);
    stream_solutions(context, sinograms, out, geometry, [&](const Array& measured) {
        const std::size_t count = measured.extent(0);
        Array slices = system.zero_slices(count);
        const Array direction = system.zero_slices(count);
        const Array gradient = context.empty(DType::f32, slices.shape());
        const BorderedRows residual = system.zero_rows(count);
        const BorderedRows image = system.zero_rows(count);
        copy_into(context, measured, residual.inside);
        Array earlier_norms = context.zeros(DType::f32, {count});
        iterate(context, options.iterations.value_or(10), [&] {
            system.adjoint(residual, gradient);
            const Array norms = system.dot_products(gradient, gradient);
            system.for_each("add_step", gradient, direction, direction, norms, earlier_norms, 1.0F);
            system.project(direction, image);
            const Array curvatures = system.dot_products(image.inside, image.inside);
            // The textbook takes `norms`, which is equal but for rounding, and then diverges once
            // it has converged. With this, no step can raise the residual.
            const Array slopes = system.dot_products(residual.inside, image.inside);
            system.for_each("add_step", slices, direction, slices, slopes, curvatures, 1.0F);
            system.for_each("add_step", residual.inside, image.inside, residual.inside, slopes,
                            curvatures, -1.0F);
            earlier_norms = norms;
        });
        return slices;
    });
}

} // namespace powertrain::sino
