#include "sinogram/project.hpp"

#include <algorithm>
#include <cmath>

#include <powertrain/sinogram/iterative.hpp>

#include "runtime/tuning.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/back_project.hpp"
#include "sinogram/row_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// As the kernel `project` describes it.
HostArray crossing_table(const Projection& projection) {
    std::vector<float> table;
    for (const double angle : projection.listed()) {
        const auto [cosine, sine] = direction_of(angle);
        const bool by_columns = std::abs(sine) > std::abs(cosine);
        const double per_line = by_columns ? cosine / sine : sine / cosine;
        const double per_column = by_columns ? -1 / sine : 1 / cosine;
        for (const double value :
             {per_line, per_column, std::abs(per_column), by_columns ? 1.0 : 0.0}) {
            table.push_back(static_cast<float>(value));
        }
    }
    return HostArray::copy_of({table, {table.size()}});
}

/// How the slices of one launch are laid out: in rows and in columns, with lanes side by side.
Shape lines_shape(const Context& context, std::size_t slices, std::size_t size) {
    const std::size_t slice_bytes = 2 * size * (size + 3) * sizeof(float);
    const std::size_t fitting = context.device().max_allocation / slice_bytes;
    const std::size_t wanted = runtime::tuned(context, "sino.fbp.lanes");
    const std::size_t lanes = slices > 1 && fitting >= wanted ? wanted : 1;
    const std::size_t filling = (runtime::tuned(context, "sino.fbp.batch") << 20U) / (size * size);
    const std::size_t planes =
        std::min(ceil_div(slices, lanes), std::min(fitting, filling) / lanes);
    return {std::max<std::size_t>(planes, 1), 2 * size, size + 3, lanes};
}

void project_batch(const Context& context, const Projection& projection, const Array& in,
                   const Array& out) {
    const std::size_t size = in.extent(1);
    const Array lines = context.empty(DType::f32, lines_shape(context, in.extent(0), size));
    const std::size_t rays = runtime::tuned(context, "sino.project.rays");
    const auto kernel_named = [&](std::string_view name) {
        return runtime::builtin_kernel(context, "sinogram/project.cl", name,
                                       {{"LANES", lines.extent(3)}, {"RAYS", rays}},
                                       {runtime::tuned(context, "sino.project.group_x"),
                                        runtime::tuned(context, "sino.project.group_y")});
    };
    kernel_named("lay_out_lines")({lines.extent(2), lines.extent(1), lines.extent(0)},
                                  WithOffset{in}, steps_of(in), lines, as_int(size),
                                  as_int(in.extent(0)));

    const Array crossings = runtime::cached_array(context, projection.key("sino.crossings"),
                                                  [&] { return crossing_table(projection); });
    const Kernel kernel = kernel_named("project");
    const std::size_t across = ceil_div(projection.columns, rays * kernel.group().x);
    const double whole = std::round(projection.axis);
    const std::array axis{static_cast<float>(whole), static_cast<float>(projection.axis - whole)};
    constexpr std::size_t step = 512; // Keeps a launch short.
    for (std::size_t first = 0; first < projection.count; first += step) {
        const std::size_t end = std::min(first + step, projection.count);
        kernel({across * kernel.group().x, end - first, lines.extent(0)}, lines, WithOffset{out},
               steps_of(out), crossings, std::array{as_int(first), as_int(end)}, axis, as_int(size),
               as_int(projection.columns), as_int(in.extent(0)));
    }
}

Projection requested_projection(const Shape& slices, const ProjectOptions& options) {
    constexpr std::string_view step = "sino project";
    const std::size_t rank = slices.rank();
    require((rank == 2 || rank == 3) && slices[rank - 1] == slices[rank - 2], step,
            ": expected square slices of shape (n, n) or (slices, n, n), got ", slices);
    const std::size_t size = sinogram_extents(step, slices).columns;
    require_within(step, "pixels along a side", size, max_extent);
    const std::size_t count = options.count.value_or(options.angles.size());
    require(count > 0, step, ": needs the angles, or a count of at least 1");
    return checked_geometry(step, {count, options.columns.value_or(size)},
                            {options.axis, options.angles, {}, {}, false})
        .detector;
}

} // namespace

void project_stack(const Context& context, const Projection& projection, const Array& in,
                   const Array& out) {
    const Shape lines = lines_shape(context, in.extent(0), in.extent(1));
    in_batches(in, out, lines[0] * lines[3], [&](const Array& from, const Array& to) {
        project_batch(context, projection, from, to);
    });
}

std::size_t project_scratch(const Context& context, std::size_t slices, std::size_t size) {
    return lines_shape(context, slices, size).size() * sizeof(float);
}

Shape project_shape(const Shape& slices, const ProjectOptions& options) {
    const Projection projection = requested_projection(slices, options);
    Shape shape = slices;
    shape[shape.rank() - 2] = projection.count;
    shape[shape.rank() - 1] = projection.columns;
    return shape;
}

Array project(const Context& context, const Reader& slices, const ProjectOptions& options) {
    Array out = context.empty(DType::f32, project_shape(slices.shape(), options));
    project_into(context, slices, out, options);
    return out;
}

void project_into(const Context& context, const Reader& slices, const Writer& out,
                  const ProjectOptions& options) {
    require_step("sino project", slices, out, project_shape(slices.shape(), options),
                 InPlace::refused);
    const Projection projection = requested_projection(slices.shape(), options);
    stream_slices(context, slices, out, slices_per_item(context),
                  [&](const Array& in, const Array& target) {
                      project_stack(context, projection, in, target);
                  });
}

} // namespace powertrain::sino
