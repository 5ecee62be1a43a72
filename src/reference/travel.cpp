#include "reference/travel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "reference/random.hpp"

namespace powertrain::reference {
namespace {

using isochrone::Point;
using isochrone::Statistic;

constexpr double unreached = std::numeric_limits<double>::infinity();
constexpr std::uint32_t untimed = 0xffffffffU;

double nearest_whole(double value) {
    return std::floor(value + 0.5);
}

double metres_between(Point a, Point b) {
    return std::hypot(a.x - b.x, a.y - b.y);
}

} // namespace

Town make_town(std::size_t side, bool rough, std::uint64_t seed) {
    Random random(seed);
    std::vector<Point> nodes;
    for (std::size_t node = 0; node < side * side; ++node) {
        const std::size_t row = node / side;
        nodes.push_back({50.0 * static_cast<double>(node % side) + random.uniform(-15, 15),
                         50.0 * static_cast<double>(row) + random.uniform(-15, 15)});
    }
    std::vector<int> edges;
    std::vector<double> seconds;
    const auto add = [&](std::size_t from, std::size_t to) {
        edges.insert(edges.end(), {static_cast<int>(from), static_cast<int>(to)});
        seconds.push_back(0.75 * metres_between(nodes[from], nodes[to]) *
                          (rough ? random.uniform(0.2, 3) : 1));
    };
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const bool has_right = node % side + 1 < side;
        for (const std::size_t next : {has_right ? node + 1 : nodes.size(), node + side}) {
            if (next < nodes.size() && (rough || random.uniform() >= 0.2)) {
                add(node, next);
                add(next, node);
            }
        }
        if (rough && has_right && node + side < nodes.size() && random.uniform() < 0.4) {
            add(node + side + 1, node);
        }
    }
    return {HostArray::copy_of({nodes.data(), {DType::f64, {nodes.size(), 2}}}),
            HostArray::copy_of({edges, {seconds.size(), 2}}),
            HostArray::copy_of({seconds, {seconds.size()}})};
}

ScalarTravel::ScalarTravel(const Town& town) {
    const auto* const points = static_cast<const Point*>(town.nodes.data());
    nodes_.assign(points, points + town.nodes.extent(0));
    const std::span<const int> ends = town.edges.values<int>();
    for (std::size_t edge = 0; const double seconds : town.seconds.values<double>()) {
        const auto from = static_cast<std::uint32_t>(ends[2 * edge]);
        const auto to = static_cast<std::uint32_t>(ends[2 * edge++ + 1]);
        // make_town puts the way back right after the way there.
        if (!segments_.empty() && segments_.back().from == to && segments_.back().to == from) {
            segments_.back().back = nearest_whole(1000 * seconds);
        } else {
            segments_.push_back({from, to, nearest_whole(1000 * seconds), unreached});
        }
    }
    link(nodes_.size());
}

ScalarTravel::ScalarTravel(const HostView& friction, double cell, std::size_t neighbours)
    : friction_(HostArray::copy_of(friction)), cell_(cell) {
    const auto height = static_cast<int>(friction.extent(0));
    const auto width = static_cast<int>(friction.extent(1));
    const std::span<const double> cells = friction_.values<double>();
    const auto pace = [&](int y, int x) {
        return y < height && x >= 0 && x < width && cells[y * width + x] > 0
                   ? cells[y * width + x] * 60000
                   : NAN;
    };
    constexpr std::array<std::pair<int, int>, 8> steps{
        {{0, 1}, {1, -1}, {1, 0}, {1, 1}, {1, -2}, {1, 2}, {2, -1}, {2, 1}}};
    for (int at = 0; at < height * width; ++at) {
        const int y = at / width;
        const int x = at % width;
        for (const auto& [down, right] : std::span(steps).first(neighbours / 2)) {
            const double ends = pace(y, x) + pace(y + down, x + right);
            const double mean =
                down == 2 ? (ends + pace(y + 1, x) + pace(y + 1, x + right)) / 4
                : std::abs(right) == 2
                    ? (ends + pace(y, x + right / 2) + pace(y + 1, x + right / 2)) / 4
                    : ends / 2;
            if (!std::isnan(mean)) {
                const double time =
                    std::max(nearest_whole(mean * std::hypot(cell * down, cell * right)), 1.0);
                segments_.push_back({static_cast<std::uint32_t>(at),
                                     static_cast<std::uint32_t>(at + down * width + right), time,
                                     time});
            }
        }
    }
    link(friction.size());
}

