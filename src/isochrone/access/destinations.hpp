#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isochrone/access/search.hpp"

namespace powertrain::isochrone {

/// As in cl/isochrone/totals.cl.
struct TotalBand {
    enum class Kind : std::uint32_t {
        sum,
        mean,
        nearest,
        /// A sum as two rows, a float and a power of two, for those too faint for a float.
        split_sum
    };

    Kind kind;
    Decay decay;
    std::uint32_t row;
    std::uint32_t limit;
    float rate;
    std::array<std::uint32_t, 2> columns;
    std::array<std::int32_t, 2> peaks;
};

struct DestinationState {
    static const DestinationState& of(const Destinations& destinations) {
        return *destinations.state_;
    }

    DestinationState(Locations of_places, AccessOptions asked)
        : places(std::move(of_places)), options(std::move(asked)) {}

    /// Makes the bands for all origins that are placed.
    void total(const Locations& origins, const Array& out, const Progress& progress) const;

    Locations places;
    AccessOptions options;
    std::optional<PlaceLists> lists;
    /// i32 (columns, places, 2): a float's bits and a power of two.
    Array columns;
    std::vector<TotalBand> bands;
    Array bands_on_device;
    /// Without a limit, for each band: what Searches::nearest_of gave.
    std::vector<Array> nearest;
};

/// The checks that need no input.
void check_access_options(const AccessOptions& options, bool has_demand);

} // namespace powertrain::isochrone
