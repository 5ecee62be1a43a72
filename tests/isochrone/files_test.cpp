#include <algorithm>
#include <cmath>

#include <powertrain/io/isochrone.hpp>
#include <powertrain/io/npy.hpp>
#include <powertrain/io/raster_file.hpp>

#include "io/inflater.hpp"
#include "io/npz_stream.hpp"
#include "reference/isochrone_scene.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

namespace fs = std::filesystem;

std::string whole_file(const fs::path& path) {
    return read_file(path, SIZE_MAX);
}

/// A scene saved as raster.npy and lists.npy, and a Context that keeps its warnings.
struct SavedScene {
    explicit SavedScene(const reference::SceneRecipe& recipe)
        : scene(reference::make_scene(recipe)) {
        io::write_npy(folder / "raster.npy", reference::stack_raster(scene));
        io::write_npy(folder / "lists.npy", scene.lists);
    }

    /// Cells of 100 m in Web Mercator, whose formula make_geojson knows.
    void save_geotiff(io::RasterMetadata metadata = {}, double west = 1e6) const {
        metadata.crs = "EPSG:3857";
        metadata.geotransform = GeoTransform{west, 100, 0, 6e6, 0, -100};
        io::write_raster(folder / "raster.tif",
                         reference::stack_raster(scene).swap_axes(0, 1).swap_axes(1, 2), metadata);
    }

    io::IsochroneReport run(const char* raster, const char* catchments, const char* output,
                            const io::IsochroneOptions& options = {}) const {
        return io::smooth_isochrones(quiet, folder / raster, folder / catchments, folder / output,
                                     options);
    }

    HostArray table(const char* raster, const char* catchments,
                    const io::IsochroneOptions& options = {}) const {
        run(raster, catchments, "table.npy", options);
        return io::read_npy(folder / "table.npy");
    }

    [[nodiscard]] HostArray wanted_table(std::size_t size = 31,
                                         const isochrone::SmoothOptions& options = {}) const {
        return to_table(isochrone::Grid(quiet, scene.cell_ids, scene.pivot_ids),
                        reference::smooth_lists(scene, size, options));
    }

    reference::IsochroneScene scene;
    TempFolder folder;
    std::string warnings;
    Context quiet = Context::adopt(
        context().queue(), {.on_warning = [this](std::string_view text) { warnings += text; }});
};

std::string ring_in_degrees(isochrone::Ring ring) {
    constexpr double earth_radius = 6378137;
    constexpr double degrees = 180 / M_PI;
    ring.push_back(ring.front());
    std::vector<std::string> points;
    for (const auto& [x, y] : ring) {
        points.push_back(concat('[', (1e6 + 100 * x) / earth_radius * degrees, ',',
                                std::atan(std::sinh((6e6 - 100 * y) / earth_radius)) * degrees,
                                ']'));
    }
    return concat('[', join(points, ","), ']');
}

std::string make_geojson(const std::vector<isochrone::Catchment>& catchments, const char* field) {
    std::vector<std::string> features;
    for (const isochrone::Catchment& catchment : catchments) {
        std::vector<std::string> parts;
        for (const isochrone::Polygon& polygon : catchment.polygons) {
            std::vector<std::string> rings(polygon.size());
            std::transform(polygon.begin(), polygon.end(), rings.begin(), ring_in_degrees);
            parts.push_back(concat('[', join(rings, ","), ']'));
        }
        features.push_back(concat(R"({"type":"Feature","properties":{"minutes":15,")", field,
                                  "\":", catchment.pivot, R"(},"geometry":{"type":"MultiPolygon",)",
                                  R"("coordinates":[)", join(parts, ","), "]}}"));
    }
    return concat(R"({"type":"FeatureCollection","features":[)", join(features, ","), "]}");
}

