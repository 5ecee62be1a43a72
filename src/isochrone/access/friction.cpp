#include <algorithm>
#include <limits>

#include "isochrone/access/travel.hpp"
#include "isochrone/id_index.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

struct RasterStep {
    std::ptrdiff_t down;
    std::ptrdiff_t right;
};

/// As in cl/isochrone/travel.cl. Their opposites take the same times.
constexpr std::array<RasterStep, 8> raster_steps{
    {{0, 1}, {1, 0}, {1, 1}, {1, -1}, {1, 2}, {2, 1}, {2, -1}, {1, -2}}};

/// Milliseconds a metre for some rows and two more, with a margin of two cells. NaN is a barrier.
class PaceRows {
public:
    PaceRows(const HostView& cells, std::size_t first, std::size_t end,
             const FrictionOptions& options)
        : first_(static_cast<std::ptrdiff_t>(first)),
          pitch_(static_cast<std::ptrdiff_t>(cells.extent(1)) + 4),
          paces_((end - first + 2) * pitch_, NAN) {
        const std::size_t rows = std::min(end + 2, cells.extent(0)) - first;
        Reader(cells).read({first, 0},
                           {&paces_[2], {DType::f64, {rows, cells.extent(1)}, {pitch_, 1}}});
        for (double& pace : paces_) {
            const bool nodata = cells.dtype() == DType::f32
                                    ? is_nodata(static_cast<float>(pace), options.nodata)
                                    : is_nodata(pace, options.nodata);
            pace = nodata || !(pace > 0 && std::isfinite(pace))        ? NAN
                   : options.units == FrictionUnits::minutes_per_metre ? pace * 60000
                                                                       : 3600 / pace;
        }
    }

    [[nodiscard]] double at(std::ptrdiff_t y, std::ptrdiff_t x) const {
        return paces_[(y - first_) * pitch_ + x + 2];
    }

    /// The mean over the cells that the step crosses.
    [[nodiscard]] double of_step(std::ptrdiff_t y, std::ptrdiff_t x, RasterStep step,
                                 Corners corners) const {
        const double ends = at(y, x) + at(y + step.down, x + step.right);
        if (std::abs(step.right) == 2) {
            return (ends + at(y, x + step.right / 2) + at(y + 1, x + step.right / 2)) / 4;
        }
        if (step.down == 2) {
            return (ends + at(y + 1, x) + at(y + 1, x + step.right)) / 4;
        }
        const bool barred = corners == Corners::closed && step.down * step.right != 0 &&
                            std::isnan(at(y + 1, x)) && std::isnan(at(y, x + step.right));
        return barred ? NAN : ends / 2;
    }

private:
    std::ptrdiff_t first_;
    std::ptrdiff_t pitch_;
    std::vector<double> paces_;
};

class FrictionState final : public TravelState {
public:
    FrictionState(const Context& on, const HostView& cells, const GeoTransform& geotransform,
                  const FrictionOptions& options)
        : TravelState(on), geotransform_(geotransform), space_{options.ground, options.unit},
          rows_(static_cast<std::ptrdiff_t>(cells.extent(0))), free_(cells.size()) {
        nodes = static_cast<std::uint32_t>(cells.size());
        arcs_of_node = static_cast<std::uint32_t>(options.neighbours);
        width = static_cast<std::uint32_t>(cells.extent(1));
        why_not_placed = "off the friction raster, or among barriers";
        const auto time_rows = [&](const Shape& origin, const MutableHostView& out) {
            time_steps(cells, options, origin[0], origin[0] + out.extent(0),
                       out.values<std::uint32_t>().data());
        };
        const Shape shape{cells.extent(0), width, arcs_of_node / 2};
        arcs = on.empty(DType::u32, shape);
        stream_into(on, {DType::u32, shape, time_rows, {.block = {1, shape[1], shape[2]}}}, arcs);
        require(std::find(free_.begin(), free_.end(), 1) != free_.end(),
                "isochrone: every cell of the friction raster is a barrier");
    }

    void locate(std::span<const Point> points, bool fixed, std::uint32_t* anchors,
                Spot* spots) const override {
        for (const Point point : points) {
            const std::uint32_t cell = *anchors++ = cell_of(point, fixed);
            const std::uint32_t row = cell / width;
            *spots++ = {static_cast<float>(cell % width), static_cast<float>(row), 0};
        }
    }

private:
    [[nodiscard]] Position centre(std::ptrdiff_t y, std::ptrdiff_t x) const {
        return space_({geotransform_[1] * (static_cast<double>(x) + 0.5) + geotransform_[0],
                       geotransform_[5] * (static_cast<double>(y) + 0.5) + geotransform_[3]});
    }

