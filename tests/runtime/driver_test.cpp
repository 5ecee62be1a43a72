#include "runtime/driver.hpp"

#include <atomic>
#include <numeric>
#include <thread>

#include <powertrain/raster.hpp>

#include "reference/downsample.hpp"
#include "runtime/stream.hpp"
#include "support/parallel.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

/// The same elements, but behind a function, as a file's are.
Reader stored(const HostArray& array, const Storage& storage = {}) {
    return {
        array.dtype(), array.shape(),
        [=](const Shape& origin, const MutableHostView& out) { Reader(array).read(origin, out); },
        storage};
}

Writer storing(const HostArray& array) {
    return {array.dtype(), array.shape(),
            [=](const Shape& origin, const HostView& part) { Writer(array).write(origin, part); }};
}

/// Runs `check` with slots in host memory, and with slots behind a bus.
void on_both_kinds_of_memory(const std::string& limits,
                             const std::function<void(const Context&)>& check) {
    for (const char* const bus : {"", "bus=1,"}) {
        CAPTURE(std::string(bus));
        const ScopedVariable variable("POWERTRAIN_LIMITS", bus + limits);
        check(Context());
    }
}

runtime::DrivenJob copy_by_rows(const Context& context, const Reader& source, const Writer& out) {
    return {.pieces = source.extent(0),
            .piece =
                [=](std::size_t row) {
                    return runtime::Piece{{source.slice(0, row, row + 1)},
                                          {out.slice(0, row, row + 1)}};
                },
            .launch = [=](std::size_t, auto inputs,
                          auto outputs) { copy_into(context, inputs[0], outputs[0]); }};
}

} // namespace

TEST_SUITE_BEGIN("runtime");

