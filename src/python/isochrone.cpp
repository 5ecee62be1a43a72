#include <powertrain/io/isochrone.hpp>

#include "python/access.hpp"

namespace powertrain::python {

template <> struct Converter<isochrone::Point> {
    static isochrone::Point from(nb::handle value) {
        const auto [x, y] = from_python<std::array<double, 2>>(value);
        return {x, y};
    }
};

/// (pivot, polygons)
template <> struct Converter<isochrone::Catchment> {
    static isochrone::Catchment from(nb::handle value) {
        const std::vector<nb::object> pair = items_of(value, 2);
        return {from_python<std::size_t>(pair[0]),
                from_python<std::vector<isochrone::Polygon>>(pair[1])};
    }
};

POWERTRAIN_HANDLE(isochrone::Grid, "a Grid");
POWERTRAIN_HANDLE(isochrone::DropCounter, "a DropCounter");
POWERTRAIN_ENUM(isochrone::Edge, centred, legacy);
POWERTRAIN_ENUM(isochrone::Missing, zero, skip);
POWERTRAIN_OPTIONS(isochrone::MaskOptions, size, counter, first_row);
POWERTRAIN_OPTIONS(isochrone::SmoothOptions, sigma, edge, missing, nodata, first_row, first_column);
POWERTRAIN_RECORD(isochrone::Dropped, cells, size_needed);

POWERTRAIN_ENUM(io::IsochroneTileOutcome::Status, done, skipped, failed);
POWERTRAIN_RECORD(io::IsochroneReport, height, width, bands, pivots, size, dropped);
POWERTRAIN_RECORD(io::IsochroneTile, name, raster, catchments, output, preview);
POWERTRAIN_RECORD(io::IsochroneTileOutcome, tile, status, error, report, seconds);
POWERTRAIN_OPTIONS(io::IsochroneOptions, size, sigma, edge, missing, nodata, names, id_field, layer,
                   preview, preview_band, memory, progress, no_ids, overwrite, minutes, travel);
POWERTRAIN_OPTIONS(io::IsochroneMaskOptions, size, nodata, id_field, layer, memory, progress,
                   no_ids, overwrite, minutes, travel);
POWERTRAIN_OPTIONS(io::IsochroneBatchOptions, tile, overwrite, jobs, on_tile, progress);

void bind_isochrone(nb::module_& module) {
    using isochrone::Grid;
    expose(module, "make_grid_index",
           [](const Context& context, const Reader& cell_ids, const Reader& pivot_ids,
              std::optional<double> nodata) {
               return Grid::from_readers(context, cell_ids, pivot_ids, nodata);
           });
    expose(module, "pivots",
           [](const Grid& grid) { return HostView(grid.pivots(), {grid.pivots().size()}); });
    expose(module, "pivot_cells", [](const Grid& grid) {
        return HostView(grid.pivot_cells(), {grid.pivot_cells().size()});
    });
    expose(module, "make_drop_counter",
           [](const Context& context) { return isochrone::DropCounter(context); });
    expose(module, "read_dropped", &isochrone::DropCounter::read);
    expose(module, "masks_shape", isochrone::masks_shape);
    expose(module, "masks_from_lists", isochrone::masks_from_lists);
    expose(module, "masks_from_lists_into", isochrone::masks_from_lists_into);
    expose(module, "add_lists", isochrone::add_lists);
    expose(module, "masks_from_polygons", isochrone::masks_from_polygons);
    expose(module, "masks_from_polygons_into", isochrone::masks_from_polygons_into);
    expose(module, "add_polygons", isochrone::add_polygons);
    expose(module, "masks_from_travel", isochrone::masks_from_travel);
    expose(module, "smooth", isochrone::smooth);
    expose(module, "smooth_into", isochrone::smooth_into);
    expose(module, "to_table", isochrone::to_table);

    expose(module, "smooth_isochrones", io::smooth_isochrones);
    expose(module, "store_isochrone_masks", io::store_isochrone_masks);
    expose(module, "find_isochrone_tiles", io::find_isochrone_tiles);
    expose(module, "smooth_listed_tiles", io::smooth_listed_tiles);
    expose(module, "is_finished", io::is_finished);
    expose(module, "smooth_isochrone_tiles", io::smooth_isochrone_tiles);
    bind_access(module);
}

} // namespace powertrain::python
