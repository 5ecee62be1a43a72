#pragma once

#include <cstddef>
#include <vector>

#include <powertrain/streams.hpp>

#include "support/sections.hpp"

namespace powertrain {

/// How large the parts should be in which the host's threads share a move of so many bytes.
std::size_t part_bytes_for(std::size_t bytes);

/// Runs of about `part_bytes` that follow the endpoint's blocks.
std::vector<Section> parts_of(const Endpoint& endpoint, std::size_t part_bytes);

} // namespace powertrain
