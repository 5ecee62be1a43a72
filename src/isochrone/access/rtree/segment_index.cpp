#include "isochrone/access/segment_index.hpp"

#include <memory>

// Boost 1.74 includes headers that it has deprecated, and says so.
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry/algorithms/disjoint.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>

namespace powertrain::isochrone {
namespace {

using TreePoint = boost::geometry::model::point<double, 3, boost::geometry::cs::cartesian>;
using TreeBox = boost::geometry::model::box<TreePoint>;
using TreeEntry = std::pair<TreeBox, std::uint32_t>;
using SegmentTree = boost::geometry::index::rtree<TreeEntry, boost::geometry::index::linear<16>>;

TreeBox tree_box(const Position& low, const Position& high) {
    return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

} // namespace

SegmentIndex index_segments(std::vector<SegmentBox> boxes) {
    std::vector<TreeEntry> entries;
    entries.reserve(boxes.size());
    for (const SegmentBox& box : boxes) {
        entries.emplace_back(tree_box(box.low, box.high), box.segment);
    }
    boxes = std::vector<SegmentBox>();
    const auto tree = std::make_shared<const SegmentTree>(entries.begin(), entries.end());
    return [tree](const Position& low, const Position& high, std::vector<std::uint32_t>& found) {
        const auto keep = [&](const TreeEntry& entry) { found.push_back(entry.second); };
        tree->query(boost::geometry::index::intersects(tree_box(low, high)),
                    boost::make_function_output_iterator(keep));
    };
}

} // namespace powertrain::isochrone
