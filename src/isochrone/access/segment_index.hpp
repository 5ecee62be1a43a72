#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "isochrone/access/travel.hpp"

namespace powertrain::isochrone {

struct SegmentBox {
    Spot low;
    Spot high;
    std::uint32_t segment;
};

/// Appends the segments whose boxes meet the one from `low` to `high`. Several threads may call it.
using SegmentIndex =
    std::function<void(const Spot& low, const Spot& high, std::vector<std::uint32_t>& found)>;

/// R-trees of Boost.Geometry. A build without the option `rtree` takes only small networks.
SegmentIndex index_segments(std::vector<SegmentBox> boxes);

} // namespace powertrain::isochrone
