#include <cmath>
#include <numeric>

#include "runtime/array_checks.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

/// The same random slices and swaps on a host view and a device array.
void narrow_both(Random& random, MutableHostView& host, Array& device) {
    for (int step = 0; step < 3; ++step) {
        const std::size_t axis = random.between(0, host.rank() - 1);
        const std::size_t other = random.between(0, host.rank() - 1);
        const std::size_t begin = random.between(0, host.extent(axis) - 1);
        const std::size_t end = random.between(begin + 1, host.extent(axis));
        host = host.slice(axis, begin, end).swap_axes(axis, other);
        device = device.slice(axis, begin, end).swap_axes(axis, other);
    }
}

} // namespace

TEST_SUITE_BEGIN("runtime");

TEST_CASE("host views slice, select, swap and reshape as NumPy's do") {
    std::vector<int> numbers(24);
    std::iota(numbers.begin(), numbers.end(), 0);
    const HostView view(numbers, {2, 3, 4});
    const std::vector<int> picked{13, 17, 21, 14, 18, 22};
    const HostView strided = view.select(0, 1).slice(1, 1, 3).swap_axes(0, 1);
    CHECK(mismatch(HostArray::copy_of(strided), {picked, {2, 3}}) == "");
    CHECK(mismatch(strided.reshape({1, 2, 1, 3}), {picked, {1, 2, 1, 3}}) == "");
    CHECK(contains(error_of([&] { (void)strided.reshape({6}); }), "contiguous"));
    CHECK(contains(error_of([&] { (void)view.slice(2, 1, 5); }), "1:5 lies outside axis 2"));
    CHECK(contains(error_of([&] { (void)view.values<float>(); }), "holds i32, not f32"));
    CHECK(contains(error_of([&] { HostView(numbers, {5, 5}); }), "24 elements"));
    CHECK(contains(error_of([] { HostArray(DType::u8, {-1, 2}); }), "(-1, 2)"));

    const HostView backwards(&numbers[2], ArrayLayout(DType::i32, {3}, {-1}));
    CHECK(mismatch(context().upload(backwards).download(), {std::vector{2, 1, 0}, {3}}) == "");
}

TEST_CASE("the comparison that the other tests rely on sees each kind of difference") {
    const std::vector<float> want{1, NAN, INFINITY, 100};
    const auto against = [&](const std::vector<float>& got, const reference::Tolerance& tolerance) {
        return mismatch({got, {4}}, {want, {4}}, tolerance);
    };
    CHECK(against({1, -NAN, INFINITY, 101}, {.relative = 0.01}) == "");
    CHECK(contains(against({1, NAN, INFINITY, 102}, {.relative = 0.01}), "at (3,) got 102"));
    CHECK(contains(against({NAN, 0, 1e30F, 100}, {1, 1}), "3 of 4"));
    CHECK(against({2, NAN, INFINITY, 100}, {.share = 0.75}) == "");
    CHECK(contains(mismatch({want, {2, 2}}, {want, {4}}), "want f32 (4,)"));
}

TEST_CASE("converting to an integer type is exact or refused") {
    const std::vector<double> values{0, 255, 256, 1.5};
    const HostView view(values, {2, 2});
    CHECK(HostArray::copy_of(view.select(0, 0), DType::u8).values<std::uint8_t>()[1] == 255);
    CHECK(contains(error_of([&] { HostArray::copy_of(view, DType::u8); }), "256 at (1, 0)"));
    CHECK(contains(error_of([&] { HostArray::copy_of(view, DType::i64); }), "1.5 at (1, 1)"));
}

TEST_CASE("every f16 survives the trip through float, and ties go to even") {
    int changed = 0;
    for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
        const float value = to_float({static_cast<std::uint16_t>(bits)});
        changed += std::isnan(value) || to_half(value).bits == bits ? 0 : 1;
    }
    CHECK(changed == 0);
    CHECK(to_float(to_half(2049)) == 2048);
    CHECK(to_float(to_half(2051)) == 2052);
    CHECK(std::isinf(to_float(to_half(65520))));
}

TEST_CASE("random views move to, from and within the device") {
    Random random(1);
    for (int round = 0; round < 60; ++round) {
        CAPTURE(round);
        const Shape shape{random.between(1, 4), random.between(1, 9), random.between(1, 7), 3};
        const HostArray whole = random_array(DType::u8, shape, round);
        const Array whole_on_device = context().upload(whole);
        MutableHostView host = whole;
        Array device = whole_on_device;
        narrow_both(random, host, device);
        CHECK(mismatch(device.download(), host) == "");
        CHECK(mismatch(contiguous(context(), device).download(), host) == "");

        const HostArray fresh = random_array(DType::u8, host.shape(), round + 100);
        copy_into(fresh, host);
        if (round % 2 == 0) {
            device.upload(host);
        } else {
            copy_into(context(), context().upload(fresh), device);
        }
        CHECK(mismatch(whole_on_device.download(), whole) == "");
    }
}

TEST_CASE("transfers larger than the staging buffers arrive whole") {
    const HostArray host = random_array(DType::u32, {2300, 4099}, 2);
    const Array device = context().upload(host);
    CHECK(mismatch(device.download(), host) == "");
    const HostView inner = host.slice(1, 5, 4090);
    CHECK(mismatch(context().upload(inner).download(), inner) == "");

    const HostArray pinned = context().pinned(host.dtype(), host.shape());
    device.download_into(pinned);
    CHECK(mismatch(context().upload(pinned).download(), host) == "");
    device.slice(1, 0, 4085).download_into(pinned.slice(1, 14, 4099));
    CHECK(mismatch(pinned.slice(1, 14, 4099), host.slice(1, 0, 4085)) == "");
}

TEST_CASE("fill sets a view and nothing else") {
    const Array array = context().zeros(DType::u8, {2, 3});
    fill(context(), array.slice(1, 1, 2), 7);
    CHECK(mismatch(array.download(), {std::vector<std::uint8_t>{0, 7, 0, 0, 7, 0}, {2, 3}}) == "");
    CHECK(contains(error_of([&] { fill(context(), array, 300); }), "300 does not fit the type u8"));
}

TEST_CASE("overlap and alignment of views are told apart") {
    const Array array = context().empty(DType::f32, {6, 8});
    CHECK_FALSE(runtime::may_overlap(array.slice(1, 0, 4), array.slice(1, 4, 8)));
    CHECK_FALSE(runtime::may_overlap(array.slice(0, 3, 6), array.slice(0, 0, 3)));
    CHECK(runtime::may_overlap(array.slice(1, 0, 5), array.slice(1, 4, 8)));
    CHECK(runtime::same_view(array, array.reshape({48}).reshape({6, 8})));
    CHECK(contains(
        error_of([&] { copy_into(context(), array.slice(0, 0, 5), array.slice(0, 1, 6)); }),
        "overlaps"));
    CHECK(runtime::row_alignment(array, 1) == 32);
    CHECK(runtime::row_alignment(array.slice(1, 2, 8), 1) == 8);
}

TEST_CASE("an array outlives its Context, and is refused by another") {
    const HostArray host = random_array(DType::i16, {9}, 3);
    const Array orphan = Context().upload(host);
    CHECK(mismatch(orphan.download(), host) == "");
    const Array ours = context().empty(DType::i16, {9});
    CHECK(contains(error_of([&] { copy_into(context(), orphan, ours); }), "another Context"));
}

TEST_SUITE_END();

} // namespace powertrain::test
