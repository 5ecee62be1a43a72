#include <csignal>
#include <future>

#include <powertrain/io/npy.hpp>

#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

using Words = std::vector<std::string>;

/// One command of each family, whose output is "out.npy" and larger than 64 KiB.
std::vector<Words> write_jobs(const TempFolder& folder) {
    io::write_npy(folder / "image.npy", random_array(DType::u8, {600, 600}, 1));
    io::write_npy(folder / "radios.npy", random_array(DType::f32, {40, 8, 64}, 2));
    io::write_npy(folder / "series.npy", random_array(DType::i32, {150, 6}, 3, 0, 9));
    write_file(folder / "sets.csv", "8,1,0\n");
    const HostArray raster = HostArray::zeros(DType::f32, {3, 100, 100});
    for (std::size_t index = 0; index < raster.size(); ++index) {
        raster.values<float>()[index] = static_cast<float>(index % 10000);
    }
    io::write_npy(folder / "raster.npy", raster);
    io::write_npy(folder / "lists.npy", random_array(DType::i32, {10000, 1}, 4, -9999, -9999));
    return {{"resize", "image.npy", "out.npy", "--size", "200x200"},
            {"downsample", "image.npy", "out.npy"},
            {"sino", "build", "radios.npy", "out.npy"},
            {"wlcss", "score", "series.npy", "series.npy", "out.npy", "--params", "sets.csv"},
            {"isochrone", "smooth", "raster.npy", "lists.npy", "out.npy"}};
}

} // namespace

TEST_SUITE_BEGIN("faults");

TEST_CASE("a full disk or a full device leaves the old output as it was") {
    const TempFolder folder;
    const TempFolder cache;
    const ScopedVariable kept_programs("POWERTRAIN_CACHE_DIR", cache.path());
    for (const Words& job : write_jobs(folder)) {
        CAPTURE(job[0]);
        // This run builds and keeps the kernels, as the limit would hit the compiler too.
        REQUIRE(run_cli(job, {.folder = folder.path()}).status == 0);
        io::write_npy(folder / "out.npy", random_array(DType::u8, {8}, 5));
        const std::string precious = read_file(folder / "out.npy", SIZE_MAX);
        const Words before = folder.names();

        const Outcome disk = run_cli(job, {.folder = folder.path(), .file_size_limit = 65536});
        CHECK(disk.status == 1);
        CHECK(contains(disk.err, "out.npy: cannot write"));
        const Outcome device =
            run_cli(job, {.environment = {"POWERTRAIN_LIMITS=memory=8"}, .folder = folder.path()});
        CHECK(device.status == 1);
        CHECK(contains(device.err, "powertrain: error: "));
        CHECK(read_file(folder / "out.npy", SIZE_MAX) == precious);
        CHECK(folder.names() == before);
    }
}

TEST_CASE("a signal in mid-job leaves no partial result, and a rerun clears up") {
    const TempFolder folder;
    io::write_npy(folder / "in.npy", random_array(DType::u8, {3000, 3000}, 5));
    const Words job{"pyramid", "in.npy", "levels", "--memory", "1M"};
    const auto has_begun = [&] { return folder.names().size() > 1; };
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGPIPE, SIGALRM, SIGKILL}) {
        const Outcome outcome =
            run_cli(job, {.folder = folder.path(), .interrupt_when = has_begun, .signal = signal});
        CHECK(outcome.status == -signal);
        CHECK_FALSE(std::filesystem::exists(folder / "levels"));
        CHECK(folder.names().size() == (signal == SIGKILL ? 2 : 1));
    }
    REQUIRE(run_cli(job, {.folder = folder.path()}).status == 0);
    CHECK(folder.names() == Words{"in.npy", "levels"});
}

TEST_CASE("a job runs in any locale, on files of any name") {
    const TempFolder folder;
    const std::string name = "mes données.NPY";
    io::write_npy(folder / name, {std::vector<float>{1, 2, 3, 6}, {2, 2}});
    const Outcome outcome =
        run_cli({"downsample", name, "½ " + name, "--nodata", "0.5"},
                {.environment = {"LC_ALL=de_DE.UTF-8"}, .folder = folder.path()});
    REQUIRE(outcome.status == 0);
    CHECK(mismatch(io::read_npy(folder / ("½ " + name)), {std::vector<float>{3}, {1, 1}}) == "");
}

TEST_CASE("several processes fill one cache at once") {
    const TempFolder cache;
    const auto selftest = [&] {
        return run_cli({"selftest", "--filter", "strided copy f32"},
                       {.environment = {"POWERTRAIN_CACHE_DIR=" + cache.path().string()}})
            .status;
    };
    std::array rivals{std::async(std::launch::async, selftest),
                      std::async(std::launch::async, selftest),
                      std::async(std::launch::async, selftest)};
    for (std::future<int>& rival : rivals) {
        CHECK(rival.get() == 0);
    }
    CHECK(selftest() == 0);
    CHECK(std::distance(std::filesystem::directory_iterator(cache / "programs"), {}) == 1);
}

TEST_CASE("a mistyped command line says what is expected") {
    const Outcome unknown = run_cli({"shrink"});
    CHECK(unknown.status == 2);
    CHECK(contains(unknown.err, "'shrink' is not a command; choose from resize"));
    const Outcome bad_value = run_cli({"downsample", "a.npy", "b.npy", "--rounding", "up"});
    CHECK(bad_value.status == 2);
    CHECK(contains(bad_value.err, "--rounding: expected one of nearest, truncate"));
    CHECK(run_cli({"--version"}).out.starts_with("powertrain 1."));
}

TEST_SUITE_END();

} // namespace powertrain::test
