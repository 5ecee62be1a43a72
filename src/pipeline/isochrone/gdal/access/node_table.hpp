#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "isochrone/access/travel.hpp"

namespace powertrain::isochrone {

/// Finds nodes' numbers by keys that the caller keeps, in a tenth of std::unordered_map's memory.
class NodeTable {
public:
    explicit NodeTable(std::size_t room) : slots_(std::bit_ceil(2 * room + 2), no_node) {}

    [[nodiscard]] std::size_t room() const noexcept { return slots_.size() / 2; }

    /// The entry of the node that `is_wanted`, or else the one for it, which holds no_node.
    template <class Test> std::uint32_t& entry(std::uint64_t hash, const Test& is_wanted) {
        for (std::size_t at = hash * 0x94d049bb133111ebU >> std::countl_zero(slots_.size() - 1);;
             at = (at + 1) & (slots_.size() - 1)) {
            if (slots_[at] == no_node || is_wanted(slots_[at])) {
                return slots_[at];
            }
        }
    }

private:
    std::vector<std::uint32_t> slots_;
};

} // namespace powertrain::isochrone
