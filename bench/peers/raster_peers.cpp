#include "peers/raster_peers.hpp"

#include <cmath>

#include "reference/compare.hpp"
#include "reference/downsample.hpp"
#include "reference/transform.hpp"

namespace powertrain::bench {

std::array<double, 6> forward_matrix(const HostArray& image, double angle) {
    const auto [right, down] =
        transform_placement({image.extent(1), image.extent(0)}, {.angle = angle}).translate;
    return {std::cos(angle), -std::sin(angle), right, std::sin(angle), std::cos(angle), down};
}

void check_peer_pyramid(const HostArray& image, const HostView& first_level) {
    const std::size_t last = first_level.extent(0) - 1;
    reference::require_match("the peer's pyramid", first_level.slice(0, last, last + 1),
                             reference::downsample(image.slice(0, 2 * last, image.extent(0))),
                             {.absolute = 1});
}

void check_peer_transform(const HostArray& image, double angle, const HostView& turned) {
    // OpenCV snaps positions to 1/32 pixel, and NPP does not fade the edge.
    const std::size_t middle = turned.extent(0) / 2;
    reference::require_match("the peer's transform", turned.slice(0, middle, middle + 1),
                             reference::transform_rows(image, {.angle = angle}, middle, 1),
                             {.absolute = 8, .share = 0.98});
}

} // namespace powertrain::bench