void ScalarTravel::link(std::size_t nodes) {
    first_arcs_.resize(nodes + 2);
    for (const Segment& segment : segments_) {
        first_arcs_[segment.from + 2] += 1;
        first_arcs_[segment.to + 2] += segment.back < unreached ? 1 : 0;
    }
    std::partial_sum(first_arcs_.begin(), first_arcs_.end(), first_arcs_.begin());
    arcs_.resize(first_arcs_.back());
    for (const Segment& segment : segments_) {
        arcs_[first_arcs_[segment.from + 1]++] = {segment.to,
                                                  static_cast<std::uint32_t>(segment.forth)};
        if (segment.back < unreached) {
            arcs_[first_arcs_[segment.to + 1]++] = {segment.from,
                                                    static_cast<std::uint32_t>(segment.back)};
        }
    }
}

ScalarTravel::Spot ScalarTravel::locate(Point point) const {
    if (cell_ > 0) {
        const double y = std::floor(-point.y / cell_);
        const double x = std::floor(point.x / cell_);
        const auto width = static_cast<double>(friction_.extent(1));
        const auto cell = static_cast<std::ptrdiff_t>(y * width + x);
        const bool inside =
            x >= 0 && x < width && cell >= 0 && cell < std::ssize(friction_.values<double>());
        return {inside && friction_.values<double>()[cell] > 0 ? cell : -1};
    }
    Spot nearest;
    double least = 200'001;
    for (std::ptrdiff_t at = 0; at < std::ssize(segments_); ++at) {
        const Point a = nodes_[segments_[at].from];
        const Point b = nodes_[segments_[at].to];
        const Point ab{b.x - a.x, b.y - a.y};
        const double fraction = std::clamp(((point.x - a.x) * ab.x + (point.y - a.y) * ab.y) /
                                               (ab.x * ab.x + ab.y * ab.y),
                                           0.0, 1.0);
        const double metres = metres_between(point, {a.x + fraction * ab.x, a.y + fraction * ab.y});
        if (nearest_whole(1000 * metres) < least) {
            least = nearest_whole(1000 * metres);
            nearest = {at, fraction, nearest_whole(metres * 750), point};
        }
    }
    return nearest;
}

void ScalarTravel::search(std::uint32_t origin, std::uint32_t limit, Scratch& scratch) const {
    std::vector<std::uint32_t>& times = scratch.times;
    std::vector<std::uint64_t>& heap = scratch.heap;
    times.resize(first_arcs_.size(), untimed);
    for (const std::uint32_t node : scratch.settled) {
        times[node] = untimed;
    }
    scratch.settled.clear();
    times[origin] = 0;
    for (heap = {origin}; !heap.empty();) {
        std::pop_heap(heap.begin(), heap.end(), std::greater());
        const auto time = static_cast<std::uint32_t>(heap.back() >> 32U);
        const auto node = static_cast<std::uint32_t>(heap.back());
        heap.pop_back();
        if (time > times[node]) {
            continue;
        }
        scratch.settled.push_back(node);
        for (std::uint32_t arc = first_arcs_[node]; arc < first_arcs_[node + 1]; ++arc) {
            const std::uint32_t head = arcs_[arc][0];
            const std::uint32_t then = time + arcs_[arc][1];
            if (then <= limit && then < times[head]) {
                times[head] = then;
                heap.push_back(std::uint64_t{then} << 32U | head);
                std::push_heap(heap.begin(), heap.end(), std::greater());
            }
        }
    }
}