    void time_steps(const HostView& cells, const FrictionOptions& options, std::size_t first,
                    std::size_t end, std::uint32_t* out) {
        const PaceRows paces(cells, first, end, options);
        const std::span<const RasterStep> steps = std::span(raster_steps).first(arcs_of_node / 2);
        for (auto y = static_cast<std::ptrdiff_t>(first); y < static_cast<std::ptrdiff_t>(end);
             ++y) {
            std::array<double, raster_steps.size()> metres{};
            std::transform(steps.begin(), steps.end(), metres.begin(), [&](RasterStep step) {
                return distance(centre(y, 0), centre(y + step.down, std::abs(step.right)));
            });
            for (std::ptrdiff_t x = 0; x < width; ++x) {
                free_[y * width + x] = std::isnan(paces.at(y, x)) ? 0 : 1;
                for (std::size_t step = 0; step < steps.size(); ++step) {
                    const double time =
                        paces.of_step(y, x, steps[step], options.corners) * metres[step];
                    *out++ = std::max(capped_time(rounded(time)), 1U);
                }
            }
        }
    }

    [[nodiscard]] bool is_free(std::ptrdiff_t y, std::ptrdiff_t x) const {
        return y >= 0 && y < rows_ && x >= 0 && x < width && free_[y * width + x] != 0;
    }

    [[nodiscard]] std::uint32_t cell_of(Point point, bool fixed) const {
        const double row = std::floor((point.y - geotransform_[3]) / geotransform_[5]);
        const double column = std::floor((point.x - geotransform_[0]) / geotransform_[1]);
        if (!(row >= 0 && row < static_cast<double>(rows_) && column >= 0 && column < width)) {
            return no_node;
        }
        const auto y = static_cast<std::ptrdiff_t>(row);
        const auto x = static_cast<std::ptrdiff_t>(column);
        if (is_free(y, x) || fixed) {
            return is_free(y, x) ? static_cast<std::uint32_t>(y * width + x) : no_node;
        }
        std::uint32_t nearest = no_node;
        double least = std::numeric_limits<double>::infinity();
        for (std::ptrdiff_t around = 0; around < 9; ++around) {
            const std::ptrdiff_t v = y + around / 3 - 1;
            const std::ptrdiff_t u = x + around % 3 - 1;
            const double millimetres =
                is_free(v, u) ? rounded(1000 * distance(centre(v, u), space_(point))) : least;
            if (millimetres < least) {
                least = millimetres;
                nearest = static_cast<std::uint32_t>(v * width + u);
            }
        }
        return nearest;
    }

    GeoTransform geotransform_;
    Space space_;
    std::ptrdiff_t rows_;
    std::vector<std::uint8_t> free_;
};

std::shared_ptr<const TravelState> checked_friction(const Context& context, const HostView& cells,
                                                    const GeoTransform& g,
                                                    const FrictionOptions& options) {
    require(options.units.has_value(),
            "isochrone: a friction raster needs its units: give --units min/m or km/h");
    require(options.neighbours == 8 || options.neighbours == 16,
            "isochrone: there are 8 or 16 neighbours, not ", options.neighbours);
    require(options.unit > 0 && std::isfinite(options.unit), "isochrone: the unit must be above 0");
    require(cells.rank() == 2, "isochrone: the friction raster must be (H, W), not ",
            cells.shape());
    require_not_empty("isochrone: the friction raster", cells);
    require(cells.size() <= max_nodes, "isochrone: the friction raster has ", cells.size(),
            " cells; the limit is ", max_nodes);
    require(g[2] == 0 && g[4] == 0 && std::isnormal(g[1]) && std::isnormal(g[5]) &&
                std::isfinite(g[0] + g[3]),
            "isochrone: the friction raster must have north up, and cells with an area");
    const Space space{options.ground, options.unit};
    require(!std::isnan(space({g[0] + g[1] / 2, g[3] + g[5] / 2})[0]),
            "isochrone: the friction raster does not lie on the Earth; check the CRS");
    return std::make_shared<FrictionState>(context, cells, g, options);
}

} // namespace

Friction::Friction(const Context& context, const HostView& cells, const GeoTransform& geotransform,
                   const FrictionOptions& options)
    : Travel(checked_friction(context, cells, geotransform, options)) {}

} // namespace powertrain::isochrone
