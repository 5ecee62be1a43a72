#include "reference/isochrone.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "support/visit_dtype.hpp"

namespace powertrain::reference {
namespace {

using isochrone::Point;

/// Says which cells one pivot's list holds.
class ListedCells {
public:
    explicit ListedCells(const IsochroneScene& scene)
        : lists_(scene.lists), first_cell_with_id_(scene.cell_ids.size(), scene.cell_ids.size()),
          listed_by_(scene.cell_ids.size() + 1, no_pivot) {
        const std::span<const double> ids = scene.cell_ids.values<double>();
        cell_by_id_.reserve(ids.size());
        for (std::size_t cell = 0; cell < ids.size(); ++cell) {
            if (!std::isnan(ids[cell])) {
                const auto id = static_cast<long long>(ids[cell]);
                first_cell_with_id_[cell] = cell_by_id_.emplace(id, cell).first->second;
            }
        }
    }

    void select(std::size_t pivot) {
        pivot_ = pivot;
        visit_dtype(lists_.dtype(), [&]<class T>(T) {
            if constexpr (std::is_arithmetic_v<T>) {
                for (const T entry : lists_.select(0, pivot).values<T>()) {
                    add(static_cast<double>(entry));
                }
            }
        });
    }

    [[nodiscard]] bool holds(std::size_t cell) const {
        return listed_by_[first_cell_with_id_[cell]] == pivot_;
    }

private:
    static constexpr std::size_t no_pivot = ~std::size_t{0};

    void add(double entry) {
        if (entry == -9999 || !(std::abs(entry) < 0x1p63)) {
            return;
        }
        const auto id = static_cast<long long>(entry);
        const auto found = cell_by_id_.find(id);
        if (found != cell_by_id_.end() && static_cast<double>(id) == entry) {
            listed_by_[found->second] = pivot_;
        }
    }

