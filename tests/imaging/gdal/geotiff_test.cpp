#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/io/raster.hpp>

#include "imaging/gdal/geotiff_testing.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain::test {

namespace {

namespace fs = std::filesystem;
using io::gdal::Dataset;
using io::gdal::GDALGetMetadataItem;
using io::gdal::GDALOpen;

std::string structure_of(const fs::path& path, const char* item) {
    const Dataset dataset(GDALOpen(path.c_str(), GA_ReadOnly));
    const char* value = GDALGetMetadataItem(dataset.get(), item, "IMAGE_STRUCTURE");
    return value != nullptr ? value : "";
}

io::RasterMetadata scene_metadata(std::size_t bands) {
    io::RasterMetadata metadata{.crs = "EPSG:32618",
                                .geotransform = {{101985, 30, 0, 2826915, 0, -30}},
                                .nodata = -1,
                                .tags = {{"SENSOR", "<none> & \"more\""}}};
    for (std::size_t band = 0; band < bands; ++band) {
        metadata.bands.push_back(
            {.description = concat("höhe ", band), .scale = 0.5, .offset = 7, .unit = "m"});
    }
    return metadata;
}

void check_scene_metadata(const io::RasterMetadata& got, const GeoTransform& geotransform) {
    CHECK(contains(got.crs, "32618"));
    CHECK(got.nodata == -1);
    CHECK(got.tags.at("SENSOR") == "<none> & \"more\"");
    CHECK(mismatch(HostView(got.geotransform.value_or(GeoTransform{}), {6}),
                   HostView(geotransform, {6}), {.relative = 1e-14}) == "");
    const io::RasterBand& last = got.bands.back();
    CHECK(last.description == concat("höhe ", got.bands.size() - 1));
    CHECK(concat(last.scale, ' ', last.offset, ' ', last.unit) == "0.5 7 m");
}

} // namespace

