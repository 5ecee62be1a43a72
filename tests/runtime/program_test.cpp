#include <numeric>

#include "runtime/builtin_kernel.hpp"
#include "runtime/tuning.hpp"
#include "runtime/tuning_file.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view numbering_source = R"(
    kernel void number(global int* out, ulong offset, int width, int height) {
        const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
        if (x < width && y < height) {
            out[offset + (z * height + y) * width + x] += (z * height + y) * width + x;
        }
    })";

std::string numbering_fault(const Context& on) {
    const Array out = on.zeros(DType::i32, {4, 5, 7});
    on.program(numbering_source)
        .kernel("number")
        .with_group({2, 2})({7, 5, 3}, WithOffset{out.slice(0, 1, 4)}, 7, 5);
    std::vector<int> want(out.size());
    std::iota(want.begin() + 35, want.end(), 0);
    return mismatch(out.download(), {want, out.shape()});
}

fs::path only_file_in(const fs::path& folder) {
    const std::vector<fs::path> files(fs::directory_iterator(folder), fs::directory_iterator{});
    REQUIRE(files.size() == 1);
    return files.front();
}

} // namespace

TEST_SUITE_BEGIN("runtime");

TEST_CASE("a user's kernel runs, also when its launch is split") {
    CHECK(numbering_fault(context()) == "");
    for (const char* limit : {"launch=100", "launch=20"}) {
        const ScopedVariable limits("POWERTRAIN_LIMITS", limit);
        CHECK(numbering_fault(Context()) == "");
    }
}

TEST_CASE("mistakes with a user's kernel are named") {
    CHECK(contains(error_of([] { (void)context().program("kernel void f() { oops; }"); }), "oops"));
    const Program program = context().program(numbering_source);
    CHECK(contains(error_of([&] { (void)program.kernel("count"); }), "it has: number"));
    const Kernel kernel = program.kernel("number");
    const Array out = context().empty(DType::i32, {4});
    CHECK(contains(error_of([&] { kernel(1, out); }), "takes 4 arguments, not 1"));
    CHECK(contains(error_of([&] { kernel(1, WithOffset{out}, 1.0, 1); }), "CL_INVALID_ARG_SIZE"));
    CHECK(contains(error_of([&] { kernel(1, out.slice(0, 1, 2), 0UL, 1, 1); }), "WithOffset"));
    CHECK(contains(error_of([&] { (void)kernel.with_group({1 << 20}); }), "not possible"));
}

TEST_CASE("a cache entry is reused, and rebuilt if it is cut or damaged") {
    const TempFolder cache;
    const ScopedVariable variable("POWERTRAIN_CACHE_DIR", cache.path());
    CHECK(numbering_fault(Context()) == "");
    const fs::path entry = only_file_in(cache / "programs");
    const fs::file_time_type long_ago = fs::last_write_time(entry) - std::chrono::hours(1);
    const auto is_rebuilt = [&] {
        fs::last_write_time(entry, long_ago);
        CHECK(numbering_fault(Context()) == "");
        return fs::last_write_time(entry) > long_ago;
    };
    CHECK_FALSE(is_rebuilt());

    const std::string whole = read_file(entry, SIZE_MAX);
    std::string flipped = whole;
    flipped[flipped.size() - 40] ^= 1;
    std::string other_driver = whole;
    other_driver[whole.find(context().device().driver)] = '#';
    for (const std::string& bad : {whole.substr(0, whole.size() / 2), flipped, other_driver, {}}) {
        write_file(entry, bad);
        CHECK(is_rebuilt());
    }
}

TEST_CASE("a cache folder that cannot be written is no error") {
    const TempFolder folder;
    write_file(folder / "file", "in the way");
    const ScopedVariable variable("POWERTRAIN_CACHE_DIR", folder / "file");
    CHECK(numbering_fault(Context()) == "");
}

TEST_CASE("kernels load from a folder, and their group shrinks to the local memory") {
    const TempFolder folder;
    write_file(folder / "size.cl", "#define SLOTS (GROUP_X * 256)\n");
    write_file(folder / "probe.cl", R"(#include "size.cl"
        kernel void probe(global int* out, int slot) {
            volatile local int scratch[SLOTS];
            scratch[slot + get_local_id(0)] = VALUE;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_local_id(0)] = scratch[slot];
        })");
    const ScopedVariable kernels("POWERTRAIN_KERNEL_DIR", folder.path());
    const ScopedVariable limits("POWERTRAIN_LIMITS", "local=3K");
    const Context small;
    const Kernel kernel =
        runtime::builtin_kernel(small, "probe.cl", "probe", {{"VALUE", 9}}, {4, 1});
    REQUIRE(kernel.group().x == 2);
    const Array out = small.zeros(DType::i32, {2});
    kernel(2, out, 5);
    CHECK(out.download().values<int>()[1] == 9);
}

TEST_CASE("saved tuning is found, and ignored with a warning if damaged or outdated") {
    const TempFolder cache;
    const ScopedVariable folder("POWERTRAIN_CACHE_DIR", cache.path());
    const ScopedVariable no_override("POWERTRAIN_TUNING", "");
    const auto table = runtime::tuning_table();
    const runtime::TuningRow& row = *std::find_if(table.begin(), table.end(), [](auto& candidate) {
        return *candidate.cpu.begin() != *candidate.gpu.begin();
    });
    std::string warning;
    const auto value_now = [&] {
        warning.clear();
        return runtime::tuned(
            Context({.on_warning = [&](std::string_view text) { warning = text; }}), row.name);
    };
    const std::size_t standard = value_now();
    const std::size_t other = *row.cpu.begin() + *row.gpu.begin() - standard;
    const fs::path file = runtime::save_tuning(context().device(), {{row.name, other}});
    CHECK(value_now() == other);
    CHECK(warning == "");

    const std::string saved = read_file(file, SIZE_MAX);
    const auto edited = [&](const std::string& after, const char* inserted) {
        return std::string(saved).insert(saved.find(after) + after.size(), inserted);
    };
    for (const std::string& bad :
         {saved.substr(0, 30), edited("\"driver\": \"", "old "), edited("\"kernels\": \"", "0"),
          edited("\"version\": ", "9"), edited(concat(row.name, "\": "), "9999")}) {
        write_file(file, bad);
        CHECK(value_now() == standard);
        CHECK(contains(warning, "ignoring the tuning file"));
    }
    const ScopedVariable set("POWERTRAIN_TUNING", concat(row.name, '=', other));
    CHECK(value_now() == other);
}

TEST_SUITE_END();

} // namespace powertrain::test
