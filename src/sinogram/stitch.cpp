#include "sinogram/stitch.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/cached_array.hpp"
#include "sinogram/overlap.hpp"
#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

/// Both modes as one rule, written for an axis on the right: output column x blends the own row's
/// column x with the opposite row at 2 * axis - x, in a straight line across axis ± fade.
struct Seam {
    bool left;
    double axis;
    double fade;

    [[nodiscard]] int width() const { return static_cast<int>(2 * axis) + 1; }

    [[nodiscard]] double opposite_share(int x) const {
        if (fade <= 0) {
            return x < axis ? 0 : (x > axis ? 1 : 0.5);
        }
        return std::clamp(0.5 + (x - axis) / (2 * fade), 0.0, 1.0);
    }

    /// The own row has a share in the columns before this one.
    [[nodiscard]] int own_end() const {
        return static_cast<int>(fade > 0 ? std::ceil(axis + fade) : std::floor(axis) + 1);
    }

    /// The opposite row has a share from this column on.
    [[nodiscard]] int opposite_begin() const {
        return static_cast<int>(fade > 0 ? std::floor(axis - fade) + 1 : std::ceil(axis));
    }
};

Seam plan_seam(std::size_t columns, const StitchOptions& options) {
    const double axis = required_axis("sino stitch", options.axis);
    require(columns >= 2, "sino stitch: needs at least 2 columns, got ", columns);
    const Overlap overlap(columns, axis);
    const auto last = static_cast<double>(columns - 1);
    if (options.stitch == Stitch::exact) {
        require(overlap.margin >= 0, "sino stitch: the axis ", axis,
                " is off the detector, whose columns run from 0 to ", columns - 1);
        return {overlap.left, overlap.reach, overlap.margin};
    }
    require(std::abs(axis - last / 2) >= 1, "sino stitch: the axis ", axis,
            " is too central for nabu's mode: it must be at least 1 from ", last / 2);
    const double moved = std::floor(last + 1 - std::trunc(2 * overlap.margin) / 2) - 0.5;
    return {overlap.left, moved, last - moved};
}

/// The detector's width, or more if the axis lies beyond it.
std::size_t columns_needed(const Seam& seam, std::size_t columns) {
    return std::max(columns, static_cast<std::size_t>(seam.width() / 2));
}

/// Matches Columns in stitch.cl.
struct alignas(8) StitchColumns {
    std::array<std::int32_t, 2> own_span;
    std::array<std::int32_t, 2> opposite_span;
    std::int32_t own_shift;
    std::int32_t mirror_sum;
    float fraction;
    std::int32_t width;
};

StitchColumns stitch_columns(const Seam& seam, int columns) {
    const int width = seam.width();
    const auto fraction = static_cast<float>(2 * seam.axis - (width - 1));
    const int between = fraction > 0 ? 1 : 0;
    const int own = std::min(seam.own_end(), columns);
    const int opposite = std::min(width - seam.opposite_begin(), columns - between);
    if (!seam.left) {
        return {{0, own}, {0, opposite}, 0, width - 1, fraction, width};
    }
    const int last = columns - 1 - between;
    return {{columns - own, columns},
            {last + 1 - opposite, last + 1},
            width - columns,
            last,
            between != 0 ? 1 - fraction : 0,
            width};
}

Array opposite_shares(const Context& context, const Seam& seam) {
    const runtime::TableKey key("sino.stitch", seam.left, seam.axis, seam.fade);
    return runtime::cached_array(context, key, [&] {
        const int width = seam.width();
        HostArray table(DType::f32, {width});
        const auto shares = table.values<float>();
        for (int x = 0; x < width; ++x) {
            shares[seam.left ? width - 1 - x : x] = static_cast<float>(seam.opposite_share(x));
        }
        return table;
    });
}

Array reflected(const Context& context, const Array& in, std::size_t columns, bool left) {
    Array wide = context.empty(DType::f32, {in.extent(0), in.extent(1), columns});
    const RowPass pass(context, "sinogram/stitch.cl", "reflect",
                       {{"FRACTIONAL", false}, {"TWO_ROWS", false}}, wide);
    pass(WithOffset{in}, steps_of(in), WithOffset{wide}, steps_of(wide), as_int(in.extent(2)),
         as_int(left ? columns - in.extent(2) : 0), as_int(columns), as_int(in.extent(1)));
    return wide;
}

void stitch_stack(const Context& context, Array in, const Array& out,
                  const StitchOptions& options) {
    const Seam seam = plan_seam(in.extent(2), options);
    if (const std::size_t needed = columns_needed(seam, in.extent(2)); needed > in.extent(2)) {
        in = reflected(context, in, needed, seam.left);
    }
    const StitchColumns columns = stitch_columns(seam, as_int(in.extent(2)));
    const bool two_rows = options.stitch == Stitch::exact && in.extent(1) % 2 == 1;
    const RowPass pass(context, "sinogram/stitch.cl", "stitch",
                       {{"FRACTIONAL", columns.fraction > 0}, {"TWO_ROWS", two_rows}}, out);
    pass(WithOffset{in}, steps_of(in), WithOffset{out}, steps_of(out),
         opposite_shares(context, seam), columns, as_int(in.extent(1)));
}

} // namespace

Shape stitch_shape(const Shape& sinograms, const StitchOptions& options) {
    const auto [slices, angles, columns] = sinogram_extents("sino stitch", sinograms);
    require(angles >= 2, "sino stitch: needs at least 2 angles, got ", angles);
    Shape shape = sinograms;
    shape[shape.rank() - 2] = (angles + 1) / 2;
    shape[shape.rank() - 1] = static_cast<std::size_t>(plan_seam(columns, options).width());
    return shape;
}

double stitched_axis(std::size_t columns, const StitchOptions& options) {
    require_within("sino stitch", "columns", columns, max_columns);
    const Seam seam = plan_seam(columns, options);
    return seam.left ? seam.width() - 1 - seam.axis : seam.axis;
}

void warn_about_stitch(const Context& context, const Shape& sinograms,
                       const StitchOptions& options) {
    const auto [slices, angles, columns] = sinogram_extents("sino stitch", sinograms);
    if (const std::size_t needed = columns_needed(plan_seam(columns, options), columns);
        needed > columns) {
        context.warn(concat("sino stitch: the axis is off the detector, so the ",
                            2 * (needed - columns), " central columns are invented by mirroring"));
    }
    if (options.stitch == Stitch::nabu && angles % 2 == 1) {
        context.warn("sino stitch: with an odd number of angles, nabu's mode pairs rows half a "
                     "step off and fades the last one to zero; the exact mode does not");
    }
}

void stitch_quietly(const Context& context, const Reader& sinograms, const Writer& out,
                    const StitchOptions& options) {
    require_step("sino stitch", sinograms, out, stitch_shape(sinograms.shape(), options),
                 InPlace::refused);
    stream_slices(context, sinograms, out, 1, [&](const Array& in, const Array& target) {
        stitch_stack(context, in, target, options);
    });
}

Array stitch(const Context& context, const Reader& sinograms, const StitchOptions& options) {
    Array out = context.empty(DType::f32, stitch_shape(sinograms.shape(), options));
    stitch_into(context, sinograms, out, options);
    return out;
}

void stitch_into(const Context& context, const Reader& sinograms, const Writer& out,
                 const StitchOptions& options) {
    stitch_quietly(context, sinograms, out, options);
    warn_about_stitch(context, sinograms.shape(), options);
}

} // namespace powertrain::sino
