#pragma once

#include <cstddef>
#include <span>

#include <powertrain/isochrone.hpp>

namespace powertrain::reference {

/// A raster and its lists. NaN means no id.
struct IsochroneScene {
    /// f32 (B, H, W)
    HostArray bands;
    /// f64 (H, W)
    HostArray cell_ids;
    HostArray pivot_ids;
    /// (P, N) of i32, i64, f32 or f64
    HostArray lists;
};

/// Smooths the given rows of the raster, or all of them, in double precision: f32 (B, rows, W).
HostArray smooth_lists(const IsochroneScene& scene, std::size_t size,
                       const isochrone::SmoothOptions& options = {},
                       std::span<const std::size_t> rows = {});

isochrone::Dropped count_dropped(const IsochroneScene& scene, std::size_t size);

/// f64 lists of the cells that each catchment touches, with a row for each pivot up to the last.
HostArray lists_of_polygons(const HostView& cell_ids,
                            std::span<const isochrone::Catchment> catchments);

} // namespace powertrain::reference
