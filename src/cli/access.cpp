#include <algorithm>
#include <memory>

#include "cli/progress_bar.hpp"
#include "cli/travel_options.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

using isochrone::Statistic;

template <class Options> struct TravelRequest {
    std::filesystem::path travel;
    std::filesystem::path origins;
    std::filesystem::path places;
    std::filesystem::path output;
    Options options;
};

constexpr const char* points_help = "A CSV with x,y or lon,lat, or a vector layer";

void add_travel(Command command, std::filesystem::path& path) {
    command.path("TRAVEL", path,
                 "An OpenStreetMap extract, lines, a table of edges, or a friction raster");
}

void add_travel_and_layer_options(Command command, io::TravelOptions& options) {
    command.value("--layer", "NAME", options.layer,
                  "The lines' layer, if not edges or the only one");
    add_travel_options(command, options);
}

void add_grid_options(Command command, io::MapGridOptions& options) {
    command.value("--cell", "METRES", options.cell, "Side of the cells around a network")
        .shown_default("100");
    command.path("--like", options.like, "Take the cells of this raster");
}

Statistic statistic_named(const std::string& word) {
    const std::vector<std::string> names{"sum", "nearest", "mean", "count", "2sfca"};
    const auto found = std::find(names.begin(), names.end(), lower_case(word));
    require(found != names.end(), "expected some of ", join(names, ", "), ", got '", word, '\'');
    return static_cast<Statistic>(found - names.begin());
}

void add_statistics_options(Command command, io::AccessibilityOptions& options) {
    using isochrone::Decay;
    isochrone::AccessOptions& access = options.access;
    command.value("--minutes", "A,B,...", access.minutes,
                  "The limits; only nearest can do without");
    const auto parse_statistics = [&access](const std::string& text) {
        const std::vector<std::string> words = split_list(text);
        access.stats.resize(words.size());
        std::transform(words.begin(), words.end(), access.stats.begin(), statistic_named);
    };
    command
        .parsed("--stat", "A,B,...", parse_statistics,
                "Some of sum, nearest, mean, count and 2sfca")
        .shown_default("sum");
    command.value("--value", "A,B,...", options.values,
                  "The places' fields or bands; by default each point counts 1");
    command.value("--tag", "KEY[=VALUE]", options.tag,
                  "Which points and areas of an extract are places");
    command.choice("--decay", access.decay,
                   {{"none", Decay::none},
                    {"linear", Decay::linear},
                    {"exponential", Decay::exponential},
                    {"gaussian", Decay::gaussian}},
                   "How a place's weight falls with time");
    command.value("--half", "MINUTES", access.half,
                  "When it is a half, if exponential or gaussian");
    command.path("--demand", options.demand, "The people who share the places, for 2sfca");
    command.value("--demand-value", "NAME", options.demand_value, "Their field or band");
}

void add_isochrone_access(Command command) {
    auto request = std::make_shared<TravelRequest<io::AccessibilityOptions>>();
    io::AccessibilityOptions& options = request->options;
    add_travel(command, request->travel);
    command.path("PLACES", request->places,
                 "Points (CSV or vector layer), a raster, or an extract with --tag");
    command.output("OUT", request->output, "A map (.tif), or with --origins a table (.csv)");
    add_statistics_options(command, options);
    add_grid_options(command, options.grid);
    command.path("--origins", options.origins, "Start from these points, not from cells");
    command.output("--preview", options.preview, "Also draw one band, with a legend");
    command.value("--preview-band", "BAND", options.preview_band, "Its name, or number from 1")
        .shown_default("1");
    add_travel_and_layer_options(command, options.travel);
    command.memory(options.access.memory);
    command.footer("Example: powertrain isochrone access city.pbf city.pbf shops.tif --tag shop "
                   "--minutes 5,10,15 --preview map.png");
    command.on_run([request] {
        request->options.access.progress = progress_bar("searching");
        io::map_accessibility(Context(), request->travel, request->places, request->output,
                              request->options);
    });
}