    HostView lists_;
    std::unordered_map<long long, std::size_t> cell_by_id_;
    std::vector<std::size_t> first_cell_with_id_;
    std::vector<std::size_t> listed_by_;
    std::size_t pivot_ = 0;
};

std::size_t gap_between(std::size_t first, std::size_t second) {
    return std::max(first, second) - std::min(first, second);
}

struct WeightedMean {
    double sum = 0;
    double weight = 0;
};

/// Narrows the part [from, to] of a line to where its coordinate is strictly within the cell.
bool clip_to_cell(double start, double end, double cell, double& from, double& to) {
    if (start == end) {
        return start > cell && start < cell + 1;
    }
    const double first = (cell - start) / (end - start);
    const double second = (cell + 1 - start) / (end - start);
    from = std::max(from, std::min(first, second));
    to = std::min(to, std::max(first, second));
    return from < to;
}

bool polygon_touches(const isochrone::Polygon& polygon, Point corner) {
    const Point centre{corner.x + 0.5, corner.y + 0.5};
    bool inside = false;
    for (const isochrone::Ring& ring : polygon) {
        for (std::size_t at = 0; at < ring.size(); ++at) {
            const Point a = ring[at];
            const Point b = ring[(at + 1) % ring.size()];
            double from = 0;
            double to = 1;
            if (clip_to_cell(a.x, b.x, corner.x, from, to) &&
                clip_to_cell(a.y, b.y, corner.y, from, to)) {
                return true;
            }
            if ((a.y > centre.y) != (b.y > centre.y) &&
                centre.x < a.x + (b.x - a.x) * (centre.y - a.y) / (b.y - a.y)) {
                inside = !inside;
            }
        }
    }
    return inside;
}

} // namespace

HostArray smooth_lists(const IsochroneScene& scene, std::size_t size,
                       const isochrone::SmoothOptions& options, std::span<const std::size_t> rows) {
    const std::size_t height = scene.bands.extent(1);
    const std::size_t width = scene.bands.extent(2);
    const std::size_t radius = size / 2;
    const bool skip = options.missing ? options.missing == isochrone::Missing::skip
                                      : options.edge != isochrone::Edge::legacy;
    const std::size_t least_centre = options.edge == isochrone::Edge::legacy ? radius : 0;
    std::vector<double> gaussian(2 * radius * radius + 1);
    for (std::size_t square = 0; square < gaussian.size(); ++square) {
        gaussian[square] =
            std::exp(-static_cast<double>(square) / (2 * options.sigma * options.sigma));
    }
    const std::span<const float> bands = scene.bands.values<float>();
    const std::span<const double> pivots = scene.pivot_ids.values<double>();
    const std::size_t row_count = rows.empty() ? height : rows.size();
    HostArray out(DType::f32, {scene.bands.extent(0), row_count, width});
    const std::span<float> results = out.values<float>();
    ListedCells listed(scene);
    std::vector<WeightedMean> means(scene.bands.extent(0));

    const auto add_cell = [&](std::size_t cell, double weight) {
        for (std::size_t band = 0; band < means.size(); ++band) {
            const float value = bands[band * height * width + cell];
            const bool missing = std::isnan(value) || value == options.nodata;
            means[band].sum += missing ? 0 : weight * value;
            means[band].weight += missing && skip ? 0 : weight;
        }
    };
    const auto add_window = [&](std::size_t y, std::size_t x) {
        for (std::size_t v = y - std::min(y, radius); v <= std::min(y + radius, height - 1); ++v) {
            for (std::size_t u = x - std::min(x, radius); u <= std::min(x + radius, width - 1);
                 ++u) {
                if (listed.holds(v * width + u)) {
                    const std::size_t dy = gap_between(v, std::max(y, least_centre));
                    const std::size_t dx = gap_between(u, std::max(x, least_centre));
                    add_cell(v * width + u, gaussian[dy * dy + dx * dx]);
                }
            }
        }
    };
    for (std::size_t row = 0; row < row_count; ++row) {
        const std::size_t y = rows.empty() ? row : rows[row];
        for (std::size_t x = 0; x < width; ++x) {
            std::fill(means.begin(), means.end(), WeightedMean{});
            if (!std::isnan(pivots[y * width + x])) {
                listed.select(static_cast<std::size_t>(pivots[y * width + x]));
                add_window(y, x);
            }
            for (std::size_t band = 0; band < means.size(); ++band) {
                const auto [sum, weight] = means[band];
                results[(band * row_count + row) * width + x] =
                    weight > 0 ? static_cast<float>(sum / weight)
                    : skip     ? NAN
                               : 0;
            }
        }
    }
    return out;
}

isochrone::Dropped count_dropped(const IsochroneScene& scene, std::size_t size) {
    const std::size_t width = scene.cell_ids.extent(1);
    const std::span<const double> pivots = scene.pivot_ids.values<double>();
    ListedCells listed(scene);
    isochrone::Dropped dropped;
    for (std::size_t own = 0; own < pivots.size(); ++own) {
        if (std::isnan(pivots[own])) {
            continue;
        }
        listed.select(static_cast<std::size_t>(pivots[own]));
        for (std::size_t cell = 0; cell < pivots.size(); ++cell) {
            const std::size_t reach = std::max(gap_between(cell / width, own / width),
                                               gap_between(cell % width, own % width));
            if (reach > size / 2 && listed.holds(cell)) {
                ++dropped.cells;
                dropped.size_needed = std::max(dropped.size_needed, 2 * reach + 1);
            }
        }
    }
    return dropped;
}

HostArray lists_of_polygons(const HostView& cell_ids,
                            std::span<const isochrone::Catchment> catchments) {
    std::size_t rows = 0;
    for (const isochrone::Catchment& catchment : catchments) {
        rows = std::max(rows, catchment.pivot + 1);
    }
    const std::span<const double> ids = cell_ids.values<double>();
    const std::size_t width = cell_ids.extent(1);
    HostArray lists(DType::f64, {rows, ids.size()});
    const std::span<double> entries = lists.values<double>();
    std::fill(entries.begin(), entries.end(), NAN);
    for (const isochrone::Catchment& catchment : catchments) {
        for (std::size_t cell = 0; cell < ids.size(); ++cell) {
            const std::size_t y = cell / width;
            const Point corner{static_cast<double>(cell % width), static_cast<double>(y)};
            for (const isochrone::Polygon& polygon : catchment.polygons) {
                if (polygon_touches(polygon, corner)) {
                    entries[catchment.pivot * ids.size() + cell] = ids[cell];
                }
            }
        }
    }
    return lists;
}

} // namespace powertrain::reference
