#include <powertrain/io/npy.hpp>

#include "runtime/context_state.hpp"
#include "runtime/driver_checks.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/queue.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

/// As PoCL does without a linker: every call succeeds, and only the launch's event tells.
void fail_a_launch(const Context& context) {
    runtime::Queue& queue = *runtime::Access::state(context).queue;
    queue.launches.record("doomed", [&](cl::Event& event) {
        cl::UserEvent failed(queue.context);
        event = failed;
        return failed.setStatus(CL_OUT_OF_RESOURCES);
    });
}

/// Halves an image of ones, and checks the result if the command gives one.
Outcome halve_ones(const TempFolder& folder, const std::vector<std::string>& environment) {
    io::write_npy(folder / "in.npy", {std::vector<std::uint8_t>(4, 1), {2, 2}});
    std::filesystem::remove(folder / "out.npy");
    Outcome outcome = run_cli({"downsample", "in.npy", "out.npy"},
                              {.environment = environment, .folder = folder.path()});
    if (outcome.status == 0) {
        CHECK(io::read_npy(folder / "out.npy").values<std::uint8_t>()[0] == 1);
    }
    return outcome;
}

} // namespace

TEST_SUITE_BEGIN("runtime");

TEST_CASE("a kernel that fails after its launch is an error at every kind of wait") {
    for (const char* limits : {"", "bus=1"}) {
        const ScopedVariable limited("POWERTRAIN_LIMITS", limits);
        const Context failing;
        const Array small = failing.zeros(DType::u8, {16});
        const Array large = failing.zeros(DType::u8, {std::size_t{4} << 20U});
        const HostArray host(large.dtype(), large.shape());
        fail_a_launch(failing);
        CHECK(contains(error_of([&] { small.download_into(host.slice(0, 0, 16)); }), "doomed"));
        CHECK(contains(error_of([&] { large.download_into(host); }), "doomed"));
        CHECK(contains(error_of([&] { stream_into(failing, large, host); }), "doomed"));
        CHECK(contains(error_of([&] { failing.finish(); }), "doomed"));
    }
}

TEST_CASE("an untested driver is checked once, and refused if a kernel is wrong on it") {
    const TempFolder folder;
    const ScopedVariable cache("POWERTRAIN_CACHE_DIR", folder / "cache");
    const ScopedVariable always("POWERTRAIN_CHECK_DRIVER", "always");
    std::size_t notices = 0;
    const auto transpose = [&] {
        const Context fresh(ContextOptions{.on_warning = [&](std::string_view) { ++notices; }});
        contiguous(fresh, fresh.zeros(DType::u8, {3, 5}).swap_axes(0, 1));
    };
    CHECK(error_of(transpose) == "");
    CHECK(error_of(transpose) == "");
    CHECK(notices == 1);

    std::filesystem::copy(test_file("../cl"), folder / "cl",
                          std::filesystem::copy_options::recursive);
    const std::filesystem::path file = folder / "cl/common/strided_copy.cl";
    write_file(file, "#define get_global_id(axis) 0\n" + read_file(file, SIZE_MAX));
    const ScopedVariable miscompiled("POWERTRAIN_KERNEL_DIR", folder / "cl");
    for (int run = 0; run < 2; ++run) {
        CHECK(contains(error_of(transpose), context().device().driver + ") gives wrong results"));
    }
    CHECK(notices == 2);
}

TEST_CASE("every family passes its check before first use, and runs it once") {
    const ScopedVariable uncached("POWERTRAIN_CACHE_DIR", "off");
    const ScopedVariable always("POWERTRAIN_CHECK_DRIVER", "always");
    std::size_t notices = 0;
    const Context fresh(ContextOptions{.on_warning = [&](std::string_view) { ++notices; }});
    const std::array files{"imaging/resize.cl", "imaging/transform.cl", "sinogram/build.cl",
                           "wlcss/walk.cl",     "isochrone/smooth.cl",  "common/strided_copy.cl"};
    for (const char* file : files) {
        CHECK(error_of([&] { runtime::require_sound_driver(fresh, file); }) == "");
        runtime::require_sound_driver(fresh, file);
    }
    CHECK(notices == files.size());
}

TEST_CASE("a driver that does not load is named") {
    const TempFolder vendors;
    write_file(vendors / "card.icd", "libabsent-opencl.so.1\n");
    const Outcome outcome = run_cli(
        {"devices"},
        {.environment = {"OCL_ICD_VENDORS=" + vendors.path().string(), "OCL_ICD_FILENAMES="}});
    CHECK(contains(outcome.err, "libabsent-opencl.so.1 does not load"));
}

TEST_CASE("PoCL works without a home, and after a power cut has emptied its cache") {
    if (context().device().platform != runtime::pocl_platform) {
        return;
    }
    const TempFolder folder;
    const TempFolder temporary;
    write_file(folder / "file", "");
    const auto run = [&](const std::string& our_cache) {
        return halve_ones(folder, {"HOME=" + (folder / "file/home").string(), "XDG_CACHE_HOME=",
                                   "POCL_CACHE_DIR=", "TMPDIR=" + temporary.path().string(),
                                   "POWERTRAIN_CACHE_DIR=" + our_cache});
    };
    REQUIRE(run(folder / "cache").status == 0);
    for (const std::string& our_cache : {(folder / "cache").string(), std::string("off")}) {
        std::size_t emptied = 0;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(temporary.path())) {
            if (entry.is_regular_file()) {
                std::filesystem::resize_file(entry, 0);
                ++emptied;
            }
        }
        CHECK(emptied > 0);
        CHECK(run(our_cache).status == 0);
    }
}

TEST_CASE("a program is built again when a header changes, however that is included") {
    const TempFolder folder;
    const ScopedVariable cache("POWERTRAIN_CACHE_DIR", folder / "cache");
    const Array out = context().zeros(DType::i32, {1});
    for (const int gain : {1, 2}) {
        write_file(folder / "gain.h", "#define GAIN " + std::to_string(gain) + "\n");
        context()
            .program("# /* a */ \\\n include \"gain.h\"\n"
                     "kernel void set(global int* out) { *out = GAIN; }",
                     "-I " + folder.path().string())
            .kernel("set")(1, out);
        CHECK(out.download().values<std::int32_t>()[0] == gain);
    }
}

TEST_SUITE_END();

} // namespace powertrain::test
