#pragma once

#include <powertrain/wlcss/spot.hpp>

namespace powertrain::wlcss {

/// For each hit, whether it is correct, as evaluate_hits describes.
std::vector<bool> claim_events(std::span<const Hit> hits, std::span<const Event> events);

} // namespace powertrain::wlcss
