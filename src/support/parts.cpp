#include "support/parts.hpp"

#include <algorithm>

#include "support/parallel.hpp"

namespace powertrain {

std::size_t part_bytes_for(std::size_t bytes) {
    // Smaller parts cost more in hand-overs than they gain; larger ones overlap less.
    constexpr std::size_t smallest = std::size_t{512} << 10U;
    constexpr std::size_t largest = std::size_t{8} << 20U;
    return std::clamp(2 * bytes / std::max<std::size_t>(host_threads(), 4), smallest, largest);
}

std::vector<Section> parts_of(const Endpoint& endpoint, std::size_t part_bytes) {
    return cut_into_sections(endpoint.shape(), {.elements = part_bytes / size_of(endpoint.dtype()),
                                                .grain = endpoint.storage().block,
                                                .phase = endpoint.start(),
                                                .dense = true});
}

} // namespace powertrain
