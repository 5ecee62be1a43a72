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

    write_file(folder / "c.json", report_with("C", 20, 10));
    CHECK(contains(run_bench({"--compare", "a.json", "b.json", "c.json"}, folder).out,
                   "B is 1.25x faster; C is 2.00x slower\n"));
    write_file(folder / "mine.html", "<html>");
    CHECK(contains(run_bench({"--compare", "a.json", "b.json", "--html", "mine.html"}, folder).err,
                   "--overwrite"));

    write_file(folder / "b.json", "{\"device\": 3}");
    CHECK(contains(run_bench({"--compare", "a.json", "b.json"}, folder).err,
                   "b.json: is not a report"));
}

TEST_CASE("the page leads with whole jobs, and charts only the strongest baseline") {
    const TempFolder folder;
    write_file(folder / "a.json", R"({"device": "A", "copy_gbps": 100,
        "selftest": {"passed": 9, "failures": ["turn: 3 differ"]}, "results": [
        {"name": "kernel", "verified": true, "ms": 1,
         "baselines": {"reference": 5000, "npp": 2, "original": 7}},
        {"name": "job", "verified": true, "ms": 10, "clock": "whole_job"}]})");
    REQUIRE(run_bench({"--compare", "a.json", "a.json", "--html", "page.html"}, folder).status ==
            0);
    const std::string page = read_file(folder / "page.html", SIZE_MAX);
    CHECK(page.find("<td>job<br>") < page.find("<td>kernel<br>"));
    CHECK(contains(page, "kernel vs npp"));
    CHECK_FALSE(contains(page, "vs original"));
    CHECK(page.find("<details>") < page.find("5000"));
    CHECK(contains(page, "9 passed, 1 failed. turn: 3 differ"));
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

TEST_CASE("a workload of several kernels says what each one took") {
    const TempFolder folder;
    const Outcome run =
        run_bench({"--quick", "--no-baselines", "--filter", "sino-stripes$", "--json", "run.json"},
                  folder, {"POWERTRAIN_LIMITS=allocation=16M"});
    CHECK(contains(run.out, "ms by kernel: sliding_median "));
    CHECK(contains(read_file(folder / "run.json", SIZE_MAX), "\"sort_columns\": "));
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
