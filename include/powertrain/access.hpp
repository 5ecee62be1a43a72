#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/geotransform.hpp>
#include <powertrain/isochrone.hpp>
#include <powertrain/progress.hpp>

/// What can be reached from each of many origins, over streets or a friction raster. Catchments are
/// searched on the device in whole milliseconds, and every device gives the same bits. A time of
/// 2^31 - 1 ms (24 days) or more is unreached. Points are (N, 2) of any real type, east first.
namespace powertrain::isochrone {

inline constexpr std::size_t max_nodes = std::size_t{1} << 29U;
/// In one Locations.
inline constexpr std::size_t max_locations = std::size_t{1} << 28U;

/// What coordinates mean. Off the plane, distances are straight lines between points of WGS 84.
enum class Ground { plane, degrees, web_mercator };

struct TravelState;

/// A Network or a Friction, on the device of its Context. Copies share it.
class POWERTRAIN_API Travel {
public:
    [[nodiscard]] const Context& context() const noexcept;

private:
    friend struct TravelState;
    friend class Network;
    friend class Friction;
    explicit Travel(std::shared_ptr<const TravelState> state) : state_(std::move(state)) {}

    std::shared_ptr<const TravelState> state_;
};

struct NetworkOptions {
    /// Each edge goes only from its first node to its second.
    bool directed = false;
    /// Swaps all directions, which asks who can reach an origin.
    bool reverse = false;
    /// In km/h, for edges without a time. The gap to the street is walked at no more than 4.8.
    double speed = 4.8;
    /// A point joins the nearest segment within so many metres.
    double max_snap = 200;
    /// It joins only the longest strongly connected piece, or one of at least so many metres.
    double min_piece = 5000;
    Ground ground = Ground::plane;
    /// The metres, or degrees, in one unit of the coordinates.
    double unit = 1;
};

class POWERTRAIN_API Network : public Travel {
public:
    /// `edges` is (E, 2) of rows of `nodes`, and `seconds` is (E,). An edge is straight. Those with
    /// the same two ends merge, keeping the least time each way.
    Network(const Context& context, const HostView& nodes, const HostView& edges,
            const std::optional<HostView>& seconds = {}, const NetworkOptions& options = {});
};

enum class FrictionUnits { minutes_per_metre, km_per_hour };

/// Whether a diagonal step may pass between two barriers.
enum class Corners { open, closed };

struct FrictionOptions {
    /// Required.
    std::optional<FrictionUnits> units{};
    /// 8, or 16 with the knight's moves.
    std::size_t neighbours = 8;
    Corners corners = Corners::open;
    /// A barrier, as is every value that is not finite and above 0.
    std::optional<double> nodata{};
    Ground ground = Ground::plane;
    double unit = 1;
};

class POWERTRAIN_API Friction : public Travel {
public:
    /// `cells` is (H, W), and north is up. A step between two centres goes at the mean pace of the
    /// cells that it crosses.
    Friction(const Context& context, const HostView& cells, const GeoTransform& geotransform,
             const FrictionOptions& options);
};

struct LocationState;

/// Points that have been joined to a Travel, to serve as origins or as places. Copies share them.
class POWERTRAIN_API Locations {
public:
    /// A point on a barrier moves to the nearest free cell of the 8 around, unless `fixed`.
    Locations(const Travel& travel, const HostView& points, bool fixed = false);

    [[nodiscard]] std::size_t size() const noexcept;
    /// False for a point too far from any street, on a barrier or off the raster.
    [[nodiscard]] bool is_placed(std::size_t index) const;

    /// Warns the Context of the points that are not placed, with their share of each of the (V, N)
    /// `values`. Throws if there are points and none is placed. `name` begins the message.
    void check_placed(const std::string& name, const std::optional<HostView>& values = {},
                      const std::vector<std::string>& value_names = {}) const;

private:
    friend struct LocationState;

    std::shared_ptr<const LocationState> state_;
};

/// Over the places reached whose value v is not NaN, each with a weight w.
enum class Statistic {
    /// Of w v.
    sum,
    /// The least minutes to a place with v > 0, within the largest limit if there is one; else NaN.
    nearest,
    /// The sum of w v over that of w, or NaN.
    mean,
    count,
    /// Two-step floating catchment: the sum of w v / D, where D is the sum of w over the people who
    /// reach that place.
    two_step,
};

/// For a time t, the weight is 1, 1 - t / limit, 2^-(t / half) or 2^-(t / half)^2.
enum class Decay { none, linear, exponential, gaussian };

struct AccessOptions {
    /// The limits. Only `nearest` can do without.
    std::vector<double> minutes{};
    std::vector<Statistic> stats = {Statistic::sum};
    Decay decay = Decay::none;
    /// In minutes.
    std::optional<double> half{};
    /// Bytes for the searches; 0 lets them take an eighth of the device. One search always runs.
    std::size_t memory = 0;
    Progress progress{};
};

/// The people of Statistic::two_step: (N,) for N homes.
struct Demand {
    Locations homes;
    HostView people;
};

struct DestinationState;

/// Places, their values and what is asked of them, ready for any origins. Copies share them.
class POWERTRAIN_API Destinations {
public:
    /// `values` is (N,) or (V, N), with NaN for a missing one. Without them each place counts 1.
    Destinations(const Locations& places, const std::optional<HostView>& values,
                 const AccessOptions& options, const std::optional<Demand>& demand = {});

    [[nodiscard]] std::size_t bands() const noexcept;

private:
    friend struct DestinationState;

    std::shared_ptr<const DestinationState> state_;
};

/// Bands run by value, then statistic, then limit: "jobs_sum_15", "jobs_nearest".
POWERTRAIN_API std::vector<std::string> band_names(const std::vector<std::string>& value_names,
                                                   const AccessOptions& options);

/// f32 (bands, origins), with NaN for an origin that is not placed. It waits for the searches.
POWERTRAIN_API Array access(const Locations& origins, const Destinations& destinations);
POWERTRAIN_API void access_into(const Locations& origins, const Destinations& destinations,
                                const Writer& out);

struct TripOptions {
    /// Unset, there is no limit.
    std::optional<double> minutes{};
    std::size_t memory = 0;
    Progress progress{};
};

/// u32 (n, 3): the origin, the place and the milliseconds of each pair within reach, in order.
POWERTRAIN_API HostArray travel_times(const Locations& origins, const Locations& places,
                                      const TripOptions& options = {});

/// Masks for `smooth`, on a raster of `shape` (H, W) in the Travel's coordinates. A cell's
/// catchment is the cells whose centres it reaches. Without a size, K is the least that holds all.
POWERTRAIN_API Array masks_from_travel(const Travel& travel, const Shape& shape,
                                       const GeoTransform& geotransform, double minutes,
                                       const MaskOptions& options = {});

/// Colours f32 (H, W) as RGBA, from dark blue at the 2nd percentile to yellow at the 98th, above a
/// legend with this title. NaN is clear. A small map is enlarged by a whole factor.
POWERTRAIN_API HostArray draw_map(const HostView& band, const std::string& title);

} // namespace powertrain::isochrone
