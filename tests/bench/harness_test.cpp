#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

Outcome run_bench(const std::vector<std::string>& arguments, const TempFolder& folder,
                  const std::vector<std::string>& environment = {}) {
    return run_cli(
        arguments,
        {.environment = environment, .folder = folder.path(), .program = "powertrain-bench"});
}

std::string report_with(const std::string& device, double steady_ms, double noisy_ms) {
    return concat(R"({"device": ")", device, R"(", "copy_gbps": 100, "results": [)",
                  R"({"name": "steady", "verified": true, "spread": 0.01, "ms": )", steady_ms, "},",
                  R"({"name": "noisy", "verified": true, "spread": 0.2, "ms": )", noisy_ms, "}]}");
}

} // namespace

TEST_SUITE_BEGIN("bench");

TEST_CASE("a comparison calls only differences beyond the noise, and keeps names as text") {
    const TempFolder folder;
    write_file(folder / "a.json", report_with("<script>A</script>", 10, 10));
    write_file(folder / "b.json", report_with("B", 8, 8));
    const Outcome outcome =
        run_bench({"--compare", "a.json", "b.json", "--html", "page.html"}, folder);
    REQUIRE(outcome.status == 0);
    CHECK(contains(outcome.out, "B is 1.25x faster\nnoisy"));
    CHECK(contains(outcome.out, "same (noise 40%)"));
    const std::string page = read_file(folder / "page.html", SIZE_MAX);
    CHECK(contains(page, "&lt;script&gt;A"));
    CHECK_FALSE(contains(page, "<script"));

    write_file(folder / "b.json", "{\"device\": 3}");
    CHECK(contains(run_bench({"--compare", "a.json", "b.json"}, folder).err,
                   "b.json: is not a report"));
}

TEST_CASE("the benchmark times a right result and refuses a wrong one") {
    const TempFolder folder;
    const std::vector<std::string> arguments{"--quick",  "--no-baselines", "--filter",
                                             "pyramid$", "--json",         "run.json"};
    const std::string small = "POWERTRAIN_LIMITS=allocation=16M";
    REQUIRE(run_bench(arguments, folder, {small}).status == 0);
    CHECK(contains(read_file(folder / "run.json", SIZE_MAX), "\"verified\": true"));
    CHECK(contains(run_bench({"--compare", "run.json", "run.json"}, folder).out, "same"));

    // Every work-item now does the work of the first.
    std::filesystem::copy(test_file("../cl"), folder / "cl",
                          std::filesystem::copy_options::recursive);
    const std::filesystem::path common = folder / "cl/common/launch.cl";
    write_file(common, "#define get_global_id(d) (0)\n#define get_group_id(d) (0)\n" +
                           read_file(common, SIZE_MAX));
    const Outcome broken = run_bench(arguments, folder, {small, "POWERTRAIN_KERNEL_DIR=cl"});
    CHECK(broken.status == 1);
    CHECK(contains(broken.out, "differ"));
    const std::string json = read_file(folder / "run.json", SIZE_MAX);
    CHECK(contains(json, "\"verified\": false"));
    CHECK_FALSE(contains(json, "\"ms\""));
}

TEST_CASE("an awkward case is timed beside its neighbour, and its verdict survives the JSON") {
    const TempFolder folder;
    const Outcome outcome = run_bench(
        {"--quick", "--sweep", "--no-baselines", "--filter", "pyramid-odd", "--json", "run.json"},
        folder, {"POWERTRAIN_LIMITS=allocation=16M"});
    REQUIRE(outcome.status == 0);
    CHECK(contains(outcome.out, "% of pyramid (70%)"));
    CHECK(contains(read_file(folder / "run.json", SIZE_MAX), "\"overhead_us\""));
    REQUIRE(
        run_bench({"--compare", "run.json", "run.json", "--html", "page.html"}, folder).status ==
        0);
    CHECK(contains(read_file(folder / "page.html", SIZE_MAX), "% of pyramid"));
}

TEST_SUITE_END();

} // namespace powertrain::test
