#pragma once

#include <vector>

#include "isochrone/access/travel.hpp"

// The steps from a file's streets to a graph.
namespace powertrain::isochrone {

inline constexpr std::uint32_t network_arcs = 4;

/// Streets with the same two ends become the first of them, with the least time each way. Those
/// from a node to itself go.
void merge_streets(std::vector<Street>& streets, std::size_t nodes);

/// For each node, the number of its strongly connected piece, which is below `nodes`.
std::vector<std::uint32_t> connected_pieces(std::span<const Street> streets, std::size_t nodes);

/// TravelState::arcs. A node of more than network_arcs streets hands some to further nodes, which
/// lie no time away.
std::vector<std::uint32_t> arcs_of_streets(std::vector<Street> streets, std::size_t nodes);

} // namespace powertrain::isochrone
