#include <algorithm>
#include <cstring>
#include <limits>

#include "isochrone/access/segment_index.hpp"
#include "isochrone/access/streets.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

constexpr double walking_speed = 4.8;
constexpr double closed_way = std::numeric_limits<double>::infinity();

struct Snap {
    std::uint32_t segment = no_node;
    double fraction = 0;
    double metres = 0;
    double millimetres = closed_way;
};

class NetworkState final : public TravelState {
public:
    NetworkState(const Context& on, std::span<const Point> points, std::vector<Street> streets,
                 const NetworkOptions& options)
        : TravelState(on), space_{options.ground, options.unit}, max_snap_(options.max_snap),
          gap_pace_(3600 / std::min(options.speed, walking_speed)), positions_(points.size()),
          segments_(std::move(streets)) {
        place_nodes(points);
        merge_streets(segments_, points.size());
        if (options.reverse) {
            for (Street& segment : segments_) {
                std::swap(segment.forth, segment.back);
            }
        }
        std::vector<std::uint32_t> words;
        parallel_for(2, [&](std::size_t task) {
            if (task == 0) {
                index_ = index_segments(snappable_boxes(options.min_piece));
            } else {
                words = arcs_of_streets(segments_, points.size());
            }
        });
        arcs_of_node = network_arcs;
        nodes = static_cast<std::uint32_t>(words.size() / 3 / network_arcs);
        arcs = on.upload(words, {words.size()});
        why_not_placed = concat("over ", max_snap_, " m from a connected street");
    }

    void locate(std::span<const Point> points, bool /*fixed*/, std::uint32_t* anchors,
                Spot* spots) const override {
        std::vector<std::uint32_t> found;
        double radius = 0;
        for (const Point point : points) {
            const Position position = space_(point);
            // The last point's distance is a good guess, since points mostly come in order.
            const Snap snap = nearest_segment(position, radius, found);
            radius = snap.segment == no_node ? max_snap_ : 1.5 * snap.metres;
            const Anchor anchor = snap.segment == no_node ? Anchor{} : anchor_at(snap, position);
            std::memcpy(anchors, &anchor, sizeof anchor);
            anchors += anchor_words();
            *spots++ = spot_near(positions_[anchor.nodes[snap.fraction < 0.5 ? 0 : 1]]);
        }
    }

private:
    void place_nodes(std::span<const Point> points) {
        for_runs(points.size(), [&](std::size_t begin, std::size_t end) {
            for (std::size_t at = begin; at < end; ++at) {
                positions_[at] = space_(points[at]);
                require(distance(positions_[at], {}) < 1e12, "isochrone: the node at (",
                        points[at].x, ", ", points[at].y,
                        ") has no place on the map; check the CRS");
            }
        });
    }

    [[nodiscard]] std::vector<SegmentBox> snappable_boxes(double min_piece) const {
        const std::vector<std::uint32_t> pieces = connected_pieces(segments_, positions_.size());
        std::vector<double> metres(positions_.size() + 1);
        for (const Street& segment : segments_) {
            if (pieces[segment.from] == pieces[segment.to]) {
                metres[pieces[segment.from]] +=
                    distance(positions_[segment.from], positions_[segment.to]);
            }
        }
        const double enough = std::min(min_piece, *std::max_element(metres.begin(), metres.end()));
        std::vector<SegmentBox> boxes;
        boxes.reserve(segments_.size());
        for (std::uint32_t at = 0; at < segments_.size(); ++at) {
            const Street& segment = segments_[at];
            if (!segment.tunnel && pieces[segment.from] == pieces[segment.to] &&
                metres[pieces[segment.from]] >= enough) {
                SegmentBox& box = boxes.emplace_back(SegmentBox{{}, {}, at});
                const Spot from = spot_near(positions_[segment.from]);
                const Spot to = spot_near(positions_[segment.to]);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    std::tie(box.low[axis], box.high[axis]) = std::minmax(from[axis], to[axis]);
                }
            }
        }
        require(!boxes.empty(), "isochrone: the network has no usable segment: none that can be "
                                "both reached and left, outside tunnels");
        return boxes;
    }

    [[nodiscard]] Snap snap_to(std::uint32_t segment, const Position& point) const {
        const Position& from = positions_[segments_[segment].from];
        const Position& to = positions_[segments_[segment].to];
        const Position along{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
        const Position off{point[0] - from[0], point[1] - from[1], point[2] - from[2]};
        const auto dot = [](const Position& a, const Position& b) {
            return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        };
        // Adding 0 turns -0 into the 0 whose bits are the least.
        const double fraction =
            std::clamp(dot(off, along) / std::max(dot(along, along), 1e-300), 0.0, 1.0) + 0.0;
        const double metres =
            distance({along[0] * fraction, along[1] * fraction, along[2] * fraction}, off);
        return {segment, fraction, metres, rounded(metres * 1000)};
    }

    /// Looks in a box around the point, which grows until it holds the nearest for certain.
    Snap nearest_segment(const Position& point, double guess,
                         std::vector<std::uint32_t>& found) const {
        if (!std::isfinite(point[0] + point[1])) {
            return {};
        }
        Snap best;
        for (double radius = std::min(guess + 10, max_snap_);;) {
            const double reach = radius + 0.002; // Equals in whole millimetres are in it too.
            found.clear();
            index_(spot_near(point, -reach), spot_near(point, reach), found);
            for (const std::uint32_t segment : found) {
                const Snap snap = snap_to(segment, point);
                if (std::tie(snap.millimetres, snap.segment) <
                    std::tie(best.millimetres, best.segment)) {
                    best = snap;
                }
            }
            if (radius >= max_snap_ || (best.segment != no_node && best.metres <= radius)) {
                return best.millimetres <= max_snap_ * 1000 ? best : Snap{};
            }
            radius = std::min(best.segment != no_node ? best.metres : 3 * radius, max_snap_);
        }
    }

    [[nodiscard]] Anchor anchor_at(const Snap& snap, const Position& point) const {
        const Street& segment = segments_[snap.segment];
        const double gap = rounded(snap.metres * gap_pace_);
        const double here = snap.fraction;
        const auto between = [&](double from, double to) {
            const double whole = to > from ? segment.forth : segment.back;
            return capped_time(gap + (from == to ? 0
                                      : std::isinf(whole)
                                          ? whole
                                          : std::abs(rounded(whole * to) - rounded(whole * from))));
        };
        const auto along = [&](double whole) {
            return whole < never ? capped_time(rounded(whole * here)) : never;
        };
        const auto fine = [&](std::size_t axis) {
            return static_cast<std::uint32_t>(std::llround(point[axis] * 32000));
        };
        return {.segment = snap.segment,
                .gap = capped_time(gap),
                .nodes = {segment.from, segment.to},
                .leave = {between(here, 0), between(here, 1)},
                .arrive = {between(0, here), between(1, here)},
                .along = {along(segment.forth), along(segment.back)},
                .fraction = here,
                .position = {fine(0), fine(1), fine(2), 0}};
    }

    Space space_;
    double max_snap_;
    double gap_pace_;
    std::vector<Position> positions_;
    std::vector<Street> segments_;
    SegmentIndex index_;
};

