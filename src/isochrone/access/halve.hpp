#pragma once

#include <algorithm>
#include <span>

#include "isochrone/access/travel.hpp"

namespace powertrain::isochrone {

struct SpotBounds {
    Spot low;
    Spot high;
};

/// Of a sample of the items, which are not empty.
template <class Item> SpotBounds sampled_bounds(std::span<Item> items, Spot Item::*spot) {
    SpotBounds bounds{items.front().*spot, items.front().*spot};
    for (std::size_t at = 0; at < items.size(); at += items.size() / 128 + 1) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            bounds.low[axis] = std::min(bounds.low[axis], (items[at].*spot)[axis]);
            bounds.high[axis] = std::max(bounds.high[axis], (items[at].*spot)[axis]);
        }
    }
    return bounds;
}

/// Arranges the items so that those before `cut` lie on one side of the rest, and neither part is
/// long and thin. Only speed depends on how well it does.
template <class Item> void halve(std::span<Item> items, std::size_t cut, Spot Item::*spot) {
    const SpotBounds first = sampled_bounds(items.first(cut), spot);
    const SpotBounds second = sampled_bounds(items.subspan(cut), spot);
    Spot extent{};
    Spot overlap{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [lowest, low] = std::minmax(first.low[axis], second.low[axis]);
        const auto [high, highest] = std::minmax(first.high[axis], second.high[axis]);
        extent[axis] = highest - lowest;
        overlap[axis] = high - low;
    }
    const std::size_t longest = std::max_element(extent.begin(), extent.end()) - extent.begin();
    // The first cuts would keep all other cores waiting, and a map's rows need none.
    for (std::size_t axis = 0; axis < 3 && items.size() > 65536; ++axis) {
        if (16 * overlap[axis] <= extent[axis] && 16 * extent[axis] >= extent[longest]) {
            return;
        }
    }
    std::nth_element(
        items.begin(), items.begin() + static_cast<std::ptrdiff_t>(cut), items.end(),
        [=](const Item& a, const Item& b) { return (a.*spot)[longest] < (b.*spot)[longest]; });
}

} // namespace powertrain::isochrone
