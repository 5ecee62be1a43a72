#include <algorithm>

#include "io/gdal/outline_writer.hpp"
#include "io/named_table.hpp"
#include "isochrone/access/outline.hpp"
#include "isochrone/access/reached.hpp"
#include "pipeline/isochrone/gdal/access/inputs.hpp"
#include "pipeline/isochrone/table_writer.hpp"
#include "support/escape.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

using namespace isochrone;

std::vector<std::string> id_cells(const PointSet& set) {
    std::vector<std::string> cells(set.points.size());
    for (std::size_t at = 0; at < cells.size(); ++at) {
        cells[at] = csv_cell(to_utf8(set.id(at))) + ',';
    }
    return cells;
}

bool has_numbers_as_ids(const PointSet& set) {
    return std::all_of(set.ids.begin(), set.ids.end(), [](const std::string& id) {
        return concat(parse_integer(id).value_or(0)) == id;
    });
}

std::vector<Polygon> outline_within(std::span<const Trip> trips, double minutes,
                                    const MapGrid& grid) {
    const std::uint32_t limit = limit_of(minutes);
    std::vector<std::uint32_t> cells;
    for (const Trip& trip : trips) {
        if (trip.milliseconds <= limit) {
            cells.push_back(trip.place);
        }
    }
    return outline_cells(cells, grid.width, grid.geotransform);
}

} // namespace

void write_travel_times(const Context& context, const std::filesystem::path& travel,
                        const std::filesystem::path& origins, const std::filesystem::path& places,
                        const std::filesystem::path& output, const TravelTimeOptions& options) {
    constexpr std::string_view header = "from_id,to_id,seconds";
    const JobFiles job(options.overwrite);
    limit_of(options.trips.minutes);
    require(names_csv(output), output.string(), ": the output must end in .csv");
    const ForeignContent foreign = other_than_text(
        "a table of travel times", [=](std::string_view line) { return line == header; });
    check_output(output, foreign);
    PointSet from = read_points(origins, {options.travel});
    PointSet to = read_points(places, {options.travel});
    const TravelMap map(context, travel, options.travel);
    const std::vector<std::string> from_ids = id_cells(from);
    const std::vector<std::string> to_ids = id_cells(to);
    OutputFile file(output, foreign);
    file.write(concat(header, '\n'));
    const auto write = [&](std::span<const Trip> trips, std::size_t /*end*/) {
        write_lines(file, trips.size(), [&](std::size_t at, std::string& text) {
            const Trip& trip = trips[at];
            text.append(from_ids[trip.origin])
                .append(to_ids[trip.place])
                .append(std::to_string(trip.milliseconds / 1000));
            text.append(std::to_string(1000 + trip.milliseconds % 1000).replace(0, 1, 1, '.'));
        });
    };
    const Locations starts = map.locate(from);
    for_each_trips(starts, origins == places ? starts : map.locate(to), options.trips, write);
    file.commit();
}

void write_isochrones(const Context& context, const std::filesystem::path& travel,
                      const std::filesystem::path& points, const std::filesystem::path& output,
                      const OutlineOptions& options) {
    const JobFiles job(options.overwrite);
    const std::vector<double>& limits = options.minutes;
    require(!limits.empty(), "isochrone: give the limits with --minutes");
    std::for_each(limits.begin(), limits.end(), limit_of);
    gdal::OutlineWriter::check(output);
    PointSet from = read_points(points, {options.travel});
    const TravelMap map(context, travel, options.travel);
    const MapGrid grid = map.grid(options.grid);
    require(grid.height * grid.width <= max_locations, "isochrone: the grid has ",
            grid.height * grid.width, " cells, and the limit is ", max_locations,
            "; give a larger --cell, or a smaller area with --like");
    gdal::OutlineWriter file(output, grid.crs, has_numbers_as_ids(from));
    const Locations starts = map.locate(from);
    const Locations cells(
        map.travel(),
        view_of_points(grid.centres(whole_section({grid.height, grid.width}), map.crs())), true);
    if (!LocationState::of(cells).any_placed()) {
        throw FileError(grid.source.string(), "no cell of the grid is placed; check the CRS");
    }
    std::size_t first = 0;
    const auto write = [&](std::span<const Trip> trips, std::size_t end) {
        std::vector<std::vector<Polygon>> outlines((end - first) * limits.size());
        parallel_for(outlines.size(), [&](std::size_t at) {
            const Trip wanted{static_cast<std::uint32_t>(first + at / limits.size()), 0, 0};
            const auto own =
                std::equal_range(trips.begin(), trips.end(), wanted,
                                 [](const Trip& a, const Trip& b) { return a.origin < b.origin; });
            outlines[at] =
                outline_within({own.first, own.second}, limits[at % limits.size()], grid);
        });
        for (std::size_t at = 0; at < outlines.size(); ++at) {
            file.add(to_utf8(from.id(first + at / limits.size())), limits[at % limits.size()],
                     outlines[at]);
        }
        first = end;
    };
    for_each_trips(
        starts, cells,
        {*std::max_element(limits.begin(), limits.end()), options.memory, options.progress}, write);
    file.commit();
}

} // namespace powertrain::io