/// Tiles of a study as img_N.npy and lists_N.npy.
void save_study(const TempFolder& folder, std::initializer_list<int> numbers) {
    for (const int number : numbers) {
        const auto scene = reference::make_scene({.height = 60,
                                                  .width = 50,
                                                  .list_width = 99,
                                                  .seed = static_cast<std::uint64_t>(number)});
        io::write_npy(folder / concat("img_", number, ".npy"), reference::stack_raster(scene));
        io::write_npy(folder / concat("lists_", number, ".npy"), scene.lists);
    }
}

std::vector<std::string> batch_command() {
    return {"isochrone", "batch", "img_{}.npy", "lists_{}.npy", "data_{}.csv", "--jobs", "2"};
}

} // namespace

TEST_SUITE("isochrone") {

    TEST_CASE("isochrone: the original's goldens pass through the command line") {
        if (needs_feature("zip")) {
            check_goldens(test_file("golden/isochrone"));
        }
    }

    TEST_CASE("isochrone: lists may be saved in any of NumPy's ways") {
        if (!needs_feature("zip")) {
            return;
        }
        const TempFolder folder;
        const auto run = [&](const std::string& lists) {
            io::smooth_isochrones(context(), test_file("golden/isochrone/i04.npy"),
                                  test_file("isochrone/lists/" + lists + ".npz"),
                                  folder / "table.NPY",
                                  {.edge = isochrone::Edge::legacy, .memory = 40'000});
            return io::read_npy(folder / "table.NPY");
        };
        const HostArray want = io::read_npy(test_file("golden/isochrone/i04.expect.npy"));
        for (const char* lists :
             {"fortran", "stored_i16", "big_endian_fortran_i64", "u32", "zip64"}) {
            INFO(lists);
            CHECK(mismatch(run(lists), want, {1e-4, 2e-5}) == "");
        }
        CHECK(contains(error_of([&] { run("two_arrays"); }), "only 'first', 'second'"));
    }

    TEST_CASE("isochrone: damage anywhere in an archive is refused or does no harm") {
        if (!needs_feature("zip")) {
            return;
        }
        const TempFolder folder;
        const auto read = [&](const std::string& bytes) {
            write_file(folder / "lists.npz", bytes);
            io::NpzStream stream(folder / "lists.npz", "array");
            HostArray array(stream.header().dtype, stream.header().shape);
            stream.read(array);
            return array;
        };
        const std::string sound = whole_file(test_file("isochrone/lists/zip64.npz"));
        const HostArray want = read(sound);
        std::size_t misread = 0;
        for (std::size_t at = 0; at < sound.size(); ++at) {
            std::string damaged = sound;
            damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
            const std::string error =
                error_of([&] { misread += mismatch(read(damaged), want).size(); });
            misread += error.empty() || contains(error, "lists.npz: ") ? 0 : 1;
        }
        CHECK(misread == 0);
        CHECK(contains(error_of([&] { read(sound.substr(0, 700)); }), "cut short"));
    }

    TEST_CASE("isochrone: both inflaters work a byte at a time") {
        for (const auto make : {io::make_inflater, io::make_zlib_inflater}) {
            std::vector<std::uint8_t> deflated{0x4b, 0x4c, 0x4a, 0x4e, 0x84, 0x21, 0x00};
            std::vector<std::uint8_t> text(12);
            const std::unique_ptr<io::Inflater> inflater = make();
            std::span<std::uint8_t> input(deflated);
            for (std::uint8_t& letter : text) {
                std::span<std::uint8_t> output(&letter, 1);
                CHECK(inflater->inflate(input, output) != io::Inflater::Status::damaged);
            }
            CHECK(std::string(text.begin(), text.end()) == "abcabcabcabc");
        }
    }

    TEST_CASE("isochrone: streaming gives the same table for any order and memory") {
        using reference::IdOrder;
        for (const IdOrder order : {IdOrder::columns, IdOrder::rows, IdOrder::shuffled}) {
            SavedScene saved({.height = 31,
                              .width = 45,
                              .most_radius = 9,
                              .list_width = 250,
                              .order = order,
                              .missing = 0.1});
            const HostArray want = saved.wanted_table(11, {.edge = isochrone::Edge::legacy});
            const isochrone::Dropped dropped = reference::count_dropped(saved.scene, 11);
            // One chunk; many chunks that are smoothed as they come; several strips.
            for (const std::size_t memory : {0, 200'000, 30'000}) {
                const io::IsochroneOptions options{
                    .size = 11, .edge = isochrone::Edge::legacy, .memory = memory};
                saved.warnings.clear();
                CHECK(mismatch(saved.table("raster.npy", "lists.npy", options), want,
                               {.relative = 1e-5}) == "");
                CHECK(contains(saved.warnings,
                               concat(dropped.cells, " catchment cells lie outside")));
                CHECK(contains(saved.warnings, concat("a size of ", dropped.size_needed)));
            }
        }
    }

    TEST_CASE("isochrone: the window grows to hold every catchment, under any memory") {
        SavedScene saved({.height = 40,
                          .width = 44,
                          .bands = 1,
                          .most_radius = 6,
                          .list_width = 130,
                          .missing = 0.05});
        // A late list reaches far, when earlier pivots have been written already.
        const std::span<const double> ids = saved.scene.cell_ids.values<double>();
        saved.scene.lists.select(0, 1500).values<int>().back() = static_cast<int>(
            *std::find_if(ids.begin(), ids.end(), [](double id) { return !std::isnan(id); }));
        io::write_npy(saved.folder / "lists.npy", saved.scene.lists);
        const std::size_t needed = reference::count_dropped(saved.scene, 31).size_needed;
        REQUIRE(needed > 31);
        for (const std::size_t memory : {0, 500'000, 100'000}) {
            CHECK(saved.run("raster.npy", "lists.npy", "table.npy", {.memory = memory}).size ==
                  needed);
            CHECK(mismatch(io::read_npy(saved.folder / "table.npy"), saved.wanted_table(needed),
                           {.relative = 1e-5}) == "");
        }
        CHECK(saved.warnings == "");
        CHECK(saved.run("raster.npy", "lists.npy", "table.npy", {.edge = isochrone::Edge::legacy})
                  .size == 31);
        const isochrone::Grid grid(context(), saved.scene.cell_ids, saved.scene.pivot_ids);
        CHECK(masks_from_lists(context(), grid, saved.scene.lists).extent(2) == needed);

        const SavedScene wide(
            {.width = 300, .least_radius = 140, .most_radius = 140, .list_width = 300});
        CHECK(
            contains(error_of([&] { wide.run("raster.npy", "lists.npy", "table.npy"); }),
                     concat("a window of ", reference::count_dropped(wide.scene, 31).size_needed)));
    }

    TEST_CASE("isochrone: the CSV holds the table exactly, and names stay text") {
        const SavedScene saved({.height = 9, .width = 8, .most_radius = 4, .missing = 0.4});
        io::IsochroneOptions options{
            .size = 1, .edge = isochrone::Edge::legacy, .missing = isochrone::Missing::skip};
        const HostArray table = saved.table("raster.npy", "lists.npy", options);
        saved.run("raster.npy", "lists.npy", "table.csv", options);
        const std::string text = whole_file(saved.folder / "table.csv");
        const std::vector<std::string_view> lines = split(trim(text), '\n');
        CHECK(std::string(lines[0]) ==
              "index,street_walk_length,num_street_intersections,ndvi,ent_5,"
              "slope,population,pub_trans_count");
        std::vector<float> numbers;
        for (std::size_t line = 1; line < lines.size(); ++line) {
            for (const std::string_view cell : split(lines[line], ',')) {
                numbers.push_back(static_cast<float>(parse_double(cell).value_or(-1)));
            }
        }
        CHECK(mismatch({numbers, table.shape()}, table) == "");

        saved.run("raster.npy", "lists.npy", "table.csv");
        CHECK(whole_file(saved.folder / "table.csv").starts_with("index,band_1,band_2,"));

        options.names = {"=1+1", "a,b", "say \"x\"", "été", "", "f", "g"};
        saved.run("raster.npy", "lists.npy", "table.csv", options);
        CHECK(whole_file(saved.folder / "table.csv")
                  .starts_with("index,'=1+1,\"a,b\",\"say \"\"x\"\"\",été,band_5,f,g\n"));
    }

    TEST_CASE("isochrone: a GeoTIFF keeps its grid, names and nodata") {
        if (!needs_feature("gdal")) {
            return;
        }
        const SavedScene saved({.height = 12, .width = 17, .bands = 2, .missing = 0.1});
        const std::span<float> values = saved.scene.bands.values<float>();
        std::replace_if(
            values.begin(), values.end(), [](float value) { return value < 20; }, -1);
        saved.save_geotiff({.nodata = -1, .bands = {{"shops"}, {"parks"}, {}, {}}});
        saved.run("raster.tif", "lists.npy", "map.tif",
                  {.missing = isochrone::Missing::skip,
                   .preview = saved.folder / "map.png",
                   .preview_band = "parks"});
        const io::Raster map = io::read_raster(saved.folder / "map.tif");
        const HostArray want = reference::smooth_lists(
            saved.scene, 31, {.missing = isochrone::Missing::skip, .nodata = -1});
        CHECK(mismatch(map.pixels, want.swap_axes(0, 1).swap_axes(1, 2), {.relative = 1e-5}) == "");
        CHECK(map.metadata.geotransform == GeoTransform{1e6, 100, 0, 6e6, 0, -100});
        CHECK(contains(map.metadata.crs, "3857"));
        CHECK(std::isnan(map.metadata.nodata.value_or(0)));
        CHECK(map.metadata.bands.at(1).description == "parks");
        const HostArray preview = io::read_raster(saved.folder / "map.png").pixels;
        CHECK(preview.shape() == Shape{12 * 30 + 78, 17 * 30, 4});
        saved.run("raster.tif", "lists.npy", "table.csv");
        CHECK(whole_file(saved.folder / "table.csv").starts_with("index,shops,parks\n"));
    }

    TEST_CASE("isochrone: lists, masks and polygons give the same result") {
        if (!needs_feature("gdal")) {
            return;
        }
        SavedScene saved({.height = 70, .width = 6, .list_width = 1});
        std::vector<isochrone::Catchment> stars =
            reference::make_stars(saved.scene.pivot_ids, 8, 3);
        io::write_npy(saved.folder / "lists.npy",
                      reference::lists_of_polygons(saved.scene.cell_ids, stars));
        write_file(saved.folder / "stars.geojson", make_geojson(stars, "PIVOT"));
        saved.save_geotiff();
        const HostArray want = saved.table("raster.tif", "lists.npy", {.size = 13});
        const std::uint64_t dropped =
            saved.run("raster.tif", "lists.npy", "map.tif", {.size = 13}).dropped.cells;
        for (const std::size_t memory : {0, 9'000}) {
            CHECK(
                mismatch(saved.table("raster.tif", "stars.geojson", {.size = 13, .memory = memory}),
                         want) == "");
            io::store_isochrone_masks(saved.quiet, saved.folder / "raster.tif",
                                      saved.folder / "stars.geojson", saved.folder / "masks.tif",
                                      {.size = 13, .memory = memory});
            CHECK(mismatch(saved.table("raster.npy", "masks.tif", {.memory = memory}), want) == "");
            CHECK(saved.run("raster.tif", "masks.tif", "map.tif").dropped.cells == dropped);
        }

        const auto error = [&](const char* catchments, const io::IsochroneOptions& options = {}) {
            return error_of([&] { saved.table("raster.tif", catchments, options); });
        };
        CHECK(contains(error("masks.tif", {.size = 31}), "window size of 13, not 31"));
        CHECK(contains(error("map.tif"), "not a file of masks"));
        io::Raster masks = io::read_raster(saved.folder / "masks.tif");
        masks.metadata.tags["ISOCHRONE_MASKS_VERSION"] = "2";
        io::write_raster(saved.folder / "later.tif", masks.pixels, masks.metadata);
        CHECK(contains(error("later.tif"), "format version 2"));

        write_file(saved.folder / "named.geojson", make_geojson(stars, "cell"));
        CHECK(contains(error("named.geojson"), "--id-field from minutes, cell"));
        CHECK(error("named.geojson", {.id_field = "cell"}).empty());
        CHECK(contains(error("named.geojson", {.id_field = "minutes"}),
                       "more than one feature for pivot 15"));
        stars[0].polygons.clear();
        write_file(saved.folder / "failed.geojson", make_geojson(stars, "id"));
        CHECK(std::isnan(saved.table("raster.tif", "failed.geojson")
                             .select(0, stars[0].pivot)
                             .values<float>()[1]));
        CHECK(contains(saved.warnings, "1 of 420 pivots have a feature without a polygon"));
        stars.pop_back();
        write_file(saved.folder / "fewer.geojson", make_geojson(stars, "id"));
        CHECK(contains(error("fewer.geojson"), "no feature for pivot 350 at row 69, column 5"));

        saved.save_geotiff({}, 2e6);
        CHECK(contains(error("masks.tif"), "another place on the map"));
        CHECK(contains(error("stars.geojson"), "check the CRS"));
        saved.scene.cell_ids.values<double>()[0] = 1000;
        saved.save_geotiff();
        CHECK(contains(error("masks.tif"), "other cell or pivot ids"));
    }

    TEST_CASE("isochrone: a failed job names the cause and harms no file") {
        const SavedScene saved({.height = 20, .width = 20, .most_radius = 4, .list_width = 60});
        const TempFolder& folder = saved.folder;
        io::write_npy(folder / "few.npy", saved.scene.lists.slice(0, 0, 399));
        io::write_npy(folder / "flat.npy", saved.scene.bands.slice(0, 0, 2));
        write_file(folder / "cut.npy", whole_file(folder / "lists.npy").substr(0, 5000));
        write_file(folder / "old.csv", "index,kept");
        write_file(folder / "notes.csv", "name,age");
        const std::vector<std::string> before = folder.names();
        const auto error = [&](const char* raster, const char* lists,
                               const io::IsochroneOptions& options = {}) {
            return error_of([&] { saved.run(raster, lists, "old.csv", options); });
        };
        CHECK(contains(error("raster.npy", "few.npy"),
                       "few.npy: pivot 399 at row 0, column 19 has no row"));
        CHECK(contains(error("raster.npy", "cut.npy"), "cut.npy: "));
        CHECK(contains(error("flat.npy", "lists.npy"), "flat.npy: it has 2 bands"));
        CHECK(contains(error("lists.npy", "lists.npy"), "expected (B + 2, H, W)"));
        CHECK(contains(error("raster.npy", "lists.npy", {.names = {"a"}}), "1 names for the 7"));
        CHECK(contains(
            error("raster.npy", "lists.npy", {.preview = folder / "a.png", .preview_band = "8"}),
            "no band '8'"));
        CHECK(contains(error("raster.npy", "lists.npy", {.preview = folder / "none/a.png"}),
                       "a.png"));
        const Progress cancel = [](std::size_t, std::size_t) { throw Error("cancelled"); };
        CHECK(error("raster.npy", "lists.npy", {.progress = cancel}) == "cancelled");
        CHECK(contains(error_of([&] { saved.run("raster.npy", "lists.npy", "out.txt"); }),
                       ".csv, .npy or .tif"));
        for (const char* input : {"raster.npy", "lists.npy"}) {
            CHECK(contains(
                error_of([&] { saved.run("raster.npy", "lists.npy", input, {.overwrite = true}); }),
                "is an input"));
        }
        CHECK(contains(error_of([&] { saved.run("raster.npy", "lists.npy", "notes.csv"); }),
                       "--overwrite"));
        CHECK(folder.names() == before);
        CHECK(whole_file(folder / "old.csv") == "index,kept");
    }

    TEST_CASE("isochrone: a batch passes bad tiles by, and resumes after a kill") {
        const TempFolder unbroken;
        const TempFolder broken;
        save_study(unbroken, {1, 2, 9, 10, 11, 12});
        save_study(broken, {1, 2, 9, 10, 11, 12});
        REQUIRE(run_cli(batch_command(), {.folder = unbroken.path()}).status == 0);

        run_cli(batch_command(), {.folder = broken.path(), .interrupt_when = [&] {
                                      return fs::exists(broken / ".data_1.csv.receipt");
                                  }});
        fs::remove(broken / "data_9.csv");
        fs::rename(broken / "lists_9.npy", broken / "aside");
        const Outcome with_bad_tile = run_cli(batch_command(), {.folder = broken.path()});
        CHECK(with_bad_tile.status == 1);
        CHECK(contains(with_bad_tile.out, "tile 1: skipped"));
        CHECK(contains(with_bad_tile.err, "1 of 6 tiles failed:\n  tile 9: lists_9.npy"));
        CHECK(fs::exists(broken / "data_12.csv"));

        fs::rename(broken / "aside", broken / "lists_9.npy");
        CHECK(
            contains(run_cli(batch_command(), {.folder = broken.path()}).out, "1 done, 5 skipped"));
        REQUIRE(broken.names() == unbroken.names());
        for (const std::string& name : unbroken.names()) {
            CHECK_MESSAGE((whole_file(broken / name) == whole_file(unbroken / name)), name);
        }
    }

    TEST_CASE("isochrone: patterns find tiles in order, and never their own results") {
        const TempFolder folder;
        save_study(folder, {10, 9});
        const auto run = [&](const char* outputs, const io::IsochroneBatchOptions& options = {}) {
            std::string summary;
            for (const auto& outcome :
                 io::smooth_isochrone_tiles(context(), folder / "img_{}.npy",
                                            folder / "lists_{}.npy", folder / outputs, options)) {
                const bool skipped = outcome.status == io::IsochroneTileOutcome::Status::skipped;
                summary +=
                    concat(outcome.tile.name, skipped ? " skipped " : " done ", outcome.error);
            }
            return summary;
        };
        CHECK(run("img_{}_smooth.npy") == "9 done 10 done ");
        const fs::file_time_type date = fs::last_write_time(folder / "lists_9.npy");
        fs::copy_file(folder / "lists_10.npy", folder / "lists_9.npy",
                      fs::copy_options::overwrite_existing);
        fs::last_write_time(folder / "lists_9.npy", date);
        CHECK(run("img_{}_smooth.npy") == "9 done 10 skipped ");
        CHECK(run("img_{}_smooth.npy", {.tile = {.sigma = 1}}) == "9 done 10 done ");
        io::write_npy(folder / "img_10_smooth.npy", HostArray::zeros(DType::f32, {1}));
        CHECK(run("img_{}_smooth.npy", {.tile = {.sigma = 1}}) == "9 skipped 10 done ");
        CHECK(run("img_{}_smooth.npy", {.overwrite = true}) == "9 done 10 done ");
        fs::remove(folder / "img_9_smooth.npy");
        fs::remove(folder / "img_10_smooth.npy");
        CHECK(run("new/{}/table.csv") == "9 done 10 done ");
        CHECK(contains(error_of([&] { run("lists_{}.npy"); }), "would overwrite the input"));
        CHECK(contains(error_of([&] { run("table.csv"); }), "needs one {}"));
        const Progress cancel = [](std::size_t, std::size_t) { throw Error("cancelled"); };
        CHECK(error_of([&] { run("t{}.csv", {.tile = {.progress = cancel}}); }) == "cancelled");
    }
}

} // namespace powertrain::test
