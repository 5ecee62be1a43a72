#include <cmath>
#include <cstring>
#include <limits>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>

#include "imaging/gdal/geotiff_testing.hpp"
#include "io/gdal/stored_tiff.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

using io::gdal::TiffTag;

io::RasterReport pyramid_of_file(const std::filesystem::path& input,
                                 const std::filesystem::path& output,
                                 const io::TiffOptions& tiff = {}, std::size_t min_size = 8) {
    return io::build_pyramid(context(), input, output, {.pyramid = {min_size}, .tiff = tiff});
}

/// A TIFF of one strip, as other programs write them, with further tags of one number each.
void write_bare_tiff(const std::filesystem::path& path, const HostArray& pixels,
                     const std::map<int, std::uint64_t>& tags, std::size_t pages = 1) {
    io::gdal::TiffDirectory page;
    std::map<int, std::uint64_t> all{
        {256, pixels.extent(1)}, {257, pixels.extent(0)}, {258, 8}, {262, 1}, {273, 1024},
        {279, pixels.bytes()}};
    for (const auto& [tag, value] : tags) {
        all[tag] = value;
    }
    for (const auto& [tag, value] : all) {
        page.set(static_cast<TiffTag>(tag), value);
    }
    std::string bytes = io::gdal::format_tiff_head(std::vector(pages, page), false, "");
    bytes.resize(1024);
    write_file(path, bytes.append(static_cast<const char*>(pixels.data()), pixels.bytes()));
}

std::string rpc_items() {
    std::string items;
    for (const char* name : {"LINE", "SAMP", "LAT", "LONG", "HEIGHT"}) {
        items += concat("<MDI key='", name, "_OFF'>15.5</MDI><MDI key='", name, "_SCALE'>16</MDI>");
    }
    for (const char* name : {"LINE_NUM", "LINE_DEN", "SAMP_NUM", "SAMP_DEN"}) {
        items += concat("<MDI key='", name, "_COEFF'>",
                        join(std::vector<std::string>(20, "1"), " "), "</MDI>");
    }
    return "<Metadata domain='RPC'>" + items + "</Metadata>";
}

/// A VRT over in.tif, of 32 x 32 bytes.
void write_scene_vrt(const std::filesystem::path& path, const std::string& of_dataset,
                     const std::string& of_band) {
    write_file(path, concat("<VRTDataset rasterXSize='32' rasterYSize='32'>", of_dataset,
                            "<VRTRasterBand dataType='Byte' band='1'>", of_band,
                            "<SimpleSource><SourceFilename relativeToVRT='1'>in.tif",
                            "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"));
}

} // namespace

