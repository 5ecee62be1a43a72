#pragma once

#include <powertrain/io/access.hpp>

#include "python/binding.hpp"

// What the bindings of accessibility and of smoothing both take.
namespace powertrain::python {

template <> struct Converter<isochrone::FrictionUnits> : EnumConverter<isochrone::FrictionUnits> {
    static constexpr std::array names{"min/m", "km/h"};
    static constexpr std::array values{isochrone::FrictionUnits::minutes_per_metre,
                                       isochrone::FrictionUnits::km_per_hour};
};

POWERTRAIN_HANDLE(isochrone::Travel, "a Network or a Friction");
POWERTRAIN_ENUM(isochrone::Corners, open, closed);
POWERTRAIN_ENUM(io::TravelMode, walk, bike);
POWERTRAIN_ENUM(io::Direction, both, oneway, forward);
POWERTRAIN_OPTIONS(io::TravelOptions, layer, nodes, crs, encoding, mode, speed, time_field,
                   direction, reverse, max_snap, min_piece, units, neighbours, corners);

void bind_access(nb::module_& module);

} // namespace powertrain::python
