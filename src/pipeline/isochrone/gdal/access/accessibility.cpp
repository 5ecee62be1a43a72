#include <algorithm>

#include "isochrone/access/destinations.hpp"
#include "pipeline/isochrone/gdal/access/access_output.hpp"
#include "pipeline/isochrone/gdal/access/inputs.hpp"
#include "pipeline/isochrone/receipt.hpp"
#include "pipeline/isochrone/tile.hpp"
#include "runtime/driver.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

using namespace isochrone;

/// A point, its anchor on the host and the device, and its place in the order.
constexpr std::size_t bytes_of_origin = 220;

std::vector<std::string> legend_titles(const PointSet& places,
                                       const AccessibilityOptions& options) {
    std::vector<std::string> titles;
    for (const std::string& value : places.value_names) {
        const std::string what = places.tagged && options.values.empty() ? options.tag : value;
        for (const Statistic statistic : options.access.stats) {
            if (statistic == Statistic::nearest) {
                titles.push_back(concat(what, ": minutes to the nearest"));
                continue;
            }
            const char* kind = statistic == Statistic::mean                         ? "mean"
                               : statistic == Statistic::two_step                   ? "per person"
                               : statistic == Statistic::count || value == "places" ? "number"
                                                                                    : "sum";
            const bool weighted =
                options.access.decay != Decay::none && statistic != Statistic::count;
            for (const double minutes : options.access.minutes) {
                titles.push_back(concat(what, ": ", kind, " within ", minutes, " minutes",
                                        weighted ? ", weighted" : ""));
            }
        }
    }
    return titles;
}

} // namespace

struct AccessibilityState {
    AccessibilityState(const Context& context, const std::filesystem::path& travel,
                       const std::filesystem::path& places, const AccessibilityOptions& options) {
        check_access_options(options.access, !options.demand.empty());
        require(options.demand_value.empty() || !options.demand.empty(),
                "isochrone: --demand-value goes with --demand");
        PointSet targets;
        PointSet homes;
        const std::array<std::function<void()>, 4> readers{
            [&] { map.emplace(context, travel, options.travel); },
            [&] {
                targets = read_points(places, {options.travel, options.values, options.tag});
            },
            [&] { homes = options.demand.empty() ? homes : read_demand(options); },
            [&] {
                starts = options.origins.empty()
                             ? starts
                             : read_points(options.origins,
                                           {.options = options.travel, .tag = options.tag});
            }};
        parallel_for(readers.size(), [&](std::size_t at) { readers[at](); });
        require(options.tag.empty() || targets.tagged || homes.tagged || starts.tagged,
                targets.path.string(),
                ": is no OpenStreetMap extract, so --tag cannot choose among its places");

        report = {band_names(targets.value_names, options.access), legend_titles(targets, options)};
        report.inputs = {travel,      targets.path, options.travel.nodes, options.grid.like,
                         starts.path, homes.path};
        std::erase(report.inputs, std::filesystem::path());
        const Locations located = map->locate(targets);
        options.origins.empty() ? start_from_grid(map->grid(options.grid)) : start_from_points();
        AccessOptions access = options.access;
        access.memory /= 2;
        const auto demand = options.demand.empty()
                                ? std::nullopt
                                : std::optional(Demand{map->locate(homes), homes.values});
        blaming(targets.path,
                [&] { destinations.emplace(located, targets.values, access, demand); });
    }

    static PointSet read_demand(const AccessibilityOptions& options) {
        PointRequest request{.options = options.travel, .tag = options.tag};
        request.values.assign(options.demand_value.empty() ? 0 : 1, options.demand_value);
        PointSet homes = read_points(options.demand, request);
        require(homes.value_names.size() == 1, options.demand.string(),
                ": choose the people with --demand-value from ", join(homes.value_names, ", "));
        return homes;
    }

    void start_from_grid(const MapGrid& cells) {
        grid = cells;
        report.height = cells.height;
        report.width = cells.width;
        report.crs = cells.crs;
        report.geotransform = cells.geotransform;
        // From the middle, where the first row mostly settles it.
        for (std::size_t row = 0; row < cells.height; ++row) {
            const Locations some =
                origins_of({{(row + cells.height / 2) % cells.height, 0}, {1, cells.width}});
            if (LocationState::of(some).any_placed()) {
                return;
            }
        }
        throw FileError(cells.source.string(),
                        concat("no cell of the grid is placed (",
                               TravelState::of(map->travel()).why_not_placed, "); check the CRS"));
    }

    void start_from_points() {
        report.height = starts.points.size();
        report.width = 1;
        for (std::size_t at = 0; at < report.height; ++at) {
            report.ids.push_back(starts.id(at));
        }
        starts.value_names = {"places"};
        located_starts = map->locate(starts);
    }

