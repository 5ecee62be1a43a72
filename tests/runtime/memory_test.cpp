#include "runtime/cached_array.hpp"
#include "support/testing.hpp"

namespace powertrain::test {

TEST_SUITE_BEGIN("runtime");

TEST_CASE("running out of device memory names both sizes and leaves the Context usable") {
    const ScopedVariable limits("POWERTRAIN_LIMITS", "allocation=4M,memory=6M");
    const Context small;
    CHECK_THROWS_AS((void)small.empty(DType::u8, {5 << 20}), OutOfMemory);
    CHECK(contains(error_of([&] { (void)small.empty(DType::u8, {5 << 20}); }),
                   "5 MiB is larger than the 4 MiB"));
    Array held = small.zeros(DType::u8, {4 << 20});
    CHECK(
        contains(error_of([&] { (void)small.empty(DType::u8, {3 << 20}); }), "4 MiB of the 6 MiB"));
    held = {};
    const std::array several{small.zeros(DType::u8, {1 << 20}), small.zeros(DType::u8, {1 << 20}),
                             small.zeros(DType::u8, {1 << 20})};
    CHECK(small.memory_usage().in_use == 3 << 20);
    CHECK(small.memory_usage().idle == 0);
}

TEST_CASE("warm scratch arrays and tables allocate nothing") {
    const Context fresh;
    int tables_made = 0;
    const std::function<void()> work = [&] {
        const Array scratch = fresh.empty(DType::u8, {3, 1000});
        const Array table = runtime::cached_array(fresh, runtime::TableKey("test", 3), [&] {
            ++tables_made;
            return HostArray::zeros(DType::u8, {1000, 3});
        });
        copy_into(fresh, table.swap_axes(0, 1), scratch);
    };
    CHECK(host_allocations(work) > 0);
    CHECK(host_allocations(work) == 0);
    CHECK(tables_made == 1);
    CHECK(fresh.memory_usage().allocations == 2);
    fresh.trim();
    CHECK(fresh.memory_usage().in_use + fresh.memory_usage().idle == 0);
}

TEST_CASE("idle memory stays in step with the largest need") {
    const Context fresh;
    for (std::size_t mebibytes = 1; mebibytes <= 40; ++mebibytes) {
        (void)fresh.empty(DType::u8, {mebibytes << 20U});
    }
    CHECK(fresh.memory_usage().idle <= 96 << 20);
}

TEST_SUITE_END();

} // namespace powertrain::test
