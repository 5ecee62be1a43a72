#include "isochrone/access/segment_index.hpp"
#include "support/features.hpp"

namespace powertrain::isochrone {

// Without an index every point looks at every segment, which does for the self-test.
SegmentIndex index_segments(std::vector<SegmentBox> boxes) {
    if (boxes.size() > 5000) {
        features::throw_missing("rtree", "a network of over 5,000 segments");
    }
    return [boxes = std::move(boxes)](const Spot& /*low*/, const Spot& /*high*/,
                                      std::vector<std::uint32_t>& found) {
        for (const SegmentBox& box : boxes) {
            found.push_back(box.segment);
        }
    };
}

} // namespace powertrain::isochrone
