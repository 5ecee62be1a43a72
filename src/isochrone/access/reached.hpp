#pragma once

#include <cstdint>
#include <span>

#include "isochrone/access/search.hpp"

namespace powertrain::isochrone {

struct Trip {
    std::uint32_t origin;
    std::uint32_t place;
    std::uint32_t milliseconds;
};

/// Hands over the trips within reach, by origin and then by place, for a run of origins at a time:
/// those before `end`.
void for_each_trips(const Locations& origins, const Locations& places, const TripOptions& options,
                    FunctionRef<void(std::span<const Trip> trips, std::size_t end)> take);

/// Catchments among the cells of a raster.
class ReachedCells {
public:
    /// `centres` are those of all its cells, row by row.
    ReachedCells(const Travel& travel, std::span<const Point> centres, std::size_t width,
                 double minutes, std::size_t memory);

    [[nodiscard]] const Locations& cells() const noexcept { return cells_; }

    /// Adds the catchments of those of `pivot_cells` that lie in the masks' rows.
    void add_to(const Array& masks, const MaskOptions& options,
                std::span<const std::uint32_t> pivot_cells, const Progress& progress = {}) const;

private:
    std::uint32_t limit_;
    Locations cells_;
    PlaceLists lists_;
    std::size_t width_;
    std::size_t memory_;
};

} // namespace powertrain::isochrone