TEST_CASE("the driver keeps a strand's order and never shares a slot") {
    on_both_kinds_of_memory("memory=1G", [](const Context& device) {
        const HostArray input = random_array(DType::u32, {40, 300'000}, 1);
        std::vector<std::uint32_t> written;
        const Writer in_order(input.dtype(), input.shape(),
                              [&](const Shape& origin, const HostView& part) {
                                  std::this_thread::sleep_for(
                                      std::chrono::milliseconds(origin[0] % 7 == 0 ? 2 : 0));
                                  const auto values = part.values<std::uint32_t>();
                                  written.insert(written.end(), values.begin(), values.end());
                              },
                              {.strand = &written});
        runtime::DrivenJob job = copy_by_rows(device, stored(input), in_order);
        std::vector<std::size_t> reported;
        job.progress = [&](std::size_t done, std::size_t) { reported.push_back(done); };
        runtime::drive(device, job);
        CHECK(mismatch(HostView(written, input.shape()), input) == "");
        CHECK(reported.size() == 41);
        CHECK(std::is_sorted(reported.begin(), reported.end()));
    });
}

TEST_CASE("a frame of a few megabytes goes up whole, also into a view") {
    on_both_kinds_of_memory("memory=1G", [](const Context& device) {
        const HostArray frames = random_array(DType::u16, {2, 1'234'567}, 1);
        const Array uploaded = device.empty(frames.dtype(), frames.shape());
        uploaded.select(0, 1).upload(frames.select(0, 1));
        stream_into(device, frames.select(0, 0), uploaded.select(0, 0));
        CHECK(mismatch(uploaded.download(), frames) == "");
    });
}

TEST_CASE("a failure in any stage stops the driver") {
    on_both_kinds_of_memory("memory=1G", [](const Context& device) {
        for (const int failing : {0, 1, 2, 3}) {
            std::atomic<int> calls = 0;
            const auto reach = [&](int stage, std::size_t piece) {
                ++calls;
                if (stage == failing && piece == 3) {
                    throw Error("piece 3");
                }
            };
            const Shape shape{1000, 5};
            runtime::DrivenJob job = copy_by_rows(
                device, {DType::u8, shape, [&](const Shape& at, auto&) { reach(0, at[0]); }},
                {DType::u8, shape, [&](const Shape& at, auto&) { reach(1, at[0]); }});
            job.launch = [&](std::size_t piece, auto, auto) { reach(2, piece); };
            job.progress = [&](std::size_t done, std::size_t) { reach(3, done); };
            CHECK(error_of([&] { runtime::drive(device, job); }) == "piece 3");
            CHECK(calls < 40);
        }
    });
}

TEST_CASE("operations take host arrays and functions that are larger than the device") {
    const HostArray image = random_array(DType::u8, {2051, 1203, 3}, 2);
    const HostArray halved = reference::downsample(image);
    const TransformOptions turn{.angle = 0.5};
    const HostArray turned = transform(context(), image, turn).download();
    const std::vector<Array> levels = pyramid(context(), context().upload(image), {.min_size = 1});
    on_both_kinds_of_memory("allocation=1M,memory=6M", [&](const Context& small) {
        const HostArray out = HostArray::zeros(DType::u8, halved.shape());
        downsample_into(small, image, out);
        CHECK(mismatch(out, halved) == "");
        const HostArray wide(DType::f32, halved.shape());
        downsample_into(small, stored(image, {.block = {64, 1203, 3}}),
                        storing(wide).as(DType::u8));
        CHECK(mismatch(HostArray::copy_of(wide, DType::u8), halved) == "");

        const HostArray canvas(DType::u8, turned.shape());
        transform_into(small, image, canvas, turn);
        CHECK(mismatch(canvas, turned) == "");

        std::vector<HostArray> overviews;
        for (const Array& level : std::span(levels).subspan(1)) {
            overviews.emplace_back(DType::u8, level.shape());
        }
        pyramid_into(small, image, std::vector<Writer>(overviews.begin(), overviews.end()));
        for (std::size_t index = 0; index < overviews.size(); ++index) {
            CHECK(mismatch(overviews[index], levels[index + 1].download()) == "");
        }
    });
}

TEST_CASE("a result may overwrite its input in host memory") {
    on_both_kinds_of_memory("allocation=1M", [](const Context& small) {
        const HostArray image = random_array(DType::u8, {3000, 1000}, 3);
        const HostArray want = reference::downsample(image);
        const MutableHostView lower = image.slice(0, 1500, 3000).slice(1, 0, 500);
        downsample_into(small, image, lower);
        CHECK(mismatch(lower, want) == "");
    });
}

TEST_CASE("large transfers agree, strided or pinned, with and without a bus") {
    on_both_kinds_of_memory("memory=1G", [](const Context& device) {
        const HostArray host = random_array(DType::u16, {3, 1100, 1500}, 4);
        const Array array = device.upload(host);
        CHECK(mismatch(array.download(), host) == "");
        CHECK(mismatch(array.slice(2, 7, 1400).download(), host.slice(2, 7, 1400)) == "");
        CHECK(mismatch(device.upload(host.swap_axes(1, 2)).download(), host.swap_axes(1, 2)) == "");
        const HostArray pinned = device.pinned(host.dtype(), host.shape());
        stream_into(device, array, pinned);
        CHECK(mismatch(pinned, host) == "");
        // The memory of a dropped result is used again, and that of a held one is not.
        const void* const dropped = array.download().data();
        const HostArray held = array.download();
        CHECK(held.data() == dropped);
        CHECK(array.download().data() != dropped);
    });
}

TEST_CASE("views of a function's elements are those of an array's") {
    const HostArray array = random_array(DType::i16, {6, 7, 8}, 5);
    const auto view = [](const auto& whole) {
        return whole.slice(0, 1, 5).swap_axes(0, 2).slice(1, 3, 4).reshape({8, 4, 1}).slice(0, 2,
                                                                                            7);
    };
    CHECK(mismatch(view(stored(array)).read_all(), view(HostView(array))) == "");
    const HostArray copy = HostArray::zeros(DType::i16, array.shape());
    view(storing(copy)).write_all(view(HostView(array)));
    CHECK(mismatch(view(HostView(copy)), view(HostView(array))) == "");
    CHECK(contains(error_of([&] { (void)stored(array).reshape({42, 8}); }), "cannot view"));
    CHECK(
        contains(error_of([&] { (void)stored(array).as(DType::u8).read_all(); }), "does not fit"));
    CHECK(contains(error_of([&] { stored(array).read({1, 0, 0}, copy); }), "lies outside"));
}

TEST_CASE("sections follow the grain from where a view starts") {
    std::vector<std::size_t> starts;
    for (const Section& section : cut_into_sections({30, 4}, {32, {8, 0}, {5, 0}})) {
        starts.push_back(section.origin[0]);
        CHECK(section.shape[1] == 4);
    }
    CHECK(starts == std::vector<std::size_t>{0, 3, 11, 19, 27});
}

TEST_CASE("parallel work nests") {
    std::atomic<std::size_t> sum = 0;
    parallel_for(50, [&](std::size_t outer) {
        parallel_for(20, [&](std::size_t inner) { sum += outer * 20 + inner; });
    });
    CHECK(sum == 999 * 1000 / 2);
}

TEST_SUITE_END();

} // namespace powertrain::test
