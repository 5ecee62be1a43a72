#include "imaging/resize_tables.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "imaging/resize_options.hpp"
#include "runtime/builtin_kernel.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/small_upload.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::imaging {
namespace {

/// SOURCE_WORDS, which keeps the entries aligned for the widest vector.
constexpr std::size_t source_words = 32;
static_assert(sizeof(ResizeSource) == 4 * source_words, "it has no padding");

/// A work-item reads the entries of all its pixels, also those past the edge.
std::size_t entry_words(std::size_t side, ResizeMethod method) {
    return round_up(side, 16) * (method <= ResizeMethod::linear_opencv ? 2 : 4);
}

std::uint32_t room_for_weights(const ResizeAxis& axis, ResizeMethod method) {
    if (method <= ResizeMethod::linear_opencv) {
        return 0;
    }
    const auto from = static_cast<std::size_t>(axis.from);
    const double reach = filter_reach(method, from, static_cast<std::size_t>(axis.to));
    const std::size_t taps = std::min(static_cast<std::size_t>(2 * reach) + 2, from);
    // Quads begin at multiples of four.
    return static_cast<std::uint32_t>(round_up(taps + 3, 4));
}

std::size_t weight_words(const ResizeAxis& axis) {
    return static_cast<std::size_t>(std::min(axis.to, axis.extent)) * axis.room;
}

/// What the weights of resize_tables.cl's write_box add up to.
float box_total(const ResizeAxis& axis) {
    const auto box = static_cast<std::uint32_t>(axis.from / std::gcd(axis.from, axis.to));
    return static_cast<float>(box) / static_cast<float>(std::bit_ceil(box));
}

bool takes_rows_first(const ResizeSource& source, ResizeRounding rounding) {
    const std::int64_t rows_lost = source.down.from - source.down.to;
    const std::int64_t columns_lost = source.across.from - source.across.to;
    const bool is_a_sliver = source.down.from > std::int64_t{100} * source.across.from;
    return rows_lost > 0 && ((rounding == ResizeRounding::pillow && rows_lost > 2 * columns_lost) ||
                             (rounding == ResizeRounding::pillow12 && is_a_sliver));
}

} // namespace

bool weighs_by_alpha(const ResizeOptions& options, std::size_t channels) {
    return options.weigh_by_alpha && result_channels(options, channels) % 2 == 0 &&
           options.interpolation != Interpolation::nearest;
}

ResizeMethod method_of(const ResizeOptions& options, std::size_t channels) {
    const bool fixed_point = is_fixed_point(options.rounding);
    const bool weighs = options.nodata || weighs_by_alpha(options, channels);
    switch (options.interpolation) {
    case Interpolation::nearest:
        return fixed_point ? ResizeMethod::fixed_nearest
               : weighs    ? ResizeMethod::nearest_spans
                           : ResizeMethod::nearest;
    case Interpolation::area: return fixed_point ? ResizeMethod::fixed_box : ResizeMethod::area;
    case Interpolation::cubic: return ResizeMethod::fixed_cubic;
    case Interpolation::lanczos: return ResizeMethod::fixed_lanczos;
    default: break;
    }
    if (fixed_point || options.antialias) {
        return fixed_point ? ResizeMethod::fixed_linear : ResizeMethod::antialias;
    }
    return weighs                                       ? ResizeMethod::linear_spans
           : options.rounding == ResizeRounding::opencv ? ResizeMethod::linear_opencv
                                                        : ResizeMethod::linear;
}

double filter_reach(ResizeMethod method, std::size_t from, std::size_t to) {
    const double spread = std::max(static_cast<double>(from) / static_cast<double>(to), 1.0);
    switch (method) {
    case ResizeMethod::area:
    case ResizeMethod::fixed_box: return spread / 2;
    case ResizeMethod::antialias:
    case ResizeMethod::fixed_linear: return spread;
    case ResizeMethod::fixed_cubic: return 2 * spread;
    case ResizeMethod::fixed_lanczos: return 3 * spread;
    default: return 1;
    }
}

void place_source(ResizeSource& source, const Placement& placement, ResizeMethod method,
                  ResizeRounding rounding) {
    const auto place_axis = [method](ResizeAxis& axis, std::size_t to, std::ptrdiff_t start,
                                     std::size_t extent) {
        axis.to = static_cast<std::int32_t>(to);
        axis.start = static_cast<std::int32_t>(start);
        axis.extent = static_cast<std::int32_t>(extent);
        axis.room = room_for_weights(axis, method);
        axis.bits = 22;
    };
    const Size inner = placement.inner;
    place_axis(source.across, inner.width, placement.left, placement.output.width);
    place_axis(source.down, inner.height, placement.top, placement.output.height);
    source.divisor =
        method == ResizeMethod::area ? box_total(source.across) * box_total(source.down) : 1;
    source.inverse_divisor = 1 / source.divisor;
    source.halves = placement.source == Size{2 * inner.width, 2 * inner.height} ? 1 : 0;
    source.rows_first = takes_rows_first(source, rounding) ? 1 : 0;
}

std::size_t table_bytes(const ResizeSource& source, Size output, ResizeMethod method) {
    return 4 *
           (source_words + entry_words(output.width, method) + entry_words(output.height, method) +
            weight_words(source.across) + weight_words(source.down));
}

ResizeTables resize_tables(const Context& context, std::span<ResizeSource> sources, Size output,
                           ResizeMethod method, ResizeRounding rounding) {
    const std::size_t first_row = source_words + entry_words(output.width, method);
    const std::size_t picture_step = first_row + entry_words(output.height, method);
    std::size_t words = sources.size() * picture_step;
    for (ResizeSource& source : sources) {
        for (ResizeAxis* const axis : {&source.across, &source.down}) {
            axis->weights = static_cast<std::uint32_t>(words);
            words += weight_words(*axis);
        }
    }
    require(words <= std::numeric_limits<std::int32_t>::max(),
            "resize: the batch's pictures are too long for one call; split it");

    ResizeTables tables{.words = {},
                        .picture_step = static_cast<std::uint32_t>(picture_step),
                        .first_row = static_cast<std::uint32_t>(first_row)};
    const std::int32_t fits_16_bits = rounding == ResizeRounding::torch ? 1 : 0;
    const std::int32_t in_quads = runtime::tuned(context, "resize.lanes") == 1 ? 1 : 0;
    const auto make = [&] {
        const Kernel kernel = runtime::builtin_kernel(
            context, "imaging/resize_tables.cl", "resize_tables",
            {{"EMULATES_DOUBLES", runtime::tuned(context, "resize.emulates_doubles")}},
            {runtime::tuned(context, "resize.table_group")});
        // Few sizes, so that the pool's buffers are found again.
        Array made = context.empty(DType::u32, {round_up(words, std::bit_floor(words) / 2)});
        kernel(runtime::whole_groups(kernel, {1, 2, sources.size()}),
               runtime::upload_small(context, std::as_bytes(sources)), made, tables.picture_step,
               tables.first_row, method, fits_16_bits, in_quads);
        return made;
    };
    runtime::TableKey key("resize.tables", method, fits_16_bits, in_quads);
    tables.words =
        sources.size() > 1
            ? make()
            : runtime::cached_on_device(context, key.with_list<ResizeSource>(sources), make);
    return tables;
}

} // namespace powertrain::imaging
