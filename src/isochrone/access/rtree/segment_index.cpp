#include "isochrone/access/segment_index.hpp"

#include <bit>
#include <memory>

// Boost 1.74 includes headers that it has deprecated, and says so.
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry/algorithms/disjoint.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include "isochrone/access/halve.hpp"
#include "support/parallel.hpp"

namespace powertrain::isochrone {
namespace {

using TreePoint = boost::geometry::model::point<float, 3, boost::geometry::cs::cartesian>;
using TreeBox = boost::geometry::model::box<TreePoint>;
using TreeEntry = std::pair<TreeBox, std::uint32_t>;
using SegmentTree = boost::geometry::index::rtree<TreeEntry, boost::geometry::index::linear<16>>;

TreeBox tree_box(const Spot& low, const Spot& high) {
    return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

/// Packing a tree takes one core, so a large network is divided into districts.
struct District {
    SegmentTree tree;
    TreeBox bounds;
};

/// The number of districts is a power of two.
void plant_trees(std::span<SegmentBox> boxes, std::span<District> districts) {
    if (districts.size() > 1) {
        const std::size_t cut = boxes.size() / 2;
        const std::size_t each = districts.size() / 2;
        halve(boxes, cut, &SegmentBox::low);
        parallel_for(2, [&](std::size_t half) {
            plant_trees(half == 0 ? boxes.first(cut) : boxes.subspan(cut),
                        districts.subspan(half * each, each));
        });
        return;
    }
    std::vector<TreeEntry> entries;
    entries.reserve(boxes.size());
    for (const SegmentBox& box : boxes) {
        entries.emplace_back(tree_box(box.low, box.high), box.segment);
    }
    districts[0].tree = SegmentTree(entries.begin(), entries.end());
    districts[0].bounds = districts[0].tree.bounds();
}

} // namespace

SegmentIndex index_segments(std::vector<SegmentBox> boxes) {
    const auto districts = std::make_shared<std::vector<District>>(
        std::bit_floor(std::clamp<std::size_t>(boxes.size() / 8192, 1, 16)));
    plant_trees(boxes, *districts);
    return [districts](const Spot& low, const Spot& high, std::vector<std::uint32_t>& found) {
        const TreeBox box = tree_box(low, high);
        const auto keep = [&](const TreeEntry& entry) { found.push_back(entry.second); };
        for (const District& district : *districts) {
            if (!boost::geometry::disjoint(district.bounds, box)) {
                district.tree.query(boost::geometry::index::intersects(box),
                                    boost::make_function_output_iterator(keep));
            }
        }
    };
}

} // namespace powertrain::isochrone
