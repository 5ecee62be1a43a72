#include "python/access.hpp"

namespace powertrain::python {

template <> struct Converter<isochrone::Statistic> : EnumConverter<isochrone::Statistic> {
    using Enum = isochrone::Statistic;
    static constexpr std::array names{"sum", "nearest", "mean", "count", "2sfca"};
    static constexpr std::array values{Enum::sum, Enum::nearest, Enum::mean, Enum::count,
                                       Enum::two_step};
};

POWERTRAIN_HANDLE(io::Accessibility, "an Accessibility");
POWERTRAIN_ENUM(isochrone::Ground, plane, degrees, web_mercator);
POWERTRAIN_ENUM(isochrone::Decay, none, linear, exponential, gaussian);
POWERTRAIN_OPTIONS(isochrone::NetworkOptions, directed, reverse, speed, max_snap, min_piece, ground,
                   unit);
POWERTRAIN_OPTIONS(isochrone::FrictionOptions, units, neighbours, corners, nodata, ground, unit);
POWERTRAIN_OPTIONS(isochrone::AccessOptions, minutes, stats, decay, half, memory, progress);
POWERTRAIN_OPTIONS(isochrone::TripOptions, minutes, memory, progress);

POWERTRAIN_OPTIONS(io::MapGridOptions, like, cell);
POWERTRAIN_OPTIONS(io::AccessibilityOptions, travel, grid, access, values, tag, origins, demand,
                   demand_value, preview, preview_band, overwrite);
POWERTRAIN_OPTIONS(io::OutlineOptions, travel, grid, minutes, memory, progress, overwrite);
POWERTRAIN_OPTIONS(io::TravelTimeOptions, travel, trips, overwrite);
POWERTRAIN_RECORD(io::AccessibilityReport, names, titles, height, width, ids, crs, geotransform,
                  inputs);

namespace {

using isochrone::Travel;
using MaybeView = std::optional<HostView>;

isochrone::Locations checked_locations(const Travel& travel, const HostView& points,
                                       const char* name, const MaybeView& values = {}) {
    isochrone::Locations locations(travel, points);
    locations.check_placed(name, values);
    return locations;
}

HostArray access_of_points(const Travel& travel, const HostView& origins, const HostView& places,
                           const MaybeView& values, const MaybeView& homes, const MaybeView& people,
                           const isochrone::AccessOptions& options) {
    std::optional<isochrone::Demand> demand;
    if (homes && people) {
        demand = {checked_locations(travel, *homes, "the demand", people), *people};
    }
    const isochrone::Destinations destinations(
        checked_locations(travel, places, "the places", values), values, options, demand);
    return access(checked_locations(travel, origins, "the origins"), destinations).download();
}

} // namespace

void bind_access(nb::module_& module) {
    expose(module, "make_network",
           [](const Context& context, const HostView& nodes, const HostView& edges,
              const MaybeView& seconds, const isochrone::NetworkOptions& options) -> Travel {
               return isochrone::Network(context, nodes, edges, seconds, options);
           });
    expose(module, "make_friction",
           [](const Context& context, const HostView& cells, const GeoTransform& geotransform,
              const isochrone::FrictionOptions& options) -> Travel {
               return isochrone::Friction(context, cells, geotransform, options);
           });
    expose(module, "access", access_of_points);
    expose(module, "band_names", isochrone::band_names);
    expose(module, "travel_times",
           [](const Travel& travel, const HostView& origins, const HostView& places,
              const isochrone::TripOptions& options) {
               const isochrone::Locations from = checked_locations(travel, origins, "the origins");
               return travel_times(from, checked_locations(travel, places, "the places"), options);
           });
    expose(module, "draw_map", isochrone::draw_map);

    expose(module, "map_accessibility", io::map_accessibility);
    expose(module, "open_accessibility",
           [](const Context& context, const std::filesystem::path& travel,
              const std::filesystem::path& places, const io::AccessibilityOptions& options) {
               return io::Accessibility(context, travel, places, options);
           });
    expose(module, "accessibility_report", &io::Accessibility::report);
    expose(module, "accessibility_rows", &io::Accessibility::rows);
    expose(module, "write_accessibility", io::write_accessibility);
    expose(module, "write_isochrones", io::write_isochrones);
    expose(module, "write_travel_times", io::write_travel_times);
}

} // namespace powertrain::python
