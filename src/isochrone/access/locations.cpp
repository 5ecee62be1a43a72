#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "isochrone/access/halve.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace powertrain::isochrone {
namespace {

struct NumberedSpot {
    Spot spot;
    std::uint32_t number;
};

/// Halves the spots across their longest extent again and again. The cuts lie at multiples of
/// every number of lanes, so that each search gets a compact patch.
void gather_neighbours(std::span<NumberedSpot> spots) {
    constexpr std::size_t fewest_lanes = 8;
    constexpr std::size_t most_lanes = 128;
    if (spots.size() <= fewest_lanes) {
        return;
    }
    const std::size_t cut =
        round_up(spots.size() / 2, std::min(std::bit_ceil(spots.size()) / 2, most_lanes));
    halve(spots, cut, &NumberedSpot::spot);
    const auto half = [&](std::size_t which) {
        gather_neighbours(which == 0 ? spots.first(cut) : spots.subspan(cut));
    };
    if (spots.size() > 8192) {
        parallel_for(2, half);
    } else {
        half(0);
        half(1);
    }
}

/// "12.5% of jobs"
std::string share_not_placed(const LocationState& state, const HostView& values,
                             const std::string& name) {
    const HostArray numbers = HostArray::copy_of(values, DType::f64);
    double lost = 0;
    double all = 0;
    for (std::size_t at = 0; const double value : numbers.values<double>()) {
        const double size = std::isnan(value) ? 0 : std::abs(value);
        all += size;
        lost += state.is_placed(at++) ? 0 : size;
    }
    const double percent = all > 0 ? 100 * lost / all : 0;
    return concat(percent > 0 && percent < 0.05 ? "under 0.1" : fixed(percent, 1), "% of ", name);
}

} // namespace

Locations::Locations(const Travel& travel, const HostView& points, bool fixed) {
    require_points(points, "points");
    require(points.size() <= 2 * max_locations, "isochrone: there are ", points.extent(0),
            " points; the limit is ", max_locations);
    const TravelState& on = TravelState::of(travel);
    const std::size_t count = points.extent(0);
    auto state = std::make_shared<LocationState>(travel);
    // A spare anchor keeps the array from being empty, which no kernel takes.
    state->anchors.resize((count + 1) * on.anchor_words());
    state->spots.resize(count);
    for_runs(count, [&](std::size_t begin, std::size_t end) {
        on.locate(points_of(points.slice(0, begin, end)), fixed,
                  &state->anchors[begin * on.anchor_words()], &state->spots[begin]);
    });
    state->on_device = on.context.upload(state->anchors, {state->anchors.size()});
    state_ = std::move(state);
}

std::size_t Locations::size() const noexcept {
    return state_->spots.size();
}

bool Locations::is_placed(std::size_t index) const {
    require(index < size(), "isochrone: there is no point ", index, " among ", size());
    return state_->is_placed(index);
}

void Locations::check_placed(const std::string& name, const std::optional<HostView>& values,
                             const std::vector<std::string>& value_names) const {
    std::size_t lost = 0;
    for (std::size_t at = 0; at < size(); ++at) {
        lost += state_->is_placed(at) ? 0 : 1;
    }
    if (lost == 0) {
        return;
    }
    const std::string& why = TravelState::of(state_->travel).why_not_placed;
    require(lost < size(), name, ": none of its ", size(), " points is placed (", why,
            "); check the CRS, and that east comes first");
    std::vector<std::string> shares;
    if (values) {
        const HostView rows = values->rank() == 1 ? values->reshape({1, values->size()}) : *values;
        require(rows.rank() == 2 && rows.extent(1) == size(), "isochrone: values of ",
                values->shape(), " do not suit ", size(), " points");
        for (std::size_t row = 0; row < rows.extent(0); ++row) {
            shares.push_back(share_not_placed(
                *state_, rows.select(0, row),
                row < value_names.size() ? value_names[row] : concat("value ", row + 1)));
        }
    }
    state_->travel.context().warn(concat(name, ": ", lost, " of ", size(), " points ",
                                         lost == 1 ? "is" : "are", " not placed (", why, ')',
                                         shares.empty() ? "" : ", with ", join(shares, ", ")));
}

Locations LocationState::slice(Locations locations, std::size_t begin, std::size_t end) {
    const LocationState& whole = of(locations);
    const std::size_t words = TravelState::of(whole.travel).anchor_words();
    auto part = std::make_shared<LocationState>(whole.travel);
    part->anchors.assign(whole.anchors.data() + begin * words,
                         whole.anchors.data() + (end + 1) * words);
    part->spots.assign(whole.spots.data() + begin, whole.spots.data() + end);
    part->on_device = whole.travel.context().upload(part->anchors, {part->anchors.size()});
    locations.state_ = std::move(part);
    return locations;
}

bool LocationState::any_placed() const {
    std::size_t at = 0;
    while (at < spots.size() && !is_placed(at)) {
        ++at;
    }
    return at < spots.size();
}

Anchor LocationState::anchor(std::size_t index) const {
    Anchor result;
    std::memcpy(static_cast<void*>(&result), &anchors[index * sizeof result / sizeof anchors[0]],
                sizeof result);
    return result;
}

OriginOrder LocationState::order_of(std::span<const std::uint32_t> numbers) const {
    std::vector<NumberedSpot> placed;
    placed.reserve(numbers.size());
    for (const std::uint32_t number : numbers) {
        if (is_placed(number)) {
            placed.push_back({spots[number], number});
        }
    }
    gather_neighbours(placed);
    std::vector<std::uint32_t> order(placed.size() + 1);
    std::transform(placed.begin(), placed.end(), order.begin(),
                   [](const NumberedSpot& spot) { return spot.number; });
    return {travel.context().upload(order, {order.size()}),
            static_cast<std::uint32_t>(placed.size())};
}

const OriginOrder& LocationState::whole_order() const {
    std::call_once(ordered_, [this] {
        std::vector<std::uint32_t> all(spots.size());
        std::iota(all.begin(), all.end(), 0);
        order_ = order_of(all);
    });
    return order_;
}

} // namespace powertrain::isochrone
