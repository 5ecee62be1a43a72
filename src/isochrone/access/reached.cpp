#include "isochrone/access/reached.hpp"

#include <algorithm>
#include <numeric>

#include "isochrone/masks.hpp"
#include "runtime/driver.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

constexpr auto every_place = [](std::size_t /*place*/) { return true; };

/// Their origins are from `first` to before `end`.
std::vector<Trip> sorted_trips(std::span<const Trip> trips, std::size_t first, std::size_t end) {
    std::vector<std::size_t> starts(end - first + 2);
    for (const Trip& trip : trips) {
        ++starts[trip.origin - first + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Trip> sorted(trips.size());
    for (const Trip& trip : trips) {
        sorted[starts[trip.origin - first + 1]++] = trip;
    }
    parallel_for(end - first, [&](std::size_t origin) {
        std::sort(sorted.data() + starts[origin], sorted.data() + starts[origin + 1],
                  [](const Trip& a, const Trip& b) { return a.place < b.place; });
    });
    return sorted;
}

} // namespace

void for_each_trips(const Locations& origins, const Locations& places, const TripOptions& options,
                    FunctionRef<void(std::span<const Trip> trips, std::size_t end)> take) {
    require_same_travel(origins, places);
    const LocationState& from = LocationState::of(origins);
    const Context& context = from.travel.context();
    const PlaceLists lists(places, false, every_place);
    Searches searches(origins, lists, limit_of(options.minutes), options.memory / 2);
    // There is room for all trips of one origin. The device counts those of a run in 32 bits.
    const runtime::MemoryBudget budget = runtime::memory_budget(context, options.memory);
    const std::size_t each = std::max<std::size_t>(places.size(), 1);
    const std::size_t room =
        std::max(each, std::min({budget.total / 8 / sizeof(Trip), budget.largest / sizeof(Trip),
                                 origins.size() * each}));
    const std::size_t longest_run = UINT32_MAX / each;
    const Array trips = context.empty(DType::u32, {room, 3});
    std::size_t run = std::min<std::size_t>(longest_run, std::max<std::size_t>(room / each, 256));
    for (std::size_t first = 0; first < origins.size();) {
        std::vector<std::uint32_t> numbers(std::min(run, origins.size() - first));
        std::iota(numbers.begin(), numbers.end(), first);
        const Array counter = context.zeros(DType::u32, {1});
        searches.run(from.order_of(numbers), [&] {
            searches.launch("isochrone/reached.cl", "list_trips", window_defines(), 1, trips,
                            static_cast<std::uint32_t>(room), counter);
        });
        const std::size_t count = counter.download().values<std::uint32_t>()[0];
        // The next run, or this one again, aims to fill half of the room.
        run = std::clamp<std::size_t>(numbers.size() * room / (2 * count + 1), 1,
                                      std::min(longest_run, 8 * run));
        if (count <= room) {
            const HostArray found = trips.slice(0, 0, count).download();
            take(sorted_trips({static_cast<const Trip*>(found.data()), count}, first,
                              first + numbers.size()),
                 first + numbers.size());
            first += numbers.size();
        }
        if (options.progress) {
            options.progress(first, origins.size());
        }
    }
}

HostArray travel_times(const Locations& origins, const Locations& places,
                       const TripOptions& options) {
    const auto all = std::make_shared<std::vector<Trip>>();
    for_each_trips(origins, places, options, [&](std::span<const Trip> trips, std::size_t /*end*/) {
        all->insert(all->end(), trips.begin(), trips.end());
    });
    return all->empty() ? HostArray(DType::u32, {0, 3})
                        : HostArray({all, all->data()}, DType::u32, {all->size(), 3});
}

ReachedCells::ReachedCells(const Travel& travel, std::span<const Point> centres, std::size_t width,
                           double minutes, std::size_t memory)
    : limit_(limit_of(minutes)), cells_(travel, view_of_points(centres), true),
      lists_(cells_, false, every_place), width_(width), memory_(memory) {}

void ReachedCells::add_to(const Array& masks, const MaskOptions& options,
                          std::span<const std::uint32_t> pivot_cells,
                          const Progress& progress) const {
    const LocationState& state = LocationState::of(cells_);
    const Context& context = state.travel.context();
    const MaskTarget target(context, Shape{cells_.size() / width_, width_}, masks, options);
    const auto first_cell = static_cast<std::uint32_t>(target.first_row * width_);
    std::vector<std::uint32_t> own;
    std::copy_if(pivot_cells.begin(), pivot_cells.end(), std::back_inserter(own),
                 [&](std::uint32_t cell) { return cell - first_cell < target.rows * width_; });
    Searches searches(cells_, lists_, limit_, memory_);
    const auto on_wave = [&] {
        searches.launch("isochrone/reached.cl", "mark_reached", window_defines(), 1,
                        static_cast<std::uint32_t>(width_), WithOffset{target.masks}, first_cell,
                        target.size, target.tallies, target.counting);
    };
    searches.run(state.order_of(own), on_wave, progress);
    target.finish(context, masks);
}

Array masks_from_travel(const Travel& travel, const Shape& shape, const GeoTransform& geotransform,
                        double minutes, const MaskOptions& options) {
    require(shape.rank() == 2 && shape.size() > 0 && shape.size() <= max_cells &&
                options.first_row < shape[0],
            "isochrone: the raster must be (H, W) with from 1 to ", max_cells,
            " cells, and hold row ", options.first_row, "; it is ", shape);
    require_window_size(options.size.value_or(1));
    const ReachedCells reached(travel, cell_centres(geotransform, whole_section(shape)), shape[1],
                               minutes, 0);
    std::vector<std::uint32_t> cells(shape.size());
    std::iota(cells.begin(), cells.end(), 0);
    require(LocationState::of(reached.cells()).any_placed(),
            "isochrone: no cell of the raster is placed; check the CRS");
    return masks_that_hold(travel.context(), {shape[0] - options.first_row, shape[1]}, options, 1,
                           [&](const Array& masks, const MaskOptions& settled) {
                               fill(travel.context(), masks, 0);
                               reached.add_to(masks, settled, cells);
                           });
}

} // namespace powertrain::isochrone
