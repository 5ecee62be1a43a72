#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include <powertrain/access.hpp>

#include "support/function_ref.hpp"
#include "support/sections.hpp"

// The host's side of cl/isochrone/travel.cl.
namespace powertrain::isochrone {

/// The time of a closed way, and of all that takes as long or longer.
inline constexpr std::uint32_t never = 0x7fffffffU;
inline constexpr std::uint32_t no_node = 0xffffffffU;

inline double rounded(double value) {
    return std::floor(value + 0.5);
}

/// For a whole number of milliseconds, or infinity.
inline std::uint32_t capped_time(double milliseconds) {
    return milliseconds < never ? static_cast<std::uint32_t>(milliseconds) : never;
}

/// The last millisecond that counts as reached. Throws unless the minutes are above 0.
std::uint32_t limit_of(std::optional<double> minutes);

/// In metres.
using Position = std::array<double, 3>;

inline double distance(const Position& a, const Position& b) {
    const Position step{b[0] - a[0], b[1] - a[1], b[2] - a[2]};
    return std::sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
}

/// Gives coordinates their positions; NaN for a latitude that there is not.
struct Space {
    Ground ground = Ground::plane;
    double unit = 1;

    [[nodiscard]] Position operator()(Point point) const;
};

/// Calls `work(begin, end)` for runs of `count` items, on all cores.
void for_runs(std::size_t count, FunctionRef<void(std::size_t, std::size_t)> work);

/// Throws unless they are (N, 2). `role` begins the message.
void require_points(const HostView& points, std::string_view role);
/// Of any real type.
std::vector<Point> points_of(const HostView& points);
HostView view_of_points(std::span<const Point> points);
/// Of a section of a raster's (H, W), row by row.
std::vector<Point> cell_centres(const GeoTransform& geotransform, const Section& section);

/// Where a point joins a network. Pairs are for the segment's first and second node, or its way
/// forth and back.
struct Anchor {
    /// no_node if it is not placed.
    std::uint32_t segment = no_node;
    /// The time between the point and the segment, which `leave` and `arrive` include.
    std::uint32_t gap = 0;
    std::array<std::uint32_t, 2> nodes{};
    std::array<std::uint32_t, 2> leave{};
    std::array<std::uint32_t, 2> arrive{};
    /// The way's time multiplied by the fraction.
    std::array<std::uint32_t, 2> along{};
    /// From 0 to 1. The device compares its bits.
    double fraction = 0;
    /// Of the point itself, in 32nds of a millimetre that wrap round.
    std::array<std::uint32_t, 4> position{};
};

/// A rough Position. Rounding to it never turns the order of two coordinates round.
using Spot = std::array<float, 3>;

inline Spot spot_near(const Position& position, double offset = 0) {
    return {static_cast<float>(position[0] + offset), static_cast<float>(position[1] + offset),
            static_cast<float>(position[2] + offset)};
}

struct TravelState {
    explicit TravelState(Context on) : context(std::move(on)) {}
    TravelState(const TravelState&) = delete;
    TravelState& operator=(const TravelState&) = delete;
    virtual ~TravelState() = default;

    static const TravelState& of(const Travel& travel) { return *travel.state_; }
    static Travel handle(std::shared_ptr<const TravelState> state) {
        return Travel(std::move(state));
    }

    [[nodiscard]] bool is_friction() const noexcept { return width != 0; }
    /// An Anchor, or on a raster the cell alone. The first word is no_node if it is not placed.
    [[nodiscard]] std::size_t anchor_words() const noexcept {
        return is_friction() ? 1 : sizeof(Anchor) / sizeof(std::uint32_t);
    }
    /// Writes the words of each point's anchor, and roughly where it joins, by which neighbours get
    /// into one search. Several threads may call it.
    virtual void locate(std::span<const Point> points, bool fixed, std::uint32_t* anchors,
                        Spot* spots) const = 0;

    Context context;
    /// A network's are u32 (nodes, 4, 3): a neighbour or no_node, the time to it, and the time from
    /// it. A raster's are u32 (cells, neighbours / 2): the times of the steps that go down or
    /// right.
    Array arcs;
    std::uint32_t nodes = 0;
    std::uint32_t arcs_of_node = 0;
    /// A raster's columns, and 0 for a network.
    std::uint32_t width = 0;
    /// Ends the sentence "They are not placed:".
    std::string why_not_placed;
};

struct Street {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    /// Whole milliseconds, or infinity where that way is closed.
    double forth = 0;
    double back = 0;
    bool tunnel = false;
};

void check_network_options(const NetworkOptions& options);
/// `options.directed` is not used.
Travel make_network(const Context& context, std::span<const Point> nodes,
                    std::vector<Street> streets, const NetworkOptions& options);

/// Origins in the order in which they are searched, neighbours together.
struct OriginOrder {
    Array numbers;
    std::uint32_t count = 0;
};

struct LocationState {
    static const LocationState& of(const Locations& locations) { return *locations.state_; }

    static Locations slice(Locations locations, std::size_t begin, std::size_t end);

    explicit LocationState(Travel on) : travel(std::move(on)) {}

    [[nodiscard]] bool is_placed(std::size_t index) const {
        return anchors[index * TravelState::of(travel).anchor_words()] != no_node;
    }
    [[nodiscard]] bool any_placed() const;
    [[nodiscard]] Anchor anchor(std::size_t index) const;
    /// Those of `numbers` that are placed.
    [[nodiscard]] OriginOrder order_of(std::span<const std::uint32_t> numbers) const;
    /// All that are placed; made on first use.
    [[nodiscard]] const OriginOrder& whole_order() const;

    Travel travel;
    std::vector<std::uint32_t> anchors;
    std::vector<Spot> spots;
    Array on_device;

private:
    mutable std::once_flag ordered_;
    mutable OriginOrder order_;
};

} // namespace powertrain::isochrone
