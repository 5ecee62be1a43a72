#include "pipeline/isochrone/catchments.hpp"

#include <algorithm>
#include <utility>

#include "io/formats.hpp"
#include "io/npz_stream.hpp"
#include "isochrone/masks.hpp"
#include "runtime/driver.hpp"
#include "support/arithmetic.hpp"
#include "support/features.hpp"

namespace powertrain::isochrone {
namespace {

std::unique_ptr<CatchmentSource> open_catchments(const Context& context, const Tile& tile,
                                                 const std::filesystem::path& path,
                                                 const io::IsochroneMaskOptions& options,
                                                 [[maybe_unused]] LastTravel& last) {
    const io::Specimen specimen = specimen_of_input(path);
    if (io::holds_numpy_array(specimen)) {
        require(!options.minutes, path.string(),
                ": holds lists, and --minutes is for streets or friction");
        return open_lists(context, tile, path);
    }
    if constexpr (features::gdal) {
        return options.minutes     ? open_travel(context, tile, path, options, last)
               : is_tiff(specimen) ? open_stored_masks(context, tile, path)
                                   : open_polygons(context, tile, path, options);
    } else {
        features::throw_missing("gdal", path.string());
    }
}

} // namespace

MaskStrips::MaskStrips(const Context& context, const Tile& tile, const std::filesystem::path& path,
                       io::IsochroneMaskOptions options, LastTravel& last, bool fixed)
    : context_(context), tile_(tile), path_(path), options_(std::move(options)),
      source_(open_catchments(context, tile, path, options_, last)), size_(source_->size()) {
    if (size_ && options_.size.value_or(*size_) != *size_) {
        throw FileError(path.string(), concat("holds masks for a window size of ", *size_, ", not ",
                                              *options_.size));
    }
    if (!size_ && (options_.size || fixed)) {
        size_ = options_.size.value_or(default_size);
    }
}

io::IsochroneReport MaskStrips::run(const Listener& listener) {
    std::size_t size = size_.value_or(source_->least_size());
    // Most catchments fit the usual window, so one strip is made in the hope of that.
    const bool hopeful =
        !size_ && size == default_size && rows_in_strip(size) == tile_.grid.height();
    Dropped dropped = size_     ? pass(size, listener, false)
                      : hopeful ? pass(size, listener, true)
                                : pass(1, {}, true);
    if (!size_ && (dropped.size_needed != 0 || !hopeful)) {
        size = blaming(path_, [&] { return size_to_hold(dropped, size); });
        dropped = pass(size, listener, false);
    }
    dropped = source_->size() ? source_->dropped_before() : dropped;
    warn_of(dropped, size);
    return {tile_.grid.height(),
            tile_.grid.width(),
            tile_.bands.extent(0),
            tile_.grid.pivots().size(),
            size,
            dropped};
}

std::size_t MaskStrips::rows_in_strip(std::size_t size) const {
    // Each further strip costs a whole pass over the catchments, so by default masks may be large.
    const std::size_t memory =
        std::min(options_.memory != 0 ? runtime::memory_budget(context_, options_.memory).total / 2
                                      : context_.device().memory / 2,
                 context_.device().max_allocation);
    const std::size_t height = tile_.grid.height();
    const std::size_t row_bytes = tile_.grid.width() * words_in_mask(size) * sizeof(std::uint32_t);
    return ceil_div(height, ceil_div(height, std::max<std::size_t>(memory / row_bytes, 1)));
}

Dropped MaskStrips::pass(std::size_t size, const Listener& listener, bool tentative) {
    const std::size_t height = tile_.grid.height();
    const std::size_t rows = rows_in_strip(size);
    const std::size_t strips = ceil_div(height, rows);
    const DropCounter counter(context_);
    const auto holds_all = [&] { return !tentative || counter.read().size_needed == 0; };
    const Array room =
        context_.empty(DType::u32, {rows, tile_.grid.width(), size, words_in_row(size)});
    if (!tentative && listener.on_size) {
        listener.on_size(size);
    }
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
        // Asking the counter waits for the device, so this is done only now and then.
        const auto complete = [&, next = std::size_t{0}](std::size_t pivot) mutable {
            if (strips == 1 && listener.on_complete && pivot >= next) {
                next = pivot + tile_.grid.pivots().size() / 32;
                if (holds_all()) {
                    listener.on_complete(masks, pivot);
                }
            }
        };
        source_->fill({masks,
                       {.counter = counter, .first_row = first_row},
                       runtime::memory_budget(context_, options_.memory).total / 2,
                       progress,
                       complete});
        if (listener.on_strip && holds_all()) {
            if (tentative && listener.on_size) {
                listener.on_size(size);
            }
            listener.on_strip(masks, first_row);
        }
    }
    return counter.read();
}

void MaskStrips::warn_of(const Dropped& dropped, std::size_t size) const {
    if (dropped.size_needed == 0) {
        return;
    }
    const bool one = dropped.cells == 1;
    context_.warn(concat(
        path_.string(), ": ", dropped.cells, one ? " catchment cell lies" : " catchment cells lie",
        " outside the window of ", size, one ? " and was" : " and were", " dropped; a size of ",
        dropped.size_needed, one ? " would hold it" : " would hold them",
        dropped.size_needed > max_size ? concat(", but the limit is ", max_size) : ""));
}

} // namespace powertrain::isochrone