TEST_SUITE("raster") {

    TEST_CASE("GeoTIFF jobs keep pixels and metadata, for any band count, layout and memory") {
        const TempFolder folder;
        for (const std::size_t bands : {1U, 6U}) {
            const HostArray image = random_array(
                DType::i16, bands > 1 ? Shape{301, 421, bands} : Shape{700, 1301}, 1, -4, 3);
            const io::RasterMetadata metadata = scene_metadata(bands);
            const GeoTransform ground = metadata.geotransform.value_or(GeoTransform{});
            io::write_raster(folder / "tiles.tif", image, metadata, {.tile_size = 64});
            translate(folder / "tiles.tif", folder / "strips.tif",
                      "-co COMPRESS=LZW -co BIGTIFF=YES");
            const std::size_t levels = pyramid_shapes(image.shape(), {.min_size = 5}).size();
            for (const char* input : {"tiles.tif", "strips.tif"}) {
                for (const bool cog : {false, true}) {
                    const io::RasterReport report =
                        io::build_pyramid(context(), folder / input, folder / "out.tif",
                                          {.pyramid = {.min_size = 5},
                                           .tiff = {.tile_size = 64, .cog = cog},
                                           .memory = 300 << 10});
                    CHECK(report.chunks > 10);
                    check_overviews(folder / "out.tif", image, levels, {.nodata = -1});
                    check_scene_metadata(io::read_raster(folder / "out.tif").metadata, ground);
                    CHECK(structure_of(folder / "out.tif", "LAYOUT") == (cog ? "COG" : ""));
                    CHECK(structure_of(folder / "out.tif", "COMPRESSION") ==
                          structure_of(folder / input, "COMPRESSION"));
                }
            }

            io::downsample_raster(context(), folder / "strips.tif", folder / "out.tif");
            check_overviews(folder / "out.tif", halved(image, {.nodata = -1}), 1);
            check_scene_metadata(io::read_raster(folder / "out.tif").metadata,
                                 {101985, 60, 0, 2826915, 0, -60});

            io::transform_raster(context(), folder / "strips.tif", folder / "out.tif",
                                 {.transform = {.angle = 0.34},
                                  .pyramid = {{.min_size = 5}},
                                  .tiff = {.tile_size = 64},
                                  .memory = 400 << 10});
            const HostArray want = turned(image, {.angle = 0.34, .nodata = -1});
            check_overviews(folder / "out.tif", want,
                            pyramid_shapes(want.shape(), {.min_size = 5}).size(), {.nodata = -1});
            check_scene_metadata(io::read_raster(folder / "out.tif").metadata,
                                 transform_geotransform(ground, {image.extent(1), image.extent(0)},
                                                        {.angle = 0.34}));
            CHECK(folder.names() == std::vector<std::string>{"out.tif", "strips.tif", "tiles.tif"});
        }
    }

    TEST_CASE("overviews go down to one pixel for every small size") {
        const TempFolder folder;
        for (std::size_t height = 1; height <= 9; ++height) {
            for (std::size_t width = 1; width <= 9; ++width) {
                const HostArray image = random_array(DType::u8, {height, width}, width);
                io::write_npy(folder / "in.npy", image);
                const io::RasterReport report = io::build_pyramid(
                    context(), folder / "in.npy", folder / "out.tif",
                    {.pyramid = {.min_size = 1}, .tiff = {.tile_size = 64, .cog = width == 2}});
                HostArray want = image;
                for (std::size_t level = 0; level < report.shapes.size();
                     ++level, want = halved(want)) {
                    CHECK(mismatch(io::read_raster(folder / "out.tif", {level}).pixels, want) ==
                          "");
                }
            }
        }
    }

    TEST_CASE("overviews go beside a raster, or into it in place") {
        const TempFolder folder;
        const HostArray image = random_array(DType::u8, {270, 300, 3}, 2);
        io::write_raster(folder / "a.tif", image);
        io::build_pyramid(context(), folder / "a.tif", folder / "a.tif.ovr", {{.min_size = 30}});
        check_overviews(folder / "a.tif", image, 4);
        for (const std::size_t min_size : {100U, 50U}) {
            const io::RasterReport report =
                io::build_pyramid(context(), folder / "a.tif", folder / "a.tif", {{min_size}});
            check_overviews(folder / "a.tif", image, report.shapes.size());
            CHECK(folder.names() == std::vector<std::string>{"a.tif"});
        }
        io::build_pyramid(context(), folder / "a.tif", folder / "b.tif",
                          {{.min_size = 100, .nodata = 7}});
        CHECK(io::read_raster(folder / "b.tif").metadata.nodata == 7);
    }

    TEST_CASE("a palette's indices are never blended") {
        const TempFolder folder;
        const HostArray indices = few_values(DType::u8, {40, 50}, 3);
        io::RasterMetadata metadata{.nodata = 0};
        for (std::uint8_t index = 0; index <= 6; ++index) {
            metadata.palette.push_back({static_cast<std::uint8_t>(40 * index), 9, index, 255});
        }
        io::write_raster(folder / "in.tif", indices, metadata);
        io::build_pyramid(context(), folder / "in.tif", folder / "out.tif",
                          {.pyramid = {.min_size = 10}, .tiff = {.cog = true}});
        check_overviews(folder / "out.tif", indices, 3,
                        {.nodata = 0, .reduction = Reduction::mode});
        CHECK(io::read_raster(folder / "out.tif").metadata.palette.at(5) == metadata.palette[5]);

        const HostArray want = turned(indices, {.angle = 1, .interpolation = Sampling::nearest});
        io::transform_raster(context(), folder / "in.tif", folder / "out.tif", {{.angle = 1}});
        check_overviews(folder / "out.tif", want, 1);
        if (needs_feature("png")) {
            io::transform_raster(context(), folder / "in.tif", folder / "out.png", {{.angle = 1}});
            CHECK(mismatch(io::read_picture(folder / "out.png").select(2, 2), want) == "");
        }
    }

    TEST_CASE("bands with different nodata each lose their own") {
        const TempFolder folder;
        io::write_raster(folder / "a.tif", image_of<float>({1, 2, 2}, {-1, 6, 4, -2}));
        const auto stack = [&](int second_nodata) {
            std::string text = "<VRTDataset rasterXSize='2' rasterYSize='1'>";
            for (const int band : {1, 2}) {
                text +=
                    concat("<VRTRasterBand dataType='Float32' band='", band, "'><NoDataValue>",
                           band == 1 ? 4 : second_nodata,
                           "</NoDataValue><SimpleSource><SourceFilename relativeToVRT='1'>a.tif",
                           "</SourceFilename><SourceBand>", second_nodata == 0 ? 1 : band,
                           "</SourceBand></SimpleSource></VRTRasterBand>");
            }
            write_file(folder / "a.vrt", text + "</VRTDataset>");
            io::downsample_raster(context(), folder / "a.vrt", folder / "out.npy");
        };
        stack(-2);
        CHECK(mismatch(io::read_npy(folder / "out.npy"), image_of<float>({1, 1, 2}, {-1, 6})) ==
              "");
        CHECK(contains(
            error_of([&] { io::build_pyramid(context(), folder / "a.vrt", folder / "b.tif"); }),
            "--nodata 4"));
        CHECK(contains(error_of([&] { stack(0); }), "is a value in band 2"));
    }

    TEST_CASE("damaged rasters and a full disk are named, and cost nothing") {
        const TempFolder folder;
        // Large enough that the limits below leave room for the files of the OpenCL compiler.
        io::write_raster(folder / "good.tif", random_array(DType::u8, {2200, 2200}, 4));
        const std::string bytes = read_file(folder / "good.tif", 1 << 30);
        const auto refusal = [&](const std::string& content, const std::string& name = "bad.tif") {
            write_file(folder / name, content);
            std::string error = error_of(
                [&] { io::build_pyramid(context(), folder / name, folder / "good.tif", {{100}}); });
            fs::remove(folder / name);
            CHECK(contains(error, name + ": "));
            return error;
        };
        CHECK(contains(refusal(""), "is empty"));
        CHECK(contains(refusal(bytes.substr(0, bytes.size() / 2)), "cut short"));
        CHECK(contains(refusal(std::string(bytes).replace(2000, 200'000, 200'000, 'x')),
                       "cannot read"));
        CHECK(contains(refusal("<VRTDataset rasterXSize='9000000' rasterYSize='9000000'>"
                               "<VRTRasterBand dataType='Byte' band='1'/></VRTDataset>",
                               "bad.vrt"),
                       "limit"));

        const std::string good = folder / "good.tif";
        for (const std::size_t limit : {bytes.size() / 2, bytes.size() + 50'000}) {
            for (const char* layout : {"--tile-size=256", "--tile-size=128", "--cog"}) {
                const Outcome outcome = run_cli({"pyramid", good, good, "--min-size=100", layout},
                                                {.file_size_limit = limit});
                CHECK(outcome.status == 1);
                CHECK(contains(outcome.err, "good.tif: cannot write"));
            }
        }
        CHECK(folder.names() == std::vector<std::string>{"good.tif"});
        CHECK(read_file(good, 1 << 30) == bytes);
    }

    TEST_CASE("the sample GeoTIFFs keep their nodata and their place") {
        const TempFolder folder;
        for (const char* name : {"RGB.byte.tif", "float_raster_with_nodata.tif", "float_nan.tif"}) {
            const auto path = shared_file(concat("data/images/geotiff/", name));
            if (!path) {
                return;
            }
            const io::Raster before = io::read_raster(*path);
            const io::RasterReport report =
                io::build_pyramid(context(), *path, folder / "out.tif",
                                  {.pyramid = {.min_size = 1}, .tiff = {.cog = true}});
            check_overviews(folder / "out.tif", before.pixels, report.shapes.size(),
                            {.nodata = before.metadata.nodata});
            const io::RasterMetadata after = io::read_raster(folder / "out.tif").metadata;
            CHECK(concat(after.nodata.value_or(1)) == concat(before.metadata.nodata.value_or(2)));
            CHECK(after.geotransform == before.metadata.geotransform);
            CHECK(after.crs.empty() == before.metadata.crs.empty());
            CHECK(after.bands[0].colour == before.metadata.bands[0].colour);
        }
    }
}

} // namespace powertrain::test
