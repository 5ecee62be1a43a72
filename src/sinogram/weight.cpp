#include <powertrain/sinogram/weight.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/cached_array.hpp"
#include "runtime/stream.hpp"
#include "sinogram/overlap.hpp"
#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

/// How many columns, counted from the nearer edge, have a factor other than 1.
std::size_t faded_columns(const Overlap& overlap, Fade fade) {
    const double both = 2 * overlap.margin;
    return static_cast<std::size_t>(fade == Fade::nabu ? std::trunc(both) : std::ceil(both));
}

double fade_factor(const Overlap& overlap, Fade fade, std::size_t from_edge) {
    const auto distance = static_cast<double>(from_edge);
    if (fade == Fade::nabu) {
        return distance / std::max(1.0, std::trunc(2 * overlap.margin) - 1);
    }
    return std::pow(std::sin(std::numbers::pi / 4 * distance / overlap.margin), 2);
}

Array fade_factors(const Context& context, std::size_t columns, double axis, Fade fade) {
    const runtime::TableKey key("sino.weight", columns, axis, fade);
    return runtime::cached_array(context, key, [&] {
        const Overlap overlap(columns, axis);
        HostArray table(DType::f32, {1, 1, columns});
        const auto factors = table.values<float>();
        std::fill(factors.begin(), factors.end(), 1.0F);
        for (std::size_t from_edge = 0; from_edge < faded_columns(overlap, fade); ++from_edge) {
            factors[overlap.left ? from_edge : columns - 1 - from_edge] =
                static_cast<float>(fade_factor(overlap, fade, from_edge));
        }
        return table;
    });
}

} // namespace

Array weight(const Context& context, const Reader& sinograms, const WeightOptions& options) {
    Array out = context.empty(DType::f32, sinograms.shape());
    weight_into(context, sinograms, out, options);
    return out;
}

void weight_into(const Context& context, const Reader& sinograms, const Writer& out,
                 const WeightOptions& options) {
    const std::size_t columns = sinogram_extents("sino weight", sinograms.shape()).columns;
    require_step("sino weight", sinograms, out, sinograms.shape(), InPlace::allowed);
    const double axis = required_axis("sino weight", options.axis);
    const Overlap overlap(columns, axis);
    require(overlap.margin >= 0.5, "sino weight: the axis ", axis,
            " leaves no overlap: it must be from 0.5 to ", static_cast<double>(columns) - 1.5);

    // In place, the columns outside the overlap need not move.
    const std::size_t count =
        runtime::overlap_on_device(sinograms, out) ? faded_columns(overlap, options.fade) : columns;
    const auto touched = [&, first = overlap.left ? 0 : columns - count](const auto& array) {
        return array.slice(array.rank() - 1, first, first + count);
    };
    const Array factors = touched(fade_factors(context, columns, axis, options.fade));
    stream_stacks(context, touched(sinograms), touched(out), {1, 1},
                  [&](const Array& in, const Array& target, const Section& /*section*/) {
                      combine_rows(context, "multiply", in, factors, target);
                  });
}

} // namespace powertrain::sino
