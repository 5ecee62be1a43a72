#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <powertrain/access.hpp>

namespace powertrain::reference {

/// Streets on a square lattice, 50 m apart and jittered by 15. Every edge is directed.
struct Town {
    /// f64 (N, 2), i32 (E, 2) and f64 (E,)
    HostArray nodes;
    HostArray edges;
    HostArray seconds;
};

/// A plain town lacks a fifth of its streets, and is walked at 4.8 km/h. A rough one has them all,
/// with a different pace each way, and one-way diagonals.
Town make_town(std::size_t side, bool rough, std::uint64_t seed);

/// Dijkstra's method with a binary heap, on the plane. Times are milliseconds, or infinity.
class ScalarTravel {
public:
    /// On a raster, `segment` is the cell. It is -1 for a point that is not placed.
    struct Spot {
        std::ptrdiff_t segment = -1;
        double fraction = 0;
        double gap = 0;
        isochrone::Point point{};
    };

    /// What one thread's searches use again.
    struct Scratch {
        std::vector<std::uint32_t> times;
        std::vector<std::uint32_t> settled;
        std::vector<std::uint64_t> heap;
    };

    /// Points join any segment within 200 m.
    explicit ScalarTravel(const Town& town);
    /// f64 (H, W) of minutes a metre, with 0 for a barrier. The top left corner is at (0, 0).
    ScalarTravel(const HostView& friction, double cell, std::size_t neighbours);

    /// It moves no point off a barrier.
    [[nodiscard]] Spot locate(isochrone::Point point) const;
    [[nodiscard]] std::vector<double> times(const Spot& origin, std::span<const Spot> places) const;

    /// Leaves the nodes within the limit in `scratch.settled`, and their times in `scratch.times`.
    void search(std::uint32_t origin, std::uint32_t limit, Scratch& scratch) const;

private:
    struct Segment {
        std::uint32_t from;
        std::uint32_t to;
        double forth;
        double back;
    };

    void link(std::size_t nodes);
    [[nodiscard]] double along(std::size_t segment, double from, double to) const;

    std::vector<Segment> segments_;
    std::vector<isochrone::Point> nodes_;
    HostArray friction_;
    double cell_ = 0;
    std::vector<std::uint32_t> first_arcs_;
    /// A head and a time.
    std::vector<std::array<std::uint32_t, 2>> arcs_;
};

/// One origin's bands for one value. `served` has the denominators of two_step, limit by limit.
std::vector<float> access_bands(std::span<const double> times, std::span<const double> values,
                                const isochrone::AccessOptions& options,
                                std::span<const std::vector<double>> served = {});

double decay_weight(double time, double minutes, const isochrone::AccessOptions& options);

} // namespace powertrain::reference
