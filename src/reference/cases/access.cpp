#include <algorithm>
#include <cmath>
#include <memory>

#include "reference/cases/isochrone.hpp"
#include "reference/compare.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::reference {
namespace {

using namespace isochrone;
using Spots = std::vector<ScalarTravel::Spot>;

HostView as_view(const std::vector<Point>& points) {
    return {points.data(), {DType::f64, {points.size(), 2}}};
}

/// The same ground for the device and for the reference.
struct TravelScene {
    Travel travel;
    std::shared_ptr<const ScalarTravel> scalar;
    /// It covers the square from here, of this side.
    Point corner;
    double side;
    /// Where each node lies.
    std::vector<Point> nodes;
    /// Those that are no barrier and have a street.
    std::vector<bool> usable;
    /// The most that a node has. An update is one of them, from a node reached.
    std::size_t arcs = 4;
};

TravelScene town_scene(const Context& context, std::size_t side, bool rough,
                       std::uint64_t seed = 1) {
    const Town town = make_town(side, rough, seed);
    const auto* const nodes = static_cast<const Point*>(town.nodes.data());
    std::vector<bool> usable(side * side);
    for (const int node : town.edges.values<int>()) {
        usable[node] = true;
    }
    return {
        Network(context, town.nodes, town.edges, town.seconds, {.directed = true, .min_piece = 0}),
        std::make_shared<ScalarTravel>(town),
        {0, 0},
        50.0 * static_cast<double>(side),
        {nodes, nodes + side * side},
        usable};
}

/// Cells of 140 m, of which 15% are barriers. A walk of 15 minutes reaches about 340 of the rest.
TravelScene friction_scene(const Context& context, std::size_t side, std::size_t neighbours,
                           std::uint64_t seed = 1) {
    constexpr double cell = 140;
    Random random(seed);
    const HostArray friction(DType::f64, {side, side});
    std::vector<Point> nodes;
    std::vector<bool> usable;
    for (double& pace : friction.values<double>()) {
        pace = random.uniform() < 0.15 ? 0 : static_cast<double>(random.between(8, 13)) / 1120;
        const std::size_t row = nodes.size() / side;
        nodes.push_back({cell * (static_cast<double>(nodes.size() % side) + 0.5),
                         -cell * (static_cast<double>(row) + 0.5)});
        usable.push_back(pace > 0);
    }
    const double metres = cell * static_cast<double>(side);
    return {Friction(context, friction, {0, cell, 0, 0, 0, -cell},
                     {FrictionUnits::minutes_per_metre, neighbours}),
            std::make_shared<ScalarTravel>(friction, cell, neighbours),
            {0, -metres},
            metres,
            nodes,
            usable,
            neighbours};
}

using MakeScene = std::function<TravelScene(const Context&)>;

struct AccessWork {
    MakeScene scene;
    std::size_t origins;
    std::size_t places;
    AccessOptions options;
};

/// The first ones are the same for any count, so some origins lie on places. The last is far off.
std::vector<Point> scattered_points(const TravelScene& scene, std::size_t count) {
    Random random(3);
    std::vector<Point> points(count, {-1e4, 1e4});
    for (std::size_t at = 0; at + 1 < count; ++at) {
        points[at] = at % 5 == 4 ? scene.nodes[random.between(0, scene.nodes.size() - 1)]
                                 : Point{scene.corner.x + random.uniform(0, scene.side),
                                         scene.corner.y + random.uniform(0, scene.side)};
    }
    return points;
}

Spots spots_of(const TravelScene& scene, const std::vector<Point>& points) {
    Spots spots(points.size());
    std::transform(points.begin(), points.end(), spots.begin(),
                   [&](Point point) { return scene.scalar->locate(point); });
    return spots;
}

/// Origin by origin.
std::vector<std::vector<double>> scalar_times(const TravelScene& scene, const Spots& origins,
                                              const Spots& places) {
    std::vector<std::vector<double>> times(origins.size());
    parallel_for(times.size(),
                 [&](std::size_t at) { times[at] = scene.scalar->times(origins[at], places); });
    return times;
}

/// Each origin is also a home of one person.
HostArray scalar_access(const TravelScene& scene, const Spots& origins, const Spots& places,
                        const HostView& values, const AccessOptions& options, std::size_t bands) {
    const std::vector<std::vector<double>> times = scalar_times(scene, origins, places);
    std::vector<std::vector<double>> served(options.minutes.size(),
                                            std::vector<double>(places.size()));
    for (std::size_t at = 0; at < served.size() * places.size(); ++at) {
        for (const std::vector<double>& own : times) {
            served[at / places.size()][at % places.size()] +=
                decay_weight(own[at % places.size()], options.minutes[at / places.size()], options);
        }
    }
    std::vector<float> results;
    for (std::size_t origin = 0; origin < origins.size(); ++origin) {
        for (std::size_t row = 0; row < values.extent(0); ++row) {
            for (const float band : access_bands(
                     times[origin], values.select(0, row).values<double>(), options, served)) {
                results.push_back(origins[origin].segment < 0 ? NAN : band);
            }
        }
    }
    return HostArray::copy_of(HostView(results, {origins.size(), bands}).swap_axes(0, 1));
}

Trial access_trial(const Context& context, const AccessWork& work) {
    const TravelScene scene = work.scene(context);
    const std::vector<Point> from = scattered_points(scene, work.origins);
    const std::vector<Point> to = scattered_points(scene, work.places);
    // Small whole numbers with gaps, and reals of many sizes.
    const HostArray values = random_array(DType::f64, {2, to.size()}, 5, -1, 4);
    for (std::size_t at = 0; double& value : values.values<double>()) {
        value = at++ >= to.size() ? std::pow(1e5, value) : value < 0 ? NAN : std::floor(value);
    }
    const Locations origins(scene.travel, as_view(from), true);
    const bool shared =
        std::count(work.options.stats.begin(), work.options.stats.end(), Statistic::two_step) > 0;
    const std::vector<double> people(from.size(), 1);
    const Destinations destinations(
        {scene.travel, as_view(to), true}, values, work.options,
        shared ? std::optional(Demand{origins, {people, {people.size()}}}) : std::nullopt);
    GuardedOutputs outputs(context);
    const Array out = outputs.add(DType::f32, {destinations.bands(), from.size()});
    return {.run = [=] { access_into(origins, destinations, out); },
            .reset = [=] { outputs.poison(); },
            .verify =
                [=] {
                    require_match("the bands", out.download(),
                                  scalar_access(scene, spots_of(scene, from), spots_of(scene, to),
                                                values, work.options, out.extent(0)),
                                  {.absolute = 1e-30, .relative = 2e-5});
                    outputs.require_margins_intact();
                }};
}

Variant access_test(const std::string& name, const AccessWork& work, bool heavy = false) {
    return {name, [=](const Setting& setting) { return access_trial(setting.context, work); },
            heavy};
}

/// The trips among the cells of a raster over the town, and the masks that they make.
Trial reached_trial(const Setting& setting) {
    constexpr std::size_t side = 7;
    constexpr double minutes = 2;
    const TravelScene scene = town_scene(setting.context, 5, true);
    const GeoTransform place{-10, 33, 0, 220, 0, -33};
    std::vector<Point> centres;
    for (std::size_t cell = 0; cell < side * side; ++cell) {
        const std::size_t row = cell / side;
        centres.push_back({33 * (static_cast<double>(cell % side) + 0.5) - 10,
                           220 - 33 * (static_cast<double>(row) + 0.5)});
    }
    const auto verify = [=] {
        const Locations cells(scene.travel, as_view(centres));
        const HostArray masks =
            masks_from_travel(scene.travel, {side, side}, place, minutes).download();
        const std::size_t size = masks.extent(2);
        const HostArray wanted_masks = HostArray::zeros(DType::u32, masks.shape());
        std::vector<std::uint32_t> trips;
        const Spots spots = spots_of(scene, centres);
        const std::vector<std::vector<double>> times = scalar_times(scene, spots, spots);
        for (std::uint32_t from = 0; from < spots.size(); ++from) {
            for (std::uint32_t to = 0; to < spots.size(); ++to) {
                if (times[from][to] <= 60000 * minutes) {
                    trips.insert(trips.end(),
                                 {from, to, static_cast<std::uint32_t>(times[from][to])});
                    const std::size_t row = to / side + size / 2 - from / side;
                    require(row < size, "the window of ", size, " is too small");
                    wanted_masks.values<std::uint32_t>()[from * size + row] |=
                        1U << (to % side + size / 2 - from % side);
                }
            }
        }
        require_match("the masks", masks, wanted_masks);
        require_match("the trips",
                      travel_times(cells, cells, {.minutes = minutes, .memory = 20'000}),
                      {trips, {trips.size() / 3, 3}});
    };
    return {.run = [] {}, .verify = verify};
}

/// Every usable node has a value, and those in the middle square of this side are origins.
Trial timed_trial(const TravelScene& scene, std::size_t side, double minutes,
                  const std::string& what) {
    const auto all = static_cast<std::size_t>(std::lround(std::sqrt(scene.nodes.size())));
    const auto input = std::make_shared<AccessInput>(
        AccessInput{scene.scalar, static_cast<std::uint32_t>(60000 * minutes)});
    std::vector<Point> from;
    std::vector<Point> to;
    std::vector<double> values;
    Random random(2);
    for (std::uint32_t node = 0; node < scene.nodes.size(); ++node) {
        input->values.push_back(static_cast<double>(random.between(0, 8)));
        if (scene.usable[node]) {
            to.push_back(scene.nodes[node]);
            values.push_back(input->values.back());
        }
        if (scene.usable[node] &&
            std::max(node / all - (all - side) / 2, node % all - (all - side) / 2) < side) {
            from.push_back(scene.nodes[node]);
            input->origins.push_back(node);
        }
    }
    const auto prepare = [=] {
        return std::pair(Locations(scene.travel, as_view(from)),
                         Destinations({scene.travel, as_view(to)},
                                      HostView(values, {values.size()}), {.minutes = {minutes}}));
    };
    const std::pair<Locations, Destinations> ready = prepare();
    constexpr std::size_t checked = 200;
    std::vector<float> wanted;
    double reached = 0;
    ScalarTravel::Scratch scratch;
    for (std::size_t at = 0; at < checked; ++at) {
        wanted.push_back(input->sum_from(at * (from.size() - 1) / (checked - 1), scratch));
        reached += static_cast<double>(scratch.settled.size()) / checked;
    }
    const auto require_sums = [wanted](const HostView& sums) {
        std::vector<float> got;
        for (std::size_t at = 0; at < checked; ++at) {
            got.push_back(sums.values<float>()[at * (sums.size() - 1) / (checked - 1)]);
        }
        require_match("the sums", {got, {checked}}, {wanted, {checked}});
    };
    const Context& context = scene.travel.context();
    const Array out = context.empty(DType::f32, {1, from.size()});
    const HostArray host_out(DType::f32, out.shape());
    return {.description = concat(from.size(), " origins ", what, ", each reaching ",
                                  fixed(reached, 0), " nodes"),
            .run = [=] { access_into(ready.first, ready.second, out); },
            .reset = [=] { fill(context, out, -1); },
            .verify = [=] { require_sums(out.download()); },
            .end_to_end =
                [=] {
                    const std::pair<Locations, Destinations> fresh = prepare();
                    access_into(fresh.first, fresh.second, host_out);
                },
            .verify_end_to_end = [=] { require_sums(host_out); },
            .updates = reached * static_cast<double>(from.size() * scene.arcs),
            .host_bytes_in = static_cast<double>(sizeof(Point) * (from.size() + to.size()) +
                                                 sizeof(double) * to.size()),
            .host_bytes_out = static_cast<double>(out.bytes()),
            .input = std::shared_ptr<const AccessInput>(input)};
}

std::vector<Variant> timed_searches() {
    const auto raster = [](std::size_t neighbours) {
        return [=](const Setting& setting) {
            // Without its barriers, the full size has a million origins.
            const std::size_t side = setting.quick ? 200 : 1085;
            return timed_trial(friction_scene(setting.context, side + 30, neighbours), side, 15,
                               concat("on friction with ", neighbours, " neighbours"));
        };
    };
    const auto streets = [](const Setting& setting) {
        const std::size_t side = setting.quick ? 125 : 500;
        return timed_trial(town_scene(setting.context, side, false), side, 15, "on streets");
    };
    const auto far = [](const Setting& setting) {
        return timed_trial(town_scene(setting.context, setting.quick ? 250 : 500, false),
                           setting.quick ? 30 : 250, 64, "on streets");
    };
    return {{"access-raster", raster(8)},
            {"access-streets", streets},
            {.name = "access-raster-16", .make = raster(16), .neighbour = "access-raster"},
            {.name = "access-streets-far", .make = far, .neighbour = "access-streets"}};
}

MakeScene rough_town(std::size_t side, std::uint64_t seed = 1) {
    return [=](const Context& context) { return town_scene(context, side, true, seed); };
}

MakeScene rough_raster(std::size_t side, std::size_t neighbours, std::uint64_t seed = 1) {
    return [=](const Context& context) { return friction_scene(context, side, neighbours, seed); };
}

/// One search over all of it outlasts a launch, unless the device holds only a smaller one.
TravelScene large_raster(const Context& context) {
    const double fitting = std::sqrt(static_cast<double>(context.device().max_allocation) / 32);
    return friction_scene(context, static_cast<std::size_t>(std::min(fitting, 420.0)), 8);
}

const std::vector<Statistic> every_statistic{Statistic::sum, Statistic::nearest, Statistic::mean,
                                             Statistic::count, Statistic::two_step};

Variant random_access(Random& random) {
    const std::uint64_t seed = random.bits();
    const std::size_t side = random.between(2, 45);
    AccessWork work{seed % 2 == 0 ? rough_town(side, seed) : rough_raster(side + 2, 8, seed),
                    random.between(2, 200),
                    random.between(2, 300),
                    {{random.uniform(0.1, 3), random.uniform(3, 40)}, every_statistic}};
    return access_test(concat("at random, seed ", seed), work);
}

} // namespace

float AccessInput::sum_from(std::size_t origin, ScalarTravel::Scratch& scratch) const {
    travel->search(origins[origin], limit, scratch);
    double sum = 0;
    for (const std::uint32_t node : scratch.settled) {
        sum += values[node];
    }
    return static_cast<float>(sum);
}

Case access_case() {
    return {
        .operation = "isochrone access",
        .to_test = {access_test(
                        "on streets",
                        {rough_town(4), 40, 30, {{0.5, 2}, every_statistic, Decay::gaussian, 0.3}}),
                    access_test("on friction",
                                {rough_raster(8, 8), 30, 20, {{6}, every_statistic}}),
                    access_test("to the nearest, without a limit",
                                {rough_town(5), 20, 6, {.stats = {Statistic::nearest}}}),
                    {"as trips and masks", reached_trial},
                    // Searches outgrow their first tables, and memory holds few at once.
                    access_test(
                        "in several waves",
                        {rough_raster(70, 8), 2500, 200, {.minutes = {32}, .memory = 8U << 20U}},
                        true),
                    access_test("in several launches",
                                {large_raster, 6, 2, {.stats = {Statistic::nearest}}}, true)},
        .to_time = timed_searches(),
        .at_random = random_access};
}

} // namespace powertrain::reference
