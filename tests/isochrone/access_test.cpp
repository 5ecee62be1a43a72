#include <algorithm>
#include <cmath>

#include <powertrain/access.hpp>

#include "isochrone/access/outline.hpp"
#include "reference/travel.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

using namespace isochrone;
using Numbers = std::vector<double>;
using Trips = std::vector<std::uint32_t>;

HostView in_pairs(const Numbers& numbers) {
    return {numbers, {numbers.size() / 2, 2}};
}

Trips trips_between(const Travel& travel, const Numbers& from, const Numbers& to,
                    const TripOptions& options = {}) {
    const HostArray trips = travel_times({travel, in_pairs(from)}, {travel, in_pairs(to)}, options);
    return {trips.values<std::uint32_t>().begin(), trips.values<std::uint32_t>().end()};
}

Network network_of(const Numbers& nodes, const Numbers& edges, const Numbers& seconds,
                   const NetworkOptions& options = {}) {
    return {context(), in_pairs(nodes), in_pairs(edges), HostView(seconds, {seconds.size()}),
            options};
}

} // namespace

TEST_SUITE("isochrone") {

    TEST_CASE("access: a trip takes its gaps and its share of each segment") {
        // A one-way triangle, whose first side is listed three times.
        const Numbers nodes{0, 0, 100, 0, 0, 100};
        const Numbers edges{0, 1, 1, 2, 2, 0, 0, 1, 0, 1, 2, 2};
        const Numbers seconds{500, 30, 20, 100, 200, 1};
        const Numbers points{25, -8, 75, 0, 25, -8.0005, 0, 900};
        const Network forth = network_of(nodes, edges, seconds, {.directed = true});
        CHECK(trips_between(forth, {25, -8}, points) == Trips{0, 0, 0, 0, 1, 56'000, 0, 2, 0});
        CHECK(trips_between(forth, {75, 0}, {25, -8}) ==
              Trips{0, 0, 25'000 + 50'000 + 25'000 + 6000});
        CHECK(trips_between(forth, {25, 0}, {75, 0}, {.minutes = 50 / 60.0}) ==
              Trips{0, 0, 50'000});
        CHECK(trips_between(forth, {25, 0}, {75, 0}, {.minutes = 49.999 / 60}).empty());
        const Network back = network_of(nodes, edges, seconds, {.directed = true, .reverse = true});
        CHECK(trips_between(back, {75, 0}, {25, -8}) == Trips{0, 0, 56'000});
    }

    TEST_CASE("access: points join only pieces that are long, and can be reached and left") {
        const Numbers nodes{0, 0, 300, 0, 0, 50, 10, 50, 300, 100};
        const Numbers edges{0, 1, 1, 0, 2, 3, 3, 2, 1, 4};
        const Numbers seconds{300, 300, 1, 1, 1};
        CHECK(trips_between(network_of(nodes, edges, seconds, {.directed = true}), {0, 50},
                            {300, 100}) == Trips{0, 0, 37'500 + 300'000 + 75'000});
        CHECK(trips_between(network_of(nodes, edges, seconds, {.directed = true, .min_piece = 10}),
                            {0, 50}, {300, 100})
                  .empty());
        CHECK(contains(error_of([&] {
                           network_of(nodes, {0, 1}, {1}, {.directed = true});
                       }),
                       "no usable segment"));
        CHECK(contains(error_of([&] { network_of(nodes, {0, 5}, {1}); }), "edge 0 has the node 5"));
        CHECK(contains(error_of([&] { network_of(nodes, {0, 1}, {NAN}); }), "edge 0 takes nan"));
    }

    TEST_CASE("access: a hub of many streets, and times of weeks") {
        Numbers nodes{0, 0};
        Numbers edges;
        Numbers seconds;
        for (double spoke = 1; spoke <= 300; ++spoke) {
            nodes.insert(nodes.end(), {1e4 * std::cos(spoke / 50), 1e4 * std::sin(spoke / 50)});
            edges.insert(edges.end(), {0, spoke});
            seconds.push_back(spoke * 7000);
        }
        const Trips trips =
            trips_between(network_of(nodes, edges, seconds), {nodes[20], nodes[21]}, nodes);
        // 2^31 ms end between the spokes 296 and 297.
        REQUIRE(trips.size() == 3 * 297);
        for (std::size_t at = 0; at < trips.size(); at += 3) {
            CHECK(trips[at + 2] == (trips[at + 1] == 10 ? 0 : (trips[at + 1] + 10) * 7'000'000));
        }
    }

    TEST_CASE("access: neither memory nor the other origins change a bit") {
        const reference::Town town = reference::make_town(45, true, 4);
        const Network network(context(), town.nodes, town.edges, town.seconds, {.directed = true});
        const Locations all(network, town.nodes);
        const HostArray values = random_array(DType::f32, {all.size()}, 1, -1, 1);
        AccessOptions options{{14}, {Statistic::sum, Statistic::mean}, Decay::gaussian, 2};
        const HostArray whole = access(all, {all, values, options}).download();
        options.memory = 1;
        const HostArray some(DType::f32, {2, 99});
        access_into({network, town.nodes.slice(0, 700, 799)}, {all, values, options}, some);
        CHECK(mismatch(some, whole.slice(1, 700, 799)) == "");
    }

    TEST_CASE("access: points find their street in any district of a large network") {
        if (!needs_feature("rtree")) {
            return;
        }
        const reference::Town town = reference::make_town(90, true, 4);
        const Network network(context(), town.nodes, town.edges, town.seconds, {.directed = true});
        const reference::ScalarTravel scalar(town);
        const HostArray random = random_array(DType::f64, {200}, 1, -100, 4550);
        const Numbers points(random.values<double>().begin(), random.values<double>().end());
        std::vector<reference::ScalarTravel::Spot> spots;
        for (std::size_t at = 0; at < points.size(); at += 2) {
            spots.push_back(scalar.locate({points[at], points[at + 1]}));
        }
        Trips wanted;
        for (std::uint32_t place = 0; const double time : scalar.times(spots[0], spots)) {
            wanted.insert(wanted.end(), {0, place++, static_cast<std::uint32_t>(time)});
        }
        CHECK(trips_between(network, {points[0], points[1]}, points) == wanted);
    }

    TEST_CASE("access: the faintest weights still give a mean, and a share") {
        const Network street = network_of({0, 0, 1000, 0}, {0, 1}, {1000});
        const Numbers home{0, 0};
        const Numbers shops{900, 0, 900, 0};
        const Numbers values{10, 30};
        const Numbers people{4};
        const Locations homes(street, in_pairs(home));
        // The weights are 2^-225.
        const Destinations far({street, in_pairs(shops)}, HostView(values, {2}),
                               {{15}, {Statistic::mean, Statistic::two_step}, Decay::gaussian, 1},
                               Demand{homes, {people, {1}}});
        CHECK(mismatch(access(homes, far).download(), {std::vector<float>{20, 10}, {2, 1}},
                       {.relative = 1e-6}) == "");
    }

    TEST_CASE("access: corners, knights and points on barriers") {
        const Numbers speeds{3.6, 0, 3.6, NAN, 3.6, 3.6, -1, -1, -1};
        const auto from_corner = [&](FrictionOptions options, const Numbers& to) {
            options.units = FrictionUnits::km_per_hour;
            return trips_between(
                Friction(context(), {speeds, {3, 3}}, {0, 10, 0, 0, 0, -10}, options), {5, -5}, to);
        };
        CHECK(from_corner({}, {25, -15, 16, -25, 31, -5}) == Trips{0, 0, 24'142, 0, 1, 14'142});
        CHECK(from_corner({.corners = Corners::closed}, {25, -15}).empty());
        const Numbers open(6, 1 / 60.0);
        const Friction plain(context(), {open, {2, 3}}, {0, 10, 0, 0, 0, -10},
                             {FrictionUnits::minutes_per_metre, 16});
        CHECK(trips_between(plain, {5, -5}, {25, -15}) == Trips{0, 0, 22'361});
        CHECK(contains(error_of([&] {
                           Friction(context(), {open, {2, 3}}, {0, 10, 0, 0, 0, -10}, {});
                       }),
                       "--units"));
    }

    TEST_CASE("access: requests that make no sense are refused") {
        const Network street = network_of({0, 0, 1000, 0}, {0, 1}, {1000});
        const Numbers point{0, 0};
        const Locations one(street, in_pairs(point));
        const auto error = [&](const AccessOptions& options) {
            return error_of([&] { Destinations(one, {}, options); });
        };
        CHECK(contains(error({}), "--minutes"));
        CHECK(contains(error({{0}}), "above 0"));
        CHECK(contains(error({{5, 5}}), "twice"));
        CHECK(contains(error({.minutes = {5}, .decay = Decay::gaussian}), "--half"));
        CHECK(contains(error({{5}, {Statistic::two_step}}), "--demand"));
        CHECK(contains(error_of([&] { Destinations(one, HostView(point, {2}), {{5}}); }),
                       "(1,) or (V, 1)"));
        const Locations elsewhere(network_of({0, 0, 9, 0}, {0, 1}, {9}), in_pairs(point));
        CHECK(contains(error_of([&] {
                           access(elsewhere, {one, {}, {{5}}});
                       }),
                       "different networks"));
    }

    TEST_CASE("access: outlines of random cells have their area, and no ring meets itself") {
        Random random(2);
        for (int trial = 0; trial < 100; ++trial) {
            Trips cells;
            for (std::uint32_t cell = 0; cell < 63; ++cell) {
                cells.resize(cells.size() + (random.uniform() < 0.65 ? 1 : 0), cell);
            }
            double area = 0;
            for (const Polygon& polygon : outline_cells(cells, 9, {0, 1, 0, 0, 0, -1})) {
                for (const Ring& ring : polygon) {
                    double own = 0;
                    std::vector<std::pair<double, double>> corners;
                    for (std::size_t at = 1; at < ring.size(); ++at) {
                        own += (ring[at - 1].x * ring[at].y - ring[at].x * ring[at - 1].y) / 2;
                        corners.emplace_back(ring[at].x, ring[at].y);
                    }
                    std::sort(corners.begin(), corners.end());
                    CHECK(std::adjacent_find(corners.begin(), corners.end()) == corners.end());
                    CHECK((own > 0) == (&ring == polygon.data()));
                    area += own;
                }
            }
            CHECK(area == static_cast<double>(cells.size()));
        }
    }
}

} // namespace powertrain::test
