#include <algorithm>
#include <cmath>

#include <powertrain/io/isochrone.hpp>
#include <powertrain/io/raster_file.hpp>

#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

using isochrone::Statistic;

constexpr const char* utm = "EPSG:32635";

/// A street of 300 m with three shops, and a Context that keeps its warnings.
struct SavedStreet {
    SavedStreet() {
        write_file(folder / "nodes.csv",
                   "id,x,y\n7,500000,6000000\n8,500100,6000000\n9,500300,6000000\n");
        write_file(folder / "edges.csv", "u,v,seconds\n7,8,60\n8,9,120\n");
        write_file(folder / "shops.csv",
                   "id,x,y,staff\n=a,500050,6000000,2.5\nb,500300,6000000,4\nfar,0,0,3.5\n");
    }

    [[nodiscard]] io::AccessibilityOptions options() const {
        return {.travel = {.nodes = folder / "nodes.csv", .crs = utm, .time_field = "seconds"},
                .access = {{1, 3}},
                .values = {"staff"},
                .origins = folder / "nodes.csv"};
    }

    std::string table(const char* places, const io::AccessibilityOptions& asked,
                      const char* edges = "edges.csv") const {
        io::map_accessibility(quiet, folder / edges, folder / places, folder / "out.csv", asked);
        return read_file(folder / "out.csv", SIZE_MAX);
    }

    TempFolder folder;
    std::string warnings;
    Context quiet = Context::adopt(
        context().queue(), {.on_warning = [this](std::string_view text) { warnings += text; }});
};

/// A way from west to east with these tags, in a ring of ordinary streets that is 20 times longer.
std::string town_with_way(const std::string& tags) {
    std::string text = R"(<?xml version="1.0"?><osm version="0.6">
        <node id="4" lat="0.01" lon="0.001"/><node id="1" lat="0" lon="0"/>
        <node id="2" lat="0" lon="0.001"/><node id="3" lat="0.01" lon="0"/>
        <way id="1"><nd ref="1"/><nd ref="3"/><nd ref="4"/><nd ref="2"/><tag k="highway" v="residential"/></way>
        <way id="2"><nd ref="1"/><nd ref="2"/>)";
    for (const std::string_view tag : split(tags, ' ')) {
        text += concat("<tag k=\"", split(tag, '=')[0], "\" v=\"", split(tag, '=')[1], "\"/>");
    }
    return text + "</way></osm>";
}

} // namespace

