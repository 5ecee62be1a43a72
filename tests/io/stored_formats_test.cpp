// What users have stored must open in every later release. The files in tests/stored are never
// rewritten: a new format version adds a file beside them.

#include <powertrain/io/isochrone.hpp>
#include <powertrain/io/npy.hpp>
#include <powertrain/io/wlcss.hpp>

#include "support/testing.hpp"

namespace powertrain::test {

TEST_SUITE_BEGIN("io");

TEST_CASE("a model of format version 1 gives the labels and hits that it did") {
    const wlcss::Model model = io::read_model(test_file("stored/model_v1.json"));
    REQUIRE(wlcss::labels_of(model) == std::vector<std::string>{"fall", "rise"});
    CHECK(model.classes[1].parameters == wlcss::Parameters{4, 1, 0});
    CHECK(model.classes[1].templates == wlcss::IntegerSeries{{0, 1, 2, 3, 4}, {0, 1, 3, 4}});
    const auto predictions = wlcss::classify(context(), model, {{0, 2, 3, 4}, {4, 2, 1, 0}});
    CHECK(predictions[0].gesture == 1);
    CHECK(predictions[1].gesture == 0);
    // As the release that wrote it found them.
    const std::vector<double> recording{2, 2, 2, 0, 1, 2, 3, 4, 4, 4, 4, 4, 3, 2,
                                        1, 0, 0, 0, 0, 2, 0, 1, 3, 4, 2, 2, 2};
    const std::vector<wlcss::Hit> hits{
        {3, 7, 1, 0, 20, "rise"}, {11, 15, 0, 0, 20, "fall"}, {20, 23, 1, 1, 16, "rise"}};
    CHECK(wlcss::spot(context(), model, recording) == hits);
    CHECK(wlcss::spot(context(), io::model_from_json(io::model_to_json(model)), recording) == hits);
}

TEST_CASE("a model of format version 2 opens, classifies and spots") {
    const wlcss::Model model = io::read_model(test_file("stored/model_v2.json"));
    CHECK(model.columns == std::vector<std::string>{"x"});
    CHECK(wlcss::classify(context(), model, {{4, 2, 1, 0}})[0].gesture == 0);
    const std::vector<double> recording{2, 2, 2, 2, 2, 2, 0, 1, 2, 3, 4, 2, 2, 2, 2, 2, 2};
    const std::vector<wlcss::Hit> hits = wlcss::spot(context(), model, recording);
    REQUIRE(hits.size() == 1);
    CHECK(hits[0].label == "rise");
}

TEST_CASE("masks of format version 1 give the original's result") {
    if (!needs_feature("gdal")) {
        return;
    }
    const TempFolder folder;
    io::smooth_isochrones(context(), test_file("golden/isochrone/i00.npy"),
                          test_file("stored/masks_v1.tif"), folder / "out.npy",
                          {.edge = isochrone::Edge::legacy});
    CHECK(mismatch(io::read_npy(folder / "out.npy"),
                   io::read_npy(test_file("golden/isochrone/i00.expect.npy")), {1e-4, 2e-5}) == "");
}

TEST_SUITE_END();

} // namespace powertrain::test
