#include <powertrain/sinogram/stripes.hpp>

#include <algorithm>
#include <cmath>

#include "runtime/tuning.hpp"
#include "sinogram/row_pass.hpp"
#include "sinogram/scratch.hpp"
#include "sinogram/sorted_columns.hpp"
#include "support/arithmetic.hpp"
#include "support/require.hpp"

namespace powertrain::sino {
namespace {

constexpr std::string_view stripes_step = "sino remove_stripes";
constexpr std::size_t max_median = 255;

/// The steps of StripeMethod::all that come before the sorting one, on transmission and in place.
class WideStripes {
public:
    WideStripes(const Context& context, const StripeOptions& options, const Array& stack)
        : context_(context), options_(options), stack_(stack), slices_(stack.extent(0)),
          angles_(stack.extent(1)), columns_(stack.extent(2)),
          parts_(std::min<std::size_t>(ceil_div(angles_, 16), 32)),
          ratios_(context.empty(DType::f32, {slices_, columns_, 1})) {}

    /// Interpolates across the columns that fluctuate far more or less than their neighbours.
    void bridge_dead_columns() const {
        const Array profile = fluctuations();
        const Array medians = SortedColumns(context_, profile).medians(context_, options_.large);
        kernel("over_neighbours")({columns_, 1, slices_}, profile, medians, ratios_,
                                  as_int(medians.extent(2)), as_int(columns_));
        const Array neighbours = context_.empty(DType::i32, {slices_, columns_, 2});
        const Array dead = context_.zeros(DType::i32, {slices_});
        kernel("sound_neighbours")({columns_, 1, slices_}, ratios_, odd_limits(), neighbours, dead,
                                   as_int(columns_));
        kernel("bridge_dead")({columns_, parts_, slices_}, WithOffset{stack_}, steps_of(stack_),
                              neighbours, dead, as_int(parts_), as_int(angles_), as_int(columns_));
    }

    /// Brings each column to the level of a wide median, or replaces it by that.
    void level_columns() const {
        const SortedColumns sorted(context_, stack_);
        const Array medians = sorted.medians(context_, options_.large);
        const std::int32_t pitch = as_int(sorted.keys.extent(2));
        const Array sums = context_.empty(DType::f32, {slices_, columns_, parts_, 2});
        kernel("trimmed_sums")({columns_ * parts_, 1, slices_}, sorted.keys, medians, sums,
                               as_int(parts_), as_int(angles_), pitch, as_int(columns_));
        kernel("over_medians")({columns_, 1, slices_}, sums, ratios_, as_int(parts_),
                               as_int(columns_));
        kernel("level_columns")({columns_ * parts_, 1, slices_}, sorted.keys, medians, ratios_,
                                odd_limits(), as_int(parts_), pitch, as_int(columns_));
        sorted.unsort(context_, medians, stack_);
    }

private:
    [[nodiscard]] Kernel kernel(std::string_view name) const {
        return plain_kernel(context_, "sinogram/wide_stripes.cl", name);
    }

    /// As sinograms of one row.
    [[nodiscard]] Array fluctuations() const {
        const Array sums = context_.empty(DType::f32, {slices_, parts_, columns_});
        const std::size_t lanes = runtime::tuned(context_, "sino.lanes");
        const Kernel strays =
            plain_kernel(context_, "sinogram/fluctuation.cl", "fluctuation", lanes);
        strays({ceil_div(columns_, lanes), parts_, slices_}, WithOffset{stack_}, steps_of(stack_),
               sums, as_int(parts_), as_int(angles_), as_int(columns_));
        Array profile = context_.empty(DType::f32, {slices_, 1, columns_});
        kernel("add_parts")({columns_, 1, slices_}, sums, profile, as_int(parts_),
                            as_int(columns_));
        return profile;
    }

    [[nodiscard]] Array odd_limits() const {
        const SortedColumns sorted(context_, ratios_);
        Array limits = context_.empty(DType::f32, {slices_, 2});
        kernel("odd_limits")({slices_}, sorted.keys, limits, static_cast<float>(options_.snr),
                             as_int(sorted.keys.extent(2)), as_int(columns_), as_int(slices_));
        return limits;
    }