TEST_SUITE("isochrone") {

    TEST_CASE("access: tables as people save them give the clean table's result") {
        const SavedStreet street;
        const std::string wanted = "id,staff_sum_1,staff_sum_3\n7,2.5,6.5\n8,2.5,6.5\n9,4,6.5\n";
        CHECK(street.table("shops.csv", street.options()) == wanted);
        CHECK(contains(street.warnings, "1 of 3 points is not placed"));
        CHECK(contains(street.warnings, "35.0% of staff"));
        write_file(street.folder / "excel.txt",
                   "\xef\xbb\xbfShops, "
                   "2024\r\n\r\nName;X;Y;Staff;\r\n\"two\nlines\";500050,0;6000000;2,5\r\n;;;\r\nb;"
                   "500300;6000000;4\r\nc;500300;6000000;\r\n");
        write_file(street.folder / "pandas.csv", ",from,to,SECONDS\n0,7.0,8.0,60\n1,9.0,8.0,120\n");
        CHECK(street.table("excel.txt", street.options(), "pandas.csv") == wanted);

        io::write_travel_times(street.quiet, street.folder / "edges.csv",
                               street.folder / "shops.csv", street.folder / "nodes.csv",
                               street.folder / "times.csv",
                               {street.options().travel, {.minutes = 2}});
        CHECK(read_file(street.folder / "times.csv", SIZE_MAX) ==
              "from_id,to_id,seconds\n'=a,7,30.000\n'=a,8,30.000\nb,8,120.000\nb,9,0.000\n");
    }

    TEST_CASE("access: bad input is refused by name, and no file is harmed") {
        const SavedStreet street;
        const auto error = [&](const char* name, const char* text) {
            const std::string kept = read_file(street.folder / name, SIZE_MAX);
            write_file(street.folder / name, text);
            std::string message = error_of([&] { street.table("shops.csv", street.options()); });
            write_file(street.folder / name, kept);
            return message;
        };
        CHECK(contains(error("edges.csv", "u,v,seconds\n7,8,1\n7,42,1\n"),
                       "edges.csv: line 3: \"42\""));
        CHECK(contains(error("edges.csv", "u,v,seconds\n7,8,-1\n"), "'seconds' is not a time"));
        CHECK(contains(error("edges.csv", "u,v,seconds\n7,8,\n"), "'seconds' is not a time"));
        CHECK(contains(error("edges.csv", "u,v,seconds\n7,7,1\n"), "no usable segment"));
        CHECK(contains(error("edges.csv", "u,v,seconds,oneway\n7,8,1,T\n"), "no single meaning"));
        CHECK(contains(error("edges.csv", "<?xml?><graphml>"), "save_graph_geopackage"));
        CHECK(contains(error("edges.csv", "\211HDF\r\n"), "to_csv"));
        CHECK(contains(error("nodes.csv", "id,x,y\n7,0,0\n7,1,1\n"), "\"7\" twice"));
        io::AccessibilityOptions in_degrees = street.options();
        in_degrees.travel = {.nodes = street.folder / "odd.txt"};
        in_degrees.origins.clear();
        write_file(in_degrees.travel.nodes, "node,lon,lat\n7,0,0\n8,0,1\n9,0,91\n");
        CHECK(contains(error_of([&] {
                           io::Accessibility(street.quiet, street.folder / "edges.csv",
                                             in_degrees.travel.nodes, in_degrees);
                       }),
                       "odd.txt: the node \"9\""));
        std::filesystem::remove(in_degrees.travel.nodes);
        CHECK(contains(error("shops.csv", "x,y,beds\n0,0,1\n"), "no column 'staff'"));
        CHECK(contains(error("shops.csv", "x,y,staff\n6000000,500000,1\n"), "check the CRS"));
        CHECK(contains(error("shops.csv", "x,y,staff\n500000,6000000,\"1,200\"\n"), "thousands"));
        CHECK(contains(error("shops.csv", "x;y;staff\n500000,5;6000000;1.200\n"), "thousands"));
        CHECK(contains(error("shops.csv", "x\ty\tstaff\n500000.5\t6000000\t1,200\n"), "thousands"));
        CHECK(contains(error("shops.csv", "x,y,staff\n500000,6000000,1,5\n"),
                       "4 cells under 3 names"));
        CHECK(contains(error("shops.csv", "x,y,staff\n"), "holds no points"));
        io::AccessibilityOptions tagged = street.options();
        tagged.tag = "shop";
        CHECK(contains(error_of([&] { street.table("shops.csv", tagged); }), "--tag cannot"));
        write_file(street.folder / "mine.csv", "id,name\n");
        const auto onto = [&](const char* output, bool overwrite) {
            io::AccessibilityOptions options = street.options();
            options.overwrite = overwrite;
            return error_of([&] {
                io::map_accessibility(street.quiet, street.folder / "edges.csv",
                                      street.folder / "shops.csv", street.folder / output, options);
            });
        };
        CHECK(contains(onto("mine.csv", false), "--overwrite"));
        CHECK(contains(onto("nodes.csv", true), "is an input"));
        CHECK(street.folder.names() ==
              std::vector<std::string>{"edges.csv", "mine.csv", "nodes.csv", "shops.csv"});
    }

    TEST_CASE("access: an extract's tags say who may go which way") {
        const TempFolder folder;
        write_file(folder / "ends.csv", "lon,lat,id\n0,0,w\n0.001,0,e\n");
        const auto ways = [&](const char* tags) {
            write_file(folder / "town.osm", town_with_way(tags));
            std::string open;
            for (const io::TravelMode mode : {io::TravelMode::walk, io::TravelMode::bike}) {
                io::write_travel_times(context(), folder / "town.osm", folder / "ends.csv",
                                       folder / "ends.csv", folder / "times.csv",
                                       {{.mode = mode}, {.minutes = 2}});
                const std::string text = read_file(folder / "times.csv", SIZE_MAX);
                const char* seconds = mode == io::TravelMode::walk ? "83.490" : "26.717";
                open += concat(contains(text, concat("w,e,", seconds)) ? '>' : '-',
                               contains(text, concat("e,w,", seconds)) ? '<' : '-');
            }
            return open;
        };
        CHECK(ways("highway=service") == "><><");
        CHECK(ways("highway=steps") == "><--");
        CHECK(ways("highway=motorway bicycle=yes oneway=-1") == "---<");
        CHECK(ways("highway=service access=private foot=permissive") == "><--");
        CHECK(ways("highway=service junction=roundabout foot=no") == "-->-");
        CHECK(ways("highway=service oneway=yes oneway:bicycle=no") == "><><");
        CHECK(ways("railway=rail") == "----");
    }

    TEST_CASE("access: streets across 180 degrees get a grid of their own size") {
        const SavedStreet street;
        const std::filesystem::path nodes = street.folder / "nodes.csv";
        write_file(nodes, "id,lon,lat\n7,179.998,-16.8\n8,179.999,-16.8\n9,-179.999,-16.8\n");
        const io::Accessibility map(street.quiet, street.folder / "edges.csv", nodes,
                                    {.travel = {.nodes = nodes}, .access = {{15}}});
        CHECK(map.report().crs == "EPSG:32760");
        CHECK(map.report().width < 10);
    }

    TEST_CASE("access: a map is the same under any memory, and agrees with polygons and masks") {
        const TempFolder folder;
        const io::RasterMetadata place{
            .crs = utm, .geotransform = GeoTransform{5e5, 50, 0, 6e6, 0, -50}, .nodata = 1};
        io::write_raster(folder / "friction.tif", random_array(DType::u8, {7, 300}, 3, 1, 6),
                         place);
        const io::TravelOptions travel{.units = isochrone::FrictionUnits::km_per_hour};
        io::AccessibilityOptions options{.travel = travel, .access = {{4}, {Statistic::mean}}};
        const auto map = [&] {
            io::map_accessibility(context(), folder / "friction.tif", folder / "friction.tif",
                                  folder / "map.tif", options);
            return io::read_raster(folder / "map.tif");
        };
        const io::Raster means = map();
        CHECK(means.metadata.bands.at(0).description == "band_1_mean_4");
        CHECK(means.metadata.geotransform == place.geotransform);
        options.access.memory = 100'000;
        CHECK(mismatch(map().pixels, means.pixels) == "");
        const io::Accessibility parts(context(), folder / "friction.tif", folder / "friction.tif",
                                      options);
        CHECK(mismatch(parts.rows(2, 5).reshape({3, 300}), means.pixels.slice(0, 2, 5)) == "");

        const auto smoothed = [&](const char* catchments, std::optional<double> minutes) {
            io::smooth_isochrones(
                Context::adopt(context().queue(), {.on_warning = [](std::string_view) {}}),
                folder / "friction.tif", folder / catchments, folder / "smooth.tif",
                {.sigma = 1e6,
                 .memory = 50'000,
                 .no_ids = true,
                 .minutes = minutes,
                 .travel = travel});
            return io::read_raster(folder / "smooth.tif").pixels;
        };
        CHECK(mismatch(smoothed("friction.tif", 4), means.pixels, {.relative = 1e-5}) == "");

        // Points on barriers move, so those cells start from far away.
        std::string points = "x,y\n";
        for (std::size_t cell = 0; const float mean : means.pixels.values<float>()) {
            points += concat(std::isnan(mean) ? 0 : 500'025 + 50 * (cell % 300), ',',
                             5'999'975 - 50 * (cell / 300), '\n');
            ++cell;
        }
        write_file(folder / "cells.csv", points);
        for (const char* name : {"walks.gpkg", "walks.geojson", "walks.gpkg"}) {
            io::write_isochrones(
                Context::adopt(context().queue(), {.on_warning = [](std::string_view) {}}),
                folder / "friction.tif", folder / "cells.csv", folder / name,
                {.travel = {.crs = utm, .units = travel.units}, .minutes = {4}, .memory = 400'000});
            CHECK(mismatch(smoothed(name, {}), means.pixels, {.relative = 1e-5}) == "");
        }
    }

    TEST_CASE("access: Helsinki and Porto Alegre give the reference's figures") {
        const auto streets = shared_file("data/streets");
        if (!streets || !needs_feature("rtree")) {
            return;
        }
        const SavedStreet scratch;
        const std::filesystem::path city = *streets / "Helsinki.osm.pbf";
        const HostArray shops =
            io::Accessibility(scratch.quiet, city, city,
                              {.grid = {.cell = 50}, .access = {{15}}, .tag = "shop"})
                .rows(0, 42);
        double placed = 0;
        double sum = 0;
        for (const float count : shops.values<float>()) {
            placed += std::isnan(count) ? 0 : 1;
            sum += std::isnan(count) ? 0 : count;
        }
        CHECK(placed == 1099);
        CHECK(sum / placed == doctest::Approx(316.749).epsilon(2e-6));

        const std::filesystem::path homes = *streets / "poa_hexgrid.csv";
        const HostArray shares = io::Accessibility(scratch.quiet, *streets / "poa_osm.pbf", homes,
                                                   {.access = {{30}, {Statistic::two_step}},
                                                    .values = {"healthcare"},
                                                    .origins = homes,
                                                    .demand = homes,
                                                    .demand_value = "population"})
                                     .rows(0, 1227);
        const std::string text = read_file(homes, SIZE_MAX);
        const std::vector<std::string_view> lines = split(text, '\n');
        double clinics = 0;
        for (std::size_t row = 0; const float share : shares.values<float>()) {
            const double people = parse_double(split(lines[++row], ',')[3]).value_or(0);
            clinics += std::isnan(share) ? 0 : share * people;
        }
        CHECK(clinics == doctest::Approx(141).epsilon(1e-6));
        CHECK(contains(scratch.warnings, "18 of 1227 points are not placed"));
    }
}

} // namespace powertrain::test
