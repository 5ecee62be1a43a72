#include <algorithm>
#include <cmath>
#include <limits>

#include "isochrone/grid.hpp"
#include "isochrone/masks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::isochrone {
namespace {

/// As in cl/isochrone/polygons.cl.
struct Outline {
    std::uint32_t first_point = 0;
    std::uint32_t end_point = 0;
    std::uint32_t cell = 0;
    std::int32_t top = 0;
    std::int32_t bottom = 0;
    std::int32_t left = 0;
    std::int32_t right = 0;
    std::uint32_t reach = 0;
};

constexpr double farthest_point = 1e9;
constexpr float ring_end = std::numeric_limits<float>::infinity();

/// Catchments as the kernel reads them, gathered until they are worth a launch.
class OutlineBatch {
public:
    OutlineBatch(const Context& context, const GridState& grid, const MaskTarget& target)
        : context_(context), grid_(grid), target_(target),
          most_values_(std::min<std::size_t>(1U << 22U, context.device().max_allocation / 16)) {}

    void add(const Catchment& catchment, std::size_t rank) {
        const std::size_t y = grid_.listed().cells[rank] / grid_.width;
        const std::size_t x = grid_.listed().cells[rank] % grid_.width;
        if (y - target_.first_row >= target_.rows) {
            return;
        }
        const std::size_t first_value = points_.size();
        add_points(catchment, {static_cast<double>(x), static_cast<double>(y)}, rank);
        Outline outline = bound(first_value, static_cast<int>(y), static_cast<int>(x));
        outline.cell = (y - target_.first_row) * grid_.width + x;
        if (outline.top > outline.bottom || outline.left > outline.right) {
            outline.bottom = outline.top - 1;
        }
        outlines_.push_back(outline);
        edge_tests_ += std::size_t{outline.end_point - outline.first_point} *
                       (outline.bottom + 1 - outline.top) *
                       (std::max(outline.right - outline.left, 0) / 32 + 2);
        if (points_.size() + 8 * outlines_.size() >= most_values_ || edge_tests_ >= 1U << 30U) {
            launch();
        }
    }

    void launch() {
        if (!points_.empty()) {
            const std::size_t team = runtime::tuned(context_, "isochrone.team");
            const Kernel kernel = runtime::builtin_kernel(
                context_, "isochrone/polygons.cl", "masks_from_polygons", window_defines(),
                {team, ceil_div(runtime::tuned(context_, "isochrone.masks_group"), team)});
            const HostView outlines(outlines_.data(), {DType::u32, {outlines_.size(), 8}});
            kernel(runtime::whole_groups(kernel, {ceil_div(outlines_.size(), kernel.group().y)}),
                   context_.upload(points_, {points_.size()}), context_.upload(outlines),
                   static_cast<std::uint32_t>(outlines_.size()), WithOffset{target_.masks},
                   target_.size, target_.tallies, target_.counting);
        }
        points_.clear();
        outlines_.clear();
        edge_tests_ = 0;
    }

private:
    /// Rounding to 2^-20 of a cell puts a point that is meant to be on a border exactly there.
    static float snapped(double coordinate) {
        return static_cast<float>(std::rint(coordinate * 0x1p20) * 0x1p-20);
    }

    void add_points(const Catchment& catchment, Point origin, std::size_t rank) {
        std::size_t count = 0;
        for (const Polygon& polygon : catchment.polygons) {
            const std::size_t polygon_start = points_.size();
            for (const Ring& ring : polygon) {
                if ((count += ring.size()) > max_points) {
                    refuse("isochrone: the catchment of ", grid_.name_pivot(rank), " has over ",
                           max_points, " points, which is the limit");
                }
                add_ring(ring, origin, rank);
            }
            if (points_.size() > polygon_start) {
                points_.back() = 1;
            }
        }
    }