    const Context& context_;
    const StripeOptions& options_;
    Array stack_;
    std::size_t slices_;
    std::size_t angles_;
    std::size_t columns_;
    /// Of a sum along a column.
    std::size_t parts_;
    Array ratios_;
};

void remove_narrow_stripes(const Context& context, std::size_t size, const Array& in,
                           const Array& out) {
    const SortedColumns sorted(context, in);
    sorted.unsort(context, sorted.medians(context, size), out);
}

void remove_all_stripes(const Context& context, const StripeOptions& options, std::size_t size,
                        const Array& in, const Array& out) {
    const RowPass rescale(context, "sinogram/change_scale.cl", "change_scale", {}, out);
    const auto change_scale = [&](const Array& from, bool back) {
        rescale(WithOffset{from}, steps_of(from), WithOffset{out}, steps_of(out), int{back},
                as_int(out.extent(2)), as_int(out.extent(1)));
    };
    change_scale(in, false);
    const WideStripes wide(context, options, out);
    wide.bridge_dead_columns();
    wide.level_columns();
    remove_narrow_stripes(context, size, out, out);
    change_scale(out, true);
}

/// Checks all the options.
std::size_t sorting_size(const StackExtents& extents, const StripeOptions& options) {
    require_within(stripes_step, "angles", extents.angles, max_extent);
    const std::size_t size = options.size.value_or(
        extents.columns > 2000 ? 21 : std::max<std::size_t>(5, extents.columns / 100));
    require(size >= 1 && size <= max_median, stripes_step, ": the size must be from 1 to ",
            max_median, ", not ", size);
    require(options.large % 2 == 1 && options.large <= max_median, stripes_step,
            ": the large size must be odd and from 1 to ", max_median, ", not ", options.large);
    require(std::isfinite(options.snr) && options.snr > 0, stripes_step,
            ": the snr must be a positive number, not ", options.snr);
    if (options.method == StripeMethod::all) {
        require_within(stripes_step, "columns", extents.columns, max_extent);
    }
    return size;
}

std::size_t sorted_entries(const StackExtents& extents) {
    return extents.columns * SortedColumns::pitch_for(extents.angles);
}

std::size_t stripes_batch(const Context& context, const StackExtents& extents) {
    const std::size_t entries = std::min(runtime::tuned(context, "sino.sort.batch") << 20U,
                                         context.device().max_allocation / sizeof(float));
    return std::clamp<std::size_t>(entries / sorted_entries(extents), 1, extents.slices);
}

} // namespace

std::size_t stripes_scratch(const Context& context, const Shape& sinograms,
                            const StripeOptions& options) {
    const StackExtents extents = sinogram_extents(stripes_step, sinograms);
    sorting_size(extents, options);
    // A key, an origin and a median.
    return stripes_batch(context, extents) * sorted_entries(extents) * 10;
}

Array remove_stripes(const Context& context, const Reader& sinograms,
                     const StripeOptions& options) {
    Array out = context.empty(DType::f32, sinograms.shape());
    remove_stripes_into(context, sinograms, out, options);
    return out;
}

void remove_stripes_into(const Context& context, const Reader& sinograms, const Writer& out,
                         const StripeOptions& options) {
    const StackExtents extents = sinogram_extents(stripes_step, sinograms.shape());
    require_step(stripes_step, sinograms, out, sinograms.shape(), InPlace::allowed);
    const std::size_t size = sorting_size(extents, options);
    const auto remove = [&](const Array& in, const Array& target) {
        if (options.method == StripeMethod::all) {
            remove_all_stripes(context, options, size, in, target);
        } else {
            remove_narrow_stripes(context, size, in, target);
        }
    };
    stream_slices(context, sinograms, out, 1, [&](const Array& in, const Array& target) {
        in_batches(in, target, stripes_batch(context, extents), remove);
    });
}

} // namespace powertrain::sino