    [[nodiscard]] Locations origins_of(const Section& section) const {
        return {map->travel(), view_of_points(grid->centres(section, map->crs())), true};
    }

    /// Fills f32 (rows, columns, bands).
    void compute(const Section& section, const Array& out, const Progress& progress) const {
        const Locations origins = grid ? origins_of(section)
                                       : LocationState::slice(*located_starts, section.origin[0],
                                                              section.origin[0] + section.shape[0]);
        const Context& context = map->travel().context();
        const Array by_band = context.empty(DType::f32, {report.names.size(), origins.size()});
        fill(context, by_band, NAN);
        DestinationState::of(*destinations).total(origins, by_band, progress);
        copy_into(context, by_band.swap_axes(0, 1),
                  out.reshape({origins.size(), report.names.size()}));
    }

    /// `out` is for the rows from `first_row` on.
    void run(std::size_t first_row, const Writer& out, const Progress& progress) const {
        const Context& context = map->travel().context();
        const std::size_t memory = DestinationState::of(*destinations).options.memory;
        const runtime::MemoryBudget budget = runtime::memory_budget(context, memory);
        const std::size_t result_bytes = report.names.size() * sizeof(float);
        const std::size_t most = std::min(
            budget.total / (bytes_of_origin + (runtime::held_copies(context) + 1) * result_bytes),
            budget.largest / std::max(sizeof(isochrone::Anchor), result_bytes));
        const Shape& block = out.storage().block;
        const std::vector<Section> sections =
            cut_into_sections({out.extent(0), out.extent(1)}, {most, {block[0], block[1]}});
        std::size_t done = 0;
        const auto launch = [&](std::size_t at, auto /*inputs*/, std::span<const Array> outputs) {
            const Section& part = sections[at];
            compute({{first_row + part.origin[0], part.origin[1]}, part.shape}, outputs[0],
                    [&](std::size_t searched, std::size_t placed) {
                        if (progress) {
                            progress(done + (placed == 0 ? part.shape.size()
                                                         : part.shape.size() * searched / placed),
                                     out.extent(0) * out.extent(1));
                        }
                    });
            done += part.shape.size();
        };
        runtime::drive(context, {sections.size(),
                                 [&](std::size_t at) {
                                     return runtime::Piece{{}, {section_of(out, sections[at])}};
                                 },
                                 launch});
    }

    std::optional<TravelMap> map;
    std::optional<Destinations> destinations;
    /// The origins are either of these.
    std::optional<MapGrid> grid;
    std::optional<Locations> located_starts;
    PointSet starts;
    AccessibilityReport report;
};

Accessibility::Accessibility(const Context& context, const std::filesystem::path& travel,
                             const std::filesystem::path& places,
                             const AccessibilityOptions& options)
    : state_(std::make_shared<AccessibilityState>(context, travel, places, options)) {}

const AccessibilityReport& Accessibility::report() const {
    return state_->report;
}

HostArray Accessibility::rows(std::size_t first, std::size_t end) const {
    require(first < end && end <= report().height, "isochrone: rows ", first, " to ", end,
            " are not among the ", report().height);
    HostArray results(DType::f32, {end - first, report().width, report().names.size()});
    state_->run(first, results, {});
    return results;
}

AccessibilityReport map_accessibility(const Context& context, const std::filesystem::path& travel,
                                      const std::filesystem::path& places,
                                      const std::filesystem::path& output,
                                      const AccessibilityOptions& options) {
    const JobFiles job(options.overwrite);
    AccessOutput::check(output, options, !options.origins.empty());
    const AccessibilityState state(context, travel, places, options);
    AccessOutput out(output, state.report, options);
    state.run(0, out.writer(), options.access.progress);
    out.commit();
    return state.report;
}

void write_accessibility(const AccessibilityReport& report, const Reader& results,
                         const std::filesystem::path& output, const AccessibilityOptions& options) {
    const JobFiles job(options.overwrite);
    require_layout("isochrone: the results", results, DType::f32,
                   {report.height, report.width, report.names.size()});
    require(report.geotransform || (report.ids.size() == report.height && report.width == 1),
            "isochrone: a table needs an id for each row");
    std::for_each(report.inputs.begin(), report.inputs.end(), files_behind);
    AccessOutput::check(output, options, !report.geotransform);
    AccessOutput out(output, report, options);
    const std::size_t rows =
        std::max<std::size_t>(out.writer().storage().block[0], report.geotransform ? 1 : 65536);
    for (std::size_t first = 0; first < report.height; first += rows) {
        const std::size_t end = std::min(first + rows, report.height);
        const HostArray strip(DType::f32, {end - first, report.width, report.names.size()});
        results.read({first, 0, 0}, strip);
        out.writer().slice(0, first, end).write_all(strip);
        if (options.access.progress) {
            options.access.progress(end, report.height);
        }
    }
    out.commit();
}

} // namespace powertrain::io