TEST_SUITE("raster") {

    TEST_CASE("a pyramid keeps every type, and means of wide ones lose nothing") {
        const TempFolder folder;
        const auto check = [&]<class T>(std::vector<T> samples, T mean, double nodata) {
            const HostArray image = image_of({2, 2}, samples);
            io::write_raster(folder / "in.tif", image, {.nodata = nodata});
            pyramid_of_file(folder / "in.tif", folder / "out.tif", {.cog = true}, 1);
            const io::Raster base = io::read_raster(folder / "out.tif");
            CHECK(base.pixels.dtype() == image.dtype());
            CHECK(std::memcmp(base.pixels.data(), image.data(), image.bytes()) == 0);
            CHECK(base.metadata.nodata == nodata);
            CHECK(io::read_raster(folder / "out.tif", {1}).pixels.values<T>()[0] == mean);
        };
        constexpr double lowest = std::numeric_limits<double>::lowest();
        check(std::vector{6671459.5, 6671460.25, lowest, NAN * 1.0}, 6671459.875, lowest);
        check(std::vector{1e308, 1e308, 1e308, 1e308}, 1e308, lowest);
        check(std::vector{0x1p-1074, 0x3p-1074, -0x1p-1074, 0x5p-1074}, 0x2p-1074, lowest);
        check(std::vector{INT32_MAX, INT32_MAX - 3, INT32_MIN, INT32_MAX}, INT32_MAX - 1,
              INT32_MIN);
        if (io::gdal::GDALGetDataTypeByName("Int64") != GDT_Unknown) {
            check(std::vector<std::int64_t>{INT64_MIN + 1, INT64_MIN + 4, INT64_MAX, INT64_MAX},
                  INT64_MIN + 3, 0x1p63);
        }
    }

    TEST_CASE("overviews of an odd side lie where the ground is, and a COG has GDAL's levels") {
        const TempFolder folder;
        io::write_raster(folder / "in.tif", image_of<std::uint8_t>({1, 5}, {10, 20, 30, 40, 50}));
        pyramid_of_file(folder / "in.tif", folder / "in.tif.ovr", {}, 3);
        CHECK(mismatch(io::read_raster(folder / "in.tif", {1}).pixels,
                       image_of<std::uint8_t>({1, 3}, {14, 30, 46})) == "");

        const HostArray image = random_array(DType::u8, {259, 1025}, 1);
        io::write_raster(folder / "in.tif", image);
        translate(folder / "in.tif", folder / "theirs.tif",
                  "-of COG -co BLOCKSIZE=128 -co RESAMPLING=AVERAGE");
        const io::RasterReport report =
            io::build_pyramid(context(), folder / "in.tif", folder / "out.tif",
                              {.tiff = {.tile_size = 128, .cog = true}, .memory = 500 << 10});
        CHECK(report.chunks > 4);
        check_overviews(folder / "out.tif", image, io::read_raster(folder / "theirs.tif").levels);
        for (std::size_t level = 1; level < report.shapes.size(); ++level) {
            CHECK(mismatch(io::read_raster(folder / "out.tif", {level}).pixels,
                           io::read_raster(folder / "theirs.tif", {level}).pixels,
                           {.absolute = 1}) == "");
        }
    }

    TEST_CASE("a mask and alpha are kept, and what they hide stays out of every mean and blend") {
        const TempFolder folder;
        const HostArray image = HostArray::zeros(DType::u8, {131, 301, 2});
        const HostArray mask = random_array(DType::u8, {131, 301}, 1, 0, 1);
        const HostArray opaque = random_array(DType::u8, {131, 301}, 2, 0, 1);
        for (std::size_t pixel = 0; pixel < mask.size(); ++pixel) {
            const std::uint8_t alpha = opaque.values<std::uint8_t>()[pixel] * 255;
            mask.values<std::uint8_t>()[pixel] *= 255;
            image.values<std::uint8_t>()[2 * pixel] =
                mask.values<std::uint8_t>()[pixel] & alpha & 200;
            image.values<std::uint8_t>()[2 * pixel + 1] = alpha;
        }
        io::write_raster(folder / "in.tif", image,
                         {.bands = {{.colour = "Gray"}, {.colour = "Alpha"}}}, {}, {}, mask);
        const auto darkest_visible = [&](std::size_t level) {
            const io::Raster got = io::read_raster(folder / "out.tif", {level});
            const auto samples = got.pixels.values<std::uint8_t>();
            int darkest = 255;
            for (std::size_t pixel = 0; pixel < got.mask.value().size(); ++pixel) {
                if (got.mask.value().values<std::uint8_t>()[pixel] != 0 &&
                    samples[2 * pixel + 1] > 0) {
                    darkest = std::min<int>(darkest, samples[2 * pixel]);
                }
            }
            return darkest;
        };
        for (const io::Compression compression : {io::Compression::none, io::Compression::lzw}) {
            const io::RasterReport report = io::build_pyramid(
                context(), folder / "in.tif", folder / "out.tif",
                {.pyramid = {4}, .tiff = {compression, 64, true}, .memory = 200 << 10});
            CHECK(report.chunks > 4);
            check_overviews(folder / "out.tif", image, report.shapes.size());
            CHECK(mismatch(io::read_raster(folder / "out.tif").mask.value(), mask) == "");
            CHECK(darkest_visible(3) == 200);
        }
        io::downsample_raster(context(), folder / "in.tif", folder / "out.tif");
        CHECK(darkest_visible(0) == 200);
        io::transform_raster(
            context(), folder / "in.tif", folder / "out.tif",
            {.transform = {.angle = 0.34}, .tiff = {.tile_size = 64}, .memory = 200 << 10});
        CHECK(darkest_visible(0) == 200);
        pyramid_of_file(folder / "in.tif", folder / "in.tif.ovr", {}, 30);
        check_overviews(folder / "in.tif", image, 4);
    }

    TEST_CASE("NaN stays out of a raster's means beside its nodata, and spreads in an array") {
        const TempFolder folder;
        const HostArray image = image_of<float>({2, 2}, {NAN, 4, -9, 6});
        io::write_raster(folder / "in.tif", image, {.nodata = -9});
        io::downsample_raster(context(), folder / "in.tif", folder / "out.npy");
        CHECK(io::read_npy(folder / "out.npy").values<float>()[0] == 5);
        io::write_npy(folder / "in.npy", image);
        io::downsample_raster(context(), folder / "in.npy", folder / "out.npy", {{.nodata = -9}});
        CHECK(std::isnan(io::read_npy(folder / "out.npy").values<float>()[0]));
    }

    TEST_CASE("a pyramid holds all that its input says, also in place, and a halving moves it") {
        const TempFolder folder;
        const HostArray classes = few_values(DType::u8, {32, 32}, 1);
        io::write_raster(folder / "in.tif", classes);
        write_scene_vrt(folder / "in.vrt",
                        "<GCPList Projection='EPSG:4326'><GCP Id='1' Pixel='8' Line='6' X='20' "
                        "Y='60'/></GCPList>"
                        "<Metadata domain='IMAGERY'><MDI key='CLOUDCOVER'>12</MDI></Metadata>" +
                            rpc_items(),
                        "<CategoryNames><Category>water</Category></CategoryNames>"
                        "<Metadata><MDI key='STATISTICS_MEAN'>3.25</MDI></Metadata>"
                        "<Metadata domain='IMAGE_STRUCTURE'><MDI key='NBITS'>3</MDI></Metadata>");
        pyramid_of_file(folder / "in.vrt", folder / "out.tif");
        for (const bool cog : {false, true}) {
            pyramid_of_file(folder / "out.tif", folder / "out.tif", {.cog = cog});
            check_overviews(folder / "out.tif", classes, 3, {.reduction = Reduction::mode});
            for (const char* kept : {"(8,6) -> (20,60,0)", "CLOUDCOVER=12", "LINE_OFF=15.5",
                                     "0: water", "STATISTICS_MEAN=3.25", "NBITS=3"}) {
                CHECK_MESSAGE(contains(gdal_info(folder / "out.tif"), kept), kept);
            }
        }
        io::downsample_raster(context(), folder / "out.tif", folder / "half.tif");
        const std::string half = gdal_info(folder / "half.tif");
        for (const char* moved :
             {"(4,3) -> (20,60,0)", "LINE_OFF=7.5", "SAMP_SCALE=8", "0: water"}) {
            CHECK_MESSAGE(contains(half, moved), moved);
        }
        CHECK(!contains(half, "STATISTICS"));

        write_scene_vrt(folder / "rpc.vrt", rpc_items(), "");
        CHECK(contains(error_of([&] {
                           io::transform_raster(context(), folder / "rpc.vrt", folder / "half.tif",
                                                {{.angle = 1}});
                       }),
                       "RPC"));
    }

    TEST_CASE("a pyramid keeps the compression with its predictor, and lossy tiles to the bit") {
        const TempFolder folder;
        io::write_raster(folder / "in.tif", random_array(DType::u8, {150, 140, 3}, 1));
        for (const auto& [options, kept] :
             {std::pair{"-co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG", "PREDICTOR=2"},
              {"-co COMPRESS=PACKBITS -co INTERLEAVE=BAND -co TILED=YES", "=PACKBITS"},
              {"-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -co TILED=YES", "=YCbCr JPEG"}}) {
            translate(folder / "in.tif", folder / "coded.tif", options);
            for (const bool cog : {false, true}) {
                pyramid_of_file(folder / "coded.tif", folder / "out.tif", {.cog = cog}, 70);
                CHECK(contains(gdal_info(folder / "out.tif"), kept));
                CHECK(mismatch(io::read_raster(folder / "out.tif").pixels,
                               io::read_raster(folder / "coded.tif").pixels) == "");
                CHECK(io::read_raster(folder / "out.tif", {1}).pixels.shape() == Shape{75, 70, 3});
            }
        }
        translate(folder / "in.tif", folder / "coded.tif", "-co COMPRESS=JPEG");
        const HostArray decoded = io::read_raster(folder / "coded.tif").pixels;
        CHECK(contains(error_of([&] {
                           pyramid_of_file(folder / "coded.tif", folder / "out.tif", {.cog = true});
                       }),
                       "--compression deflate"));
        CHECK(contains(error_of([&] {
                           pyramid_of_file(folder / "coded.tif", folder / "coded.tif",
                                           {.compression = io::Compression::jpeg, .cog = true});
                       }),
                       "in place"));
        pyramid_of_file(folder / "coded.tif", folder / "coded.tif", {}, 70);
        CHECK(mismatch(io::read_raster(folder / "coded.tif").pixels, decoded) == "");
    }

    TEST_CASE("a TIFF is turned upright, keeps its private tags, and loses no page") {
        const TempFolder folder;
        const HostArray stored = image_of<std::uint8_t>({2, 3}, {1, 2, 3, 4, 5, 6});
        const std::vector<std::vector<std::uint8_t>> upright{
            {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6},
            {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
        for (std::uint64_t turn = 2; turn <= 8; ++turn) {
            write_bare_tiff(folder / "in.tif", stored, {{274, turn}, {65000, 77}});
            const HostArray want =
                image_of(turn < 5 ? Shape{2, 3} : Shape{3, 2}, upright[turn - 2]);
            pyramid_of_file(folder / "in.tif", folder / "levels");
            CHECK(mismatch(io::read_npy(folder / "levels/level_0.npy"), want) == "");
            pyramid_of_file(folder / "in.tif", folder / "in.tif");
            CHECK(mismatch(io::read_raster(folder / "in.tif").pixels, want) == "");
            CHECK(io::gdal::StoredTiff(folder / "in.tif").page().number(TiffTag{65000}) == 77);
        }
        write_bare_tiff(folder / "pages.tif", stored, {}, 2);
        CHECK(
            contains(error_of([&] { pyramid_of_file(folder / "pages.tif", folder / "pages.tif"); }),
                     "GTIFF_DIR:1:"));
        CHECK(contains(error_of([&] { pyramid_of_file(folder / "in.tif", folder / "pages.tif"); }),
                       "--overwrite"));
        pyramid_of_file("GTIFF_DIR:2:" + (folder / "pages.tif").string(), folder / "out.tif");
        CHECK(mismatch(io::read_raster(folder / "out.tif").pixels, stored) == "");
    }

    TEST_CASE("no raster job replaces what it reads, and stale side files go") {
        const TempFolder folder;
        const HostArray image = random_array(DType::u8, {32, 32}, 1);
        io::write_raster(folder / "in.tif", image);
        write_scene_vrt(folder / "in.vrt", "", "");
        const std::string before = read_file(folder / "in.tif", 1 << 20);
        const std::string in = folder / "in.tif";
        for (const std::vector<std::string>& words :
             {std::vector<std::string>{"downsample", in, in, "--overwrite"},
              {"transform", in, in, "--angle=0", "--pyramid"},
              {"pyramid", folder / "in.vrt", in}}) {
            CHECK(contains(run_cli(words).err, "is an input"));
        }
        CHECK(read_file(in, 1 << 20) == before);

        translate(in, folder / "out.tif",
                  "-a_ullr 0 1 1 0 -a_nodata 3 -co PROFILE=BASELINE -co TFW=YES");
        pyramid_of_file(folder / "out.tif", folder / "out.tif.ovr");
        pyramid_of_file(folder / "out.tif", folder / "out.tif.ovr");
        write_file(folder / "out.tif.msk", "stale");
        pyramid_of_file(in, folder / "out.tif");
        CHECK(folder.names() == std::vector<std::string>{"in.tif", "in.vrt", "out.tif"});
        CHECK(
            contains(error_of([&] { pyramid_of_file(folder / "out.tif", folder / "out.tif.ovr"); }),
                     "has overviews inside"));
    }

    TEST_CASE("GDAL's settings in the environment change no byte") {
        const TempFolder folder;
        io::write_raster(folder / "plain.tif", few_values(DType::u8, {300, 300}, 1));
        translate(folder / "plain.tif", folder / "in.tif",
                  "-a_nodata 3 -co COMPRESS=LZW -co PROFILE=GeoTIFF");
        write_file(folder / "in.tif.aux.xml",
                   "<PAMDataset><PAMRasterBand "
                   "band='1'><NoDataValue>2</NoDataValue></PAMRasterBand></PAMDataset>");
        const auto result_under = [&](const std::vector<std::string>& environment) {
            const Outcome outcome = run_cli({"pyramid", "in.tif", "out.tif", "--min-size=100"},
                                            {.environment = environment, .folder = folder.path()});
            CHECK(outcome.err == "");
            return read_file(folder / "out.tif", 1 << 20);
        };
        CHECK((result_under({}) ==
               result_under({"GDAL_TIFF_OVR_BLOCKSIZE=128", "COMPRESS_OVERVIEW=JPEG", "USE_RRD=YES",
                             "GDAL_NUM_THREADS=ALL_CPUS", "GDAL_PAM_ENABLED=NO",
                             "GTIFF_FORCE_RGBA=YES", "GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR",
                             "GDAL_TIFF_ENDIANNESS=BIG"})));
    }

    TEST_CASE("half floats and few bits are read as what they stand for") {
        const TempFolder folder;
        const HostArray halves = image_of<float>({1, 2}, {0.5, 1.5});
        io::write_raster(folder / "in.tif", halves, {.bits = 16});
        pyramid_of_file(folder / "in.tif", folder / "out.tif");
        CHECK(mismatch(io::read_raster(folder / "out.tif").pixels, halves) == "");
        CHECK(io::read_raster(folder / "out.tif").metadata.bits == 16);

        const auto write_four_bits = [&](std::uint8_t value) {
            io::write_raster(folder / "in.tif", image_of<std::uint8_t>({1, 1}, {value}),
                             {.bits = 4});
        };
        CHECK(contains(error_of([&] { write_four_bits(16); }), "4 bits"));
        write_four_bits(15);
        if (needs_feature("png")) {
            io::downsample_raster(context(), folder / "in.tif", folder / "out.png");
            CHECK(io::read_picture(folder / "out.png").values<std::uint8_t>()[0] == 255);
        }
    }
}

} // namespace powertrain::test