    void add_ring(const Ring& ring, Point origin, std::size_t rank) {
        if (ring.empty()) {
            return;
        }
        for (std::size_t at = 0; at <= ring.size(); ++at) {
            const Point& point = ring[at < ring.size() ? at : 0];
            if (!(std::abs(point.x) <= farthest_point && std::abs(point.y) <= farthest_point)) {
                refuse("isochrone: the catchment of ", grid_.name_pivot(rank), " has the point (",
                       point.x, ", ", point.y, "), which is not within 10^9 cells of the raster");
            }
            points_.push_back(snapped(point.x - origin.x));
            points_.push_back(snapped(point.y - origin.y));
        }
        points_.push_back(ring_end);
        points_.push_back(0);
    }

    /// The cells that the kernel has to look at, for the points from `first_value` on.
    [[nodiscard]] Outline bound(std::size_t first_value, int y, int x) const {
        float least_x = 2 * farthest_point;
        float least_y = least_x;
        float most_x = -least_x;
        float most_y = -least_x;
        for (std::size_t at = first_value; at < points_.size(); at += 2) {
            if (points_[at] != ring_end) {
                least_x = std::min(least_x, points_[at]);
                most_x = std::max(most_x, points_[at]);
                least_y = std::min(least_y, points_[at + 1]);
                most_y = std::max(most_y, points_[at + 1]);
            }
        }
        const int top = std::max(static_cast<int>(std::floor(least_y)), -y);
        const int left = std::max(static_cast<int>(std::floor(least_x)), -x);
        const int bottom = std::min<int>(std::ceil(most_y), grid_.height - y) - 1;
        const int right = std::min<int>(std::ceil(most_x), grid_.width - x) - 1;
        const int reach = top > bottom || left > right ? 0 : std::max({-top, -left, bottom, right});
        // Cells outside the window are looked at only to be counted.
        const int limit = static_cast<int>((target_.counting != 0 ? max_size : target_.size) / 2);
        return {.first_point = static_cast<std::uint32_t>(first_value / 2),
                .end_point = static_cast<std::uint32_t>(points_.size() / 2),
                .top = std::clamp(top, -limit, limit + 1),
                .bottom = std::clamp(bottom, -limit - 1, limit),
                .left = std::clamp(left, -limit, limit + 1),
                .right = std::clamp(right, -limit - 1, limit),
                .reach = static_cast<std::uint32_t>(reach > limit ? reach : 0)};
    }

    const Context& context_;
    const GridState& grid_;
    const MaskTarget& target_;
    std::size_t most_values_;
    std::vector<float> points_;
    std::vector<Outline> outlines_;
    std::size_t edge_tests_ = 0;
};

void enter_polygons(const Context& context, const Grid& grid, std::span<const Catchment> catchments,
                    const MaskTarget& target) {
    const GridState& state = GridState::of(grid);
    OutlineBatch batch(context, state, target);
    for (const Catchment& catchment : catchments) {
        if (const std::optional<std::size_t> rank = state.find_pivot(catchment.pivot)) {
            batch.add(catchment, *rank);
        }
    }
    batch.launch();
}

} // namespace

Array masks_from_polygons(const Context& context, const Grid& grid,
                          std::span<const Catchment> catchments, const MaskOptions& options) {
    return masks_that_hold(context, masks_shape(grid, options), options, default_size,
                           [&](const Array& masks, const MaskOptions& settled) {
                               masks_from_polygons_into(context, grid, catchments, masks, settled);
                           });
}

void masks_from_polygons_into(const Context& context, const Grid& grid,
                              std::span<const Catchment> catchments, const Array& out,
                              const MaskOptions& options) {
    const MaskTarget target(context, grid, out, options);
    fill(context, target.masks, 0);
    enter_polygons(context, grid, catchments, target);
    target.finish(context, out);
}

void add_polygons(const Context& context, const Grid& grid, std::span<const Catchment> catchments,
                  const Array& masks, const MaskOptions& options) {
    const MaskTarget target(context, grid, masks, options);
    enter_polygons(context, grid, catchments, target);
    target.finish(context, masks);
}

} // namespace powertrain::isochrone
