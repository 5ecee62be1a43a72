#include "pipeline/isochrone/catchments.hpp"

#include <algorithm>
#include <utility>

#include "isochrone/masks.hpp"
#include "runtime/chunk_pipeline.hpp"
#include "support/arithmetic.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"

namespace powertrain::isochrone {
namespace {

std::unique_ptr<CatchmentSource>
open_catchments(const Context& context, const Tile& tile, const std::filesystem::path& path,
                [[maybe_unused]] const io::IsochroneMaskOptions& options) {
    if (extension_of(path) == ".npy" || extension_of(path) == ".npz") {
        return open_lists(context, tile, path);
    }
    if constexpr (features::gdal) {
        return names_tiff(path) ? open_stored_masks(tile, path)
                                : open_polygons(context, tile, path, options);
    } else {
        features::throw_missing("gdal", path.string());
    }
}

} // namespace

MaskStrips::MaskStrips(const Context& context, const Tile& tile, const std::filesystem::path& path,
                       io::IsochroneMaskOptions options)
    : context_(context), tile_(tile), path_(path), options_(std::move(options)),
      source_(open_catchments(context, tile, path, options_)),
      size_(source_->size().value_or(options_.size.value_or(default_size))) {
    if (options_.size.value_or(size_) != size_) {
        throw FileError(path.string(), concat("holds masks for a window size of ", size_, ", not ",
                                              options_.size.value_or(size_)));
    }
}

io::IsochroneReport MaskStrips::run(const OnStrip& on_strip, const OnComplete& on_complete) {
    const std::size_t height = tile_.grid.height();
    const std::size_t width = tile_.grid.width();
    const std::size_t source_memory = runtime::memory_budget(context_, options_.memory).total / 2;
    // Each further strip costs a whole pass over the catchments, so by default masks may be large.
    const std::size_t mask_memory =
        std::min(options_.memory != 0 ? source_memory : context_.device().memory / 2,
                 context_.device().max_allocation);
    const std::size_t row_bytes = width * words_in_mask(size_) * sizeof(std::uint32_t);
    const std::size_t rows =
        ceil_div(height, ceil_div(height, std::max<std::size_t>(mask_memory / row_bytes, 1)));
    const std::size_t strips = ceil_div(height, rows);

    const DropCounter counter(context_);
    const Array room = context_.empty(DType::u32, {rows, width, size_, words_in_row(size_)});
    for (std::size_t strip = 0; strip < strips; ++strip) {
        const std::size_t first_row = strip * rows;
        const Array masks = room.slice(0, 0, std::min(rows, height - first_row));
        fill(context_, masks, 0);
        const auto progress = [&](std::size_t done, std::size_t total) {
            constexpr std::size_t steps = 1000;
            if (options_.progress && total > 0) {
                options_.progress(strip * steps + done * steps / total, strips * steps);
            }
        };
        const auto complete = [&](std::size_t pivot) {
            if (strips == 1 && on_complete) {
                on_complete(masks, pivot);
            }
        };
        source_->fill({masks,
                       {.counter = counter, .first_row = first_row},
                       source_memory,
                       progress,
                       complete});
        on_strip(masks, first_row);
    }
    const Dropped dropped = source_->size() ? source_->dropped_before() : counter.read();
    warn_of(dropped);
    return {height, width, tile_.bands.extent(0), tile_.grid.pivots().size(), size_, dropped};
}

void MaskStrips::warn_of(const Dropped& dropped) const {
    if (dropped.size_needed == 0) {
        return;
    }
    const bool one = dropped.cells == 1;
    context_.warn(concat(
        path_.string(), ": ", dropped.cells, one ? " catchment cell lies" : " catchment cells lie",
        " outside the window of ", size_, one ? " and was" : " and were", " dropped; a size of ",
        dropped.size_needed, one ? " would hold it" : " would hold them",
        dropped.size_needed > max_size ? concat(", but the limit is ", max_size) : ""));
}

} // namespace powertrain::isochrone