void add_isochrone_polygons(Command command) {
    auto request = std::make_shared<TravelRequest<io::OutlineOptions>>();
    io::OutlineOptions& options = request->options;
    add_travel(command, request->travel);
    command.path("POINTS", request->origins, points_help);
    command.output("OUT", request->output, "A feature for each point and limit (.gpkg, .geojson)");
    command.value("--minutes", "A,B,...", options.minutes, "The limits").required();
    add_grid_options(command, options.grid);
    add_travel_and_layer_options(command, options.travel);
    command.memory(options.memory);
    command.footer("Example: powertrain isochrone polygons city.pbf schools.csv walks.gpkg "
                   "--minutes 5,10 --cell 25");
    command.on_run([request] {
        request->options.progress = progress_bar("searching");
        io::write_isochrones(Context(), request->travel, request->origins, request->output,
                             request->options);
    });
}

void add_isochrone_times(Command command) {
    auto request = std::make_shared<TravelRequest<io::TravelTimeOptions>>();
    io::TravelTimeOptions& options = request->options;
    add_travel(command, request->travel);
    command.path("FROM", request->origins, points_help);
    command.path("TO", request->places, "The same");
    command.output("OUT", request->output, "A .csv of from_id,to_id,seconds");
    command.value("--minutes", "M", options.trips.minutes, "Leave out the pairs that take longer");
    add_travel_and_layer_options(command, options.travel);
    command.memory(options.trips.memory);
    command.footer("Example: powertrain isochrone times city.pbf homes.csv schools.csv times.csv "
                   "--minutes 30");
    command.on_run([request] {
        request->options.trips.progress = progress_bar("searching");
        io::write_travel_times(Context(), request->travel, request->origins, request->places,
                               request->output, request->options);
    });
}

} // namespace

void add_travel_options(Command command, io::TravelOptions& options) {
    using io::Direction;
    using isochrone::Corners;
    using isochrone::FrictionUnits;
    command.choice("--mode", options.mode,
                   {{"walk", io::TravelMode::walk}, {"bike", io::TravelMode::bike}},
                   "Chooses an extract's ways, and the usual speed");
    command.value("--speed", "KM/H", options.speed, "By default 4.8 on foot and 15 by bike");
    command.value("--time-field", "NAME", options.time_field,
                  "The streets' field with their seconds");
    command.choice(
        "--direction", options.direction,
        {{"both", Direction::both}, {"oneway", Direction::oneway}, {"forward", Direction::forward}},
        "oneway obeys that field, and is the default by bike or with a time field");
    command.flag("--reverse", options.reverse, "Time the trips towards the origins");
    command.path("--nodes", options.nodes, "The points that a table of edges joins");
    command
        .value("--max-snap", "METRES", options.max_snap,
               "The farthest that a point may lie from a street")
        .shown_default("200");
    command
        .value("--min-piece", "METRES", options.min_piece,
               "Points join no shorter piece of the network, unless it is the longest")
        .shown_default("5000");
    command.choice(
        "--units", options.units,
        {{"min/m", FrictionUnits::minutes_per_metre}, {"km/h", FrictionUnits::km_per_hour}},
        "Of a friction raster, which needs them");
    command.value("--neighbours", "8|16", options.neighbours, "Steps from a cell of it")
        .shown_default("8");
    command.choice("--corners", options.corners,
                   {{"open", Corners::open}, {"closed", Corners::closed}},
                   "Whether a diagonal step may pass between two barriers");
    command.value("--crs", "CRS", options.crs, "Of CSV files, and of other files that have none")
        .shown_default("EPSG:4326");
    command.value("--encoding", "NAME", options.encoding, "Of CSV files").shown_default("UTF-8");
}

void add_access_commands(Command family) {
    add_isochrone_access(
        family.subcommand("access", "Map what can be reached within some minutes"));
    add_isochrone_polygons(family.subcommand("polygons", "Outline what each point reaches"));
    add_isochrone_times(family.subcommand("times", "Write the travel times between points"));
}

} // namespace powertrain::cli
