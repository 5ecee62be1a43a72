#include "isochrone/masks.hpp"

#include <algorithm>

#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::size_t tally_count = 32;
/// In words: a cache line each.
constexpr std::size_t tally_pitch = 32;

} // namespace

void require_window_size(std::size_t size) {
    require(size % 2 == 1 && size <= max_size,
            "isochrone: the window size must be odd and from 1 to ", max_size, ", not ", size);
}

std::size_t checked_mask_size(const ArrayLayout& masks, std::size_t height, std::size_t width,
                              std::size_t first_row, std::size_t first_column) {
    require_dtype("isochrone: the masks", masks, {DType::u32});
    require(masks.rank() == 4 && masks.extent(3) == words_in_row(masks.extent(2)),
            "isochrone: masks are (H, W, K, ceil(K / 32)), not ", masks.shape());
    require_window_size(masks.extent(2));
    require_not_empty("isochrone: the masks", masks);
    require(first_column < width && masks.extent(1) <= width - first_column && first_row < height &&
                masks.extent(0) <= height - first_row,
            "isochrone: masks of ", masks.shape(), " from row ", first_row, ", column ",
            first_column, " do not fit a raster of ", height, " rows and ", width, " columns");
    return masks.extent(2);
}

Shape masks_shape(const Grid& grid, const MaskOptions& options) {
    const std::size_t size = options.size.value_or(default_size);
    require_window_size(size);
    require(options.first_row < grid.height(), "isochrone: the first row ", options.first_row,
            " is not among the raster's ", grid.height());
    return {grid.height() - options.first_row, grid.width(), size, words_in_row(size)};
}

std::size_t size_to_hold(const Dropped& dropped, std::size_t least) {
    require(dropped.size_needed <= max_size, "isochrone: the catchments need a window of ",
            dropped.size_needed, " cells, and the limit is ", max_size,
            "; use larger cells, or choose a size to cut them to");
    return std::max(dropped.size_needed, least);
}

Array masks_that_hold(const Context& context, const Shape& cells, const MaskOptions& options,
                      std::size_t least,
                      FunctionRef<void(const Array& masks, const MaskOptions& options)> make) {
    const auto masks_of = [&](std::size_t size, const std::optional<DropCounter>& counter) {
        Array masks = context.empty(DType::u32, {cells[0], cells[1], size, words_in_row(size)});
        make(masks, {size, counter, options.first_row});
        return masks;
    };
    if (options.size) {
        return masks_of(*options.size, options.counter);
    }
    const DropCounter counter(context);
    Array masks = masks_of(least, counter);
    const std::size_t size = size_to_hold(counter.read(), least);
    return size == least ? masks : masks_of(size, {});
}

runtime::Defines window_defines() {
    return {{"TALLIES", tally_count}, {"TALLY_PITCH", tally_pitch}};
}

MaskTarget::MaskTarget(const Context& context, const Shape& raster, const Array& out,
                       const MaskOptions& options)
    : size(checked_mask_size(out, raster[0], raster[1], options.first_row, 0)),
      first_row(options.first_row), rows(out.extent(0)), counting(options.counter ? 1 : 0) {
    require(options.size.value_or(size) == size, "isochrone: the masks are for a window of ", size,
            ", not ", options.size.value_or(size));
    require(out.extent(1) == raster[1], "isochrone: the masks have ", out.extent(1),
            " columns and the raster has ", raster[1]);
    masks = contiguous(context, out);
    tallies = options.counter ? options.counter->tallies_ : context.empty(DType::u32, {1});
}

void MaskTarget::finish(const Context& context, const Array& out) const {
    if (!out.is_contiguous()) {
        copy_into(context, masks, out);
    }
}

DropCounter::DropCounter(const Context& context)
    : tallies_(context.zeros(DType::u32, {tally_count, tally_pitch})) {}

Dropped DropCounter::read() const {
    const HostArray tallies = tallies_.download();
    Dropped dropped;
    for (std::size_t number = 0; number < tally_count; ++number) {
        const auto tally = tallies.select(0, number).values<std::uint32_t>();
        dropped.cells += std::uint64_t{tally[1]} << 32U | tally[0];
        if (tally[2] != 0) {
            dropped.size_needed = std::max(dropped.size_needed, 2 * std::size_t{tally[2]} + 1);
        }
    }
    return dropped;
}

} // namespace powertrain::isochrone