Travel network_of_arrays(const Context& context, const HostView& nodes, const HostView& edges,
                         const std::optional<HostView>& seconds, const NetworkOptions& options) {
    check_network_options(options);
    require_points(nodes, "the nodes");
    const std::vector<Point> points = points_of(nodes);
    require(edges.rank() == 2 && edges.extent(1) == 2, "isochrone: the edges must be (E, 2), not ",
            edges.shape());
    require(!seconds || seconds->shape() == Shape{edges.extent(0)}, "isochrone: ", edges.extent(0),
            " edges need as many times, not ", seconds ? seconds->shape() : Shape());
    const HostArray ends = HostArray::copy_of(edges, DType::i64);
    const HostArray times =
        seconds ? HostArray::copy_of(*seconds, DType::f64) : HostArray(DType::f64, {0});
    const std::span<const std::int64_t> end_values = ends.values<std::int64_t>();
    const std::span<const double> time_values = times.values<double>();
    const Space space{options.ground, options.unit};
    std::vector<Street> streets(edges.extent(0));
    for (std::size_t at = 0; at < streets.size(); ++at) {
        for (const std::int64_t node : end_values.subspan(2 * at, 2)) {
            require(node >= 0 && node < std::ssize(points), "isochrone: edge ", at,
                    " has the node ", node, ", which is not among the ", points.size());
        }
        const auto from = static_cast<std::uint32_t>(end_values[2 * at]);
        const auto to = static_cast<std::uint32_t>(end_values[2 * at + 1]);
        if (seconds && !(time_values[at] >= 0)) {
            refuse("isochrone: edge ", at, " takes ", time_values[at],
                   " seconds; a time is 0 or more");
        }
        const double time = rounded(seconds ? time_values[at] * 1000
                                            : distance(space(points[from]), space(points[to])) *
                                                  3600 / options.speed);
        streets[at] = {from, to, time, options.directed ? closed_way : time};
    }
    return make_network(context, points, std::move(streets), options);
}

} // namespace

void check_network_options(const NetworkOptions& options) {
    require(options.speed > 0 && std::isfinite(options.speed),
            "isochrone: the speed must be above 0 km/h, not ", options.speed);
    require(options.max_snap >= 0 && options.max_snap <= 1e8,
            "isochrone: the distance to snap must be from 0 to 10^8 m, not ", options.max_snap);
    require(options.min_piece >= 0, "isochrone: the least piece must be 0 m or more, not ",
            options.min_piece);
    require(options.unit > 0 && std::isfinite(options.unit), "isochrone: the unit must be above 0");
}

Travel make_network(const Context& context, std::span<const Point> nodes,
                    std::vector<Street> streets, const NetworkOptions& options) {
    require(std::max(nodes.size(), streets.size()) <= max_nodes, "isochrone: the network has ",
            nodes.size(), " nodes and ", streets.size(), " segments; the limit is ", max_nodes);
    return TravelState::handle(
        std::make_shared<NetworkState>(context, nodes, std::move(streets), options));
}

Network::Network(const Context& context, const HostView& nodes, const HostView& edges,
                 const std::optional<HostView>& seconds, const NetworkOptions& options)
    : Travel(network_of_arrays(context, nodes, edges, seconds, options)) {}

} // namespace powertrain::isochrone