double ScalarTravel::along(std::size_t segment, double from, double to) const {
    const double whole = to > from ? segments_[segment].forth : segments_[segment].back;
    return from == to           ? 0
           : whole == unreached ? unreached
                                : std::abs(nearest_whole(whole * to) - nearest_whole(whole * from));
}

std::vector<double> ScalarTravel::times(const Spot& origin, std::span<const Spot> places) const {
    std::vector<double> least(places.size(), unreached);
    const bool raster = cell_ > 0;
    const auto node_at = [&](const Spot& spot, int end) {
        return raster     ? static_cast<std::uint32_t>(spot.segment)
               : end == 0 ? segments_[spot.segment].from
                          : segments_[spot.segment].to;
    };
    Scratch scratch;
    for (int start = 0; origin.segment >= 0 && start < (raster ? 1 : 2); ++start) {
        search(node_at(origin, start), INT32_MAX, scratch);
        for (std::size_t at = 0; at < places.size(); ++at) {
            const Spot& place = places[at];
            for (int end = 0; place.segment >= 0 && end < 2; ++end) {
                const std::uint32_t between = scratch.times[node_at(place, end)];
                double time = between == untimed ? unreached : between;
                if (!raster) {
                    time += along(origin.segment, origin.fraction, start) +
                            along(place.segment, end, place.fraction);
                    time =
                        place.segment == origin.segment
                            ? std::min(time, along(origin.segment, origin.fraction, place.fraction))
                            : time;
                    time = metres_between(origin.point, place.point) <= 0.001
                               ? 0
                               : origin.gap + time + place.gap;
                }
                least[at] = std::min(least[at], time);
            }
        }
    }
    return least;
}

double decay_weight(double time, double minutes, const isochrone::AccessOptions& options) {
    const double limit = nearest_whole(60000 * minutes);
    const double halves = time / 60000 / options.half.value_or(1);
    const std::array weights{1.0, 1 - time / limit, std::exp2(-halves),
                             std::exp2(-halves * halves)};
    return time <= limit ? weights.at(static_cast<std::size_t>(options.decay)) : 0;
}

std::vector<float> access_bands(std::span<const double> times, std::span<const double> values,
                                const isochrone::AccessOptions& options,
                                std::span<const std::vector<double>> served) {
    const std::vector<double>& limits = options.minutes;
    std::vector<float> bands;
    for (const Statistic statistic : options.stats) {
        if (statistic == Statistic::nearest) {
            double least = unreached;
            for (std::size_t at = 0; at < times.size(); ++at) {
                least = values[at] > 0 ? std::min(least, times[at]) : least;
            }
            const double limit =
                limits.empty()
                    ? INT32_MAX
                    : nearest_whole(60000 * *std::max_element(limits.begin(), limits.end()));
            bands.push_back(least <= limit ? static_cast<float>(least / 60000) : NAN);
            continue;
        }
        for (std::size_t limit = 0; limit < limits.size(); ++limit) {
            double sum = 0;
            double weights = 0;
            for (std::size_t at = 0; at < times.size(); ++at) {
                const double weight = decay_weight(
                    times[at], limits[limit],
                    statistic == Statistic::count ? isochrone::AccessOptions() : options);
                const double divisor = statistic == Statistic::two_step ? served[limit][at] : 1;
                if (!std::isnan(values[at]) && divisor > 0) {
                    sum += weight * values[at] / divisor;
                    weights += weight;
                }
            }
            bands.push_back(static_cast<float>(statistic == Statistic::count  ? weights
                                               : statistic == Statistic::mean ? sum / weights
                                                                              : sum));
        }
    }
    return bands;
}

} // namespace powertrain::reference
