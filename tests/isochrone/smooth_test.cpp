#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/isochrone_scene.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

using namespace isochrone;
using reference::IdOrder;
using reference::IsochroneScene;
using reference::make_scene;

constexpr reference::Tolerance mean_tolerance{.relative = 1e-5};

Grid grid_of(const IsochroneScene& scene) {
    return {context(), scene.cell_ids, scene.pivot_ids};
}

Array masks_of(const IsochroneScene& scene, const MaskOptions& options) {
    return masks_from_lists(context(), grid_of(scene), context().upload(scene.lists), options);
}

HostArray means_of(const IsochroneScene& scene, std::size_t size,
                   const SmoothOptions& options = {}) {
    return smooth(context(), context().upload(scene.bands), masks_of(scene, {size}), options)
        .download();
}

/// One row of cells with the ids 0, 1, ..., of which only the first has a catchment.
IsochroneScene row_scene(const std::vector<float>& values, const std::vector<double>& list) {
    IsochroneScene scene = make_scene({.width = values.size(), .bands = 1, .order = IdOrder::rows});
    scene.bands = HostArray::copy_of({values, {1, 1, values.size()}});
    const std::span<double> pivots = scene.pivot_ids.values<double>();
    std::fill(pivots.begin() + 1, pivots.end(), NAN);
    scene.lists = HostArray::copy_of({list, {1, list.size()}});
    return scene;
}

float first_mean(const IsochroneScene& scene, const SmoothOptions& options = {}) {
    return means_of(scene, 31, options).values<float>()[0];
}

template <class T> std::string grid_error(std::vector<T> cell_ids, std::vector<T> pivot_ids) {
    return error_of([&] { Grid(context(), {cell_ids, {2, 2}}, {pivot_ids, {2, 2}}); });
}

} // namespace

TEST_SUITE("isochrone") {

    TEST_CASE("isochrone: random scenes agree with the reference") {
        Random random(6);
        for (std::size_t trial = 0; trial < 48; ++trial) {
            const std::size_t size =
                std::array<std::size_t, 8>{1, 3, 9, 31, 33, 65, 127, 255}[trial % 8];
            const IsochroneScene scene =
                make_scene({.height = random.between(1, trial % 3 == 0 ? 70 : 9),
                            .width = random.between(1, trial % 3 == 1 ? 150 : 12),
                            .bands = random.between(1, 13),
                            .least_radius = 0.5,
                            .most_radius = static_cast<double>(size) * 0.6 + 1,
                            .list_width = random.between(1, 900),
                            .list_dtype = trial % 5 == 0 ? DType::f64 : DType::i32,
                            .order = static_cast<IdOrder>(random.between(0, 2)),
                            .missing = 0.1,
                            .shuffled_lists = random.between(0, 1) == 0,
                            .seed = trial});
            const SmoothOptions options{.sigma =
                                            static_cast<double>(size) * random.uniform(0.03, 0.4),
                                        .edge = static_cast<Edge>(random.between(0, 1)),
                                        .missing = static_cast<Missing>(random.between(0, 1))};
            INFO("trial ", trial);
            const DropCounter counter(context());
            const Array means = smooth(context(), context().upload(scene.bands),
                                       masks_of(scene, {size, counter}), options);
            CHECK(mismatch(means.download(), reference::smooth_lists(scene, size, options),
                           mean_tolerance) == "");
            const Dropped dropped = reference::count_dropped(scene, size);
            CHECK(counter.read().cells == dropped.cells);
            CHECK(counter.read().size_needed == dropped.size_needed);
        }
    }

    TEST_CASE("isochrone: ids may be far apart and cover many cells") {
        for (const std::size_t id_cells : {2, 7, 300}) {
            const IsochroneScene scene =
                make_scene({.height = 23,
                            .width = 41,
                            .list_dtype = DType::i64,
                            .order = id_cells == 7 ? IdOrder::shuffled : IdOrder::columns,
                            .id_step = 10'000'000'019,
                            .id_cells = id_cells,
                            .missing = 0.1});
            CHECK(mismatch(means_of(scene, 9), reference::smooth_lists(scene, 9), mean_tolerance) ==
                  "");
        }
        IsochroneScene zones = row_scene({1, 1, 1, 1, 1, 1}, {0});
        zones.cell_ids = HostArray::copy_of({std::vector<double>{0, 0, 5, 0, 0, 5}, {1, 6}});
        const DropCounter counter(context());
        CHECK(masks_of(zones, {3, counter}).download().values<std::uint32_t>()[1] == 0b110);
        CHECK(counter.read().cells == 2);
        CHECK(counter.read().size_needed == 9);
    }

    TEST_CASE("isochrone: only whole ids on the raster count, and each once") {
        const std::vector<float> values{10, 20, 40};
        const double weight = std::exp(-4.0 / 98);
        CHECK(first_mean(row_scene(values, {2, NAN, -0.0, -9999, 2, 1.5, 7, 1e300, -1, 1e-300,
                                            0x1p32 + 1, INFINITY})) ==
              doctest::Approx((10 + 40 * weight) / (1 + weight)));
        CHECK(first_mean(row_scene(values, {NAN}), {.missing = Missing::zero}) == 0);
        CHECK(std::isnan(first_mean(row_scene(values, {NAN}))));

        IsochroneScene negative = row_scene(values, {-7});
        negative.cell_ids.values<double>()[2] = -7;
        CHECK(first_mean(negative) == doctest::Approx(40));
    }

    TEST_CASE("isochrone: extreme values and widths") {
        CHECK(first_mean(row_scene({4, INFINITY, 4}, {0, 2})) == doctest::Approx(4));
        CHECK(first_mean(row_scene({4, INFINITY, 4}, {0, 1})) == INFINITY);
        CHECK(first_mean(row_scene({3e38F, 3e38F, 3e38F}, {0, 1, 2})) == doctest::Approx(3e38));
        CHECK(first_mean(row_scene({1, 5, 9}, {0, 1, 2}), {.sigma = 1e30}) == doctest::Approx(5));
        // Every weight underflows here, but the mean is still that of the nearest cell.
        CHECK(first_mean(row_scene({1, 5, 9}, {1, 2}), {.sigma = 1e-30}) == 5);
        CHECK(first_mean(row_scene({1, 5, -INFINITY}, {0, 2}), {.sigma = 0.01}) == -INFINITY);
        CHECK(first_mean(row_scene({1, 5, 9}, {NAN}), {.sigma = 0.01, .missing = Missing::zero}) ==
              0);
        const SmoothOptions skipping{.sigma = 0.01, .missing = Missing::skip, .nodata = 5};
        CHECK(first_mean(row_scene({NAN, 5, 9}, {0, 1, 2}), skipping) == 9);
    }

    TEST_CASE("isochrone: views, blocks and rectangles give the whole's result") {
        const IsochroneScene scene = make_scene({.height = 21, .width = 19, .list_width = 203});
        const Grid grid = grid_of(scene);
        const Array lists = context().upload(scene.lists);
        const Array masks = masks_of(scene, {11});
        const HostArray whole = masks.download();

        const Array pieces = context().zeros(DType::u32, masks.shape());
        const Array by_columns = context().upload(scene.lists.swap_axes(0, 1)).swap_axes(0, 1);
        add_lists(context(), grid, lists.slice(0, 0, 100), 0, pieces);
        add_lists(context(), grid, lists.slice(0, 100, 399).slice(1, 3, 203), 100, pieces);
        add_lists(context(), grid, by_columns.slice(0, 100, 399).slice(1, 0, 3), 100, pieces);
        CHECK(mismatch(pieces.download(), whole) == "");

        const Array strip = context().empty(DType::u32, {5, 25, 11, 1}).slice(1, 2, 21);
        fill(context(), strip, 7);
        masks_from_lists_into(context(), grid, lists, strip, {.first_row = 9});
        CHECK(mismatch(strip.download(), whole.slice(0, 9, 14)) == "");

        const HostArray want = reference::smooth_lists(scene, 11, {.edge = Edge::legacy});
        const Array bands = context().upload(scene.bands);
        for (const std::size_t corner : {0, 3, 8}) {
            const auto part = [&](const auto& array, std::size_t axis) {
                return array.slice(axis, corner, corner + 6).slice(axis + 1, corner, corner + 9);
            };
            const Array out = context().empty(DType::f32, {9, 6, 7}).swap_axes(0, 2);
            smooth_into(context(), bands, part(masks, 0), out,
                        {.edge = Edge::legacy, .first_row = corner, .first_column = corner});
            CHECK(mismatch(out.download(), part(want, 1), mean_tolerance) == "");
        }
        smooth_into(context(), bands, masks, bands, {.edge = Edge::legacy});
        CHECK(mismatch(bands.download(), want, mean_tolerance) == "");
    }

    TEST_CASE("isochrone: bits outside the window or the raster are ignored") {
        const IsochroneScene scene = make_scene({.height = 4, .width = 5});
        const Array masks = context().empty(DType::u32, {4, 5, 3, 1});
        fill(context(), masks, UINT32_MAX);
        IsochroneScene listing_all = scene;
        listing_all.lists =
            HostArray::copy_of(HostView(scene.cell_ids.data(), {DType::f64, {20, 20}, {0, 1}}));
        CHECK(mismatch(smooth(context(), context().upload(scene.bands), masks).download(),
                       reference::smooth_lists(listing_all, 3), mean_tolerance) == "");
    }

    TEST_CASE("isochrone: polygons give the masks of the cells that they touch") {
        for (const auto& [size, radius] :
             {std::pair(9, 6.0), std::pair(31, 12.0), std::pair(35, 50.0)}) {
            IsochroneScene scene = make_scene({.height = 9, .width = 60, .list_width = 1});
            const auto stars = reference::make_stars(scene.pivot_ids, radius, size);
            scene.lists = reference::lists_of_polygons(scene.cell_ids, stars);
            const DropCounter counter(context());
            const Array masks =
                masks_from_polygons(context(), grid_of(scene), stars, {size, counter});
            CHECK(mismatch(masks.download(), masks_of(scene, {size}).download()) == "");
            CHECK(counter.read().cells == reference::count_dropped(scene, size).cells);
            CHECK(counter.read().size_needed == reference::count_dropped(scene, size).size_needed);

            const Array used = context().empty(DType::u32, masks.shape());
            fill(context(), used, 77);
            masks_from_polygons_into(context(), grid_of(scene), stars, used);
            CHECK(mismatch(used.download(), masks.download()) == "");
        }
    }

    TEST_CASE("isochrone: a polygon along cell borders holds just the cells inside") {
        const Grid grid = grid_of(make_scene({.height = 3, .width = 3, .order = IdOrder::rows}));
        const auto centre_mask = [&](const std::vector<Polygon>& polygons) {
            const std::vector<Catchment> catchments{{4, polygons}, {99, polygons}};
            const HostArray masks =
                masks_from_polygons(context(), grid, catchments, {3}).download();
            const auto rows = masks.select(0, 1).select(0, 1).values<std::uint32_t>();
            return std::vector(rows.begin(), rows.end());
        };
        using Rows = std::vector<std::uint32_t>;
        const Ring centre{{1, 1}, {2 + 1e-9, 1}, {2, 2}, {1, 2}};
        CHECK(centre_mask({{centre}}) == Rows{0, 2, 0});
        CHECK(centre_mask({{{{-1e6, -1e6}, {1e6, -1e6}, {0, 1e6}}, centre}}) == Rows{7, 5, 7});
        CHECK(centre_mask({{{{0.1, 0.1}, {0.2, 0.1}, {0.1, 0.2}}}, {}, {{}}}) == Rows{1, 0, 0});
        CHECK(centre_mask({{{{500, 1}, {600, 1}, {500, 2}}}}) == Rows{0, 0, 0});
        CHECK(contains(error_of([&] {
                           centre_mask({{{{NAN, 0}}}});
                       }),
                       "pivot 4 at row 1, column 1"));
    }

    TEST_CASE("isochrone: an edge through a cell's corner does not enter the cell") {
        const Grid grid = grid_of(
            make_scene({.height = 31, .width = 31, .list_width = 1, .order = IdOrder::rows}));
        for (const double r : {7, 13, 14, 15}) {
            const std::vector<Catchment> diamond{
                {480, {{{{15 + r, 15}, {15, 15 + r}, {15 - r, 15}, {15, 15 - r}}}}}};
            const HostArray masks = masks_from_polygons(context(), grid, diamond).download();
            int cells = 0;
            for (const std::uint32_t word : masks.values<std::uint32_t>()) {
                cells += std::popcount(word);
            }
            CHECK(cells == 2 * r * (r + 1));
        }
    }

    TEST_CASE("isochrone: ids of any type and spread are indexed alike") {
        const auto pivots_of = [](const auto& ids, std::optional<double> nodata = {}) {
            const Grid grid(context(), {ids, {2, 2}}, {ids, {2, 2}}, nodata);
            std::vector<std::uint32_t> both(grid.pivots().begin(), grid.pivots().end());
            both.insert(both.end(), grid.pivot_cells().begin(), grid.pivot_cells().end());
            return both;
        };
        using Words = std::vector<std::uint32_t>;
        CHECK(pivots_of(std::vector<std::uint8_t>{9, 255, 3, 4}, 255) == Words{3, 4, 9, 2, 3, 0});
        CHECK(pivots_of(std::vector<float>{0x1p24F, NAN, -0.0F, 0.1F}, 0.1) ==
              Words{0, 1U << 24U, 2, 0});
        CHECK(pivots_of(std::vector<double>{4e9, -0.0, -9999, 1}, 0) ==
              Words{1, 4'000'000'000, 3, 0});
        CHECK(pivots_of(std::vector<std::uint64_t>{UINT64_MAX, 7, 5, 6}, 0x1p64) ==
              Words{5, 6, 7, 2, 3, 1});
        CHECK(pivots_of(std::vector<int>(4, -9999)).empty());
        CHECK(contains(grid_error<double>({0, 1, 2, 3}, {4e9, 1, 2, 4e9}), "used twice"));
    }

    TEST_CASE("isochrone: the table has a row for each pivot") {
        const std::vector<int> ids{7, 8, 9, 10};
        const std::vector<int> pivots{3, -9999, 1, 5};
        const Grid grid(context(), {ids, {2, 2}}, {pivots, {2, 2}}, 5);
        const std::vector<float> means{10, 11, 12, 13};
        CHECK(mismatch(to_table(grid, {means, {1, 2, 2}}),
                       {std::vector<float>{0, 0, 1, 12, 0, 0, 3, 10}, {4, 2}}) == "");
        const Grid too_high(context(), {ids, {2, 2}}, {pivots, {2, 2}});
        CHECK(contains(error_of([&] {
                           to_table(too_high, {means, {1, 2, 2}});
                       }),
                       "pivot 5 at row 1, column 1 has no row"));
    }

    TEST_CASE("isochrone: bad ids and arguments are refused by name") {
        const std::vector<float> good{0, 1, 2, 3};
        CHECK(contains(grid_error(good, {0, 2, 1, 2}),
                       "twice: at row 0, column 1 and at row 1, column 1"));
        CHECK(contains(grid_error(good, {0, 1, -2, 3}), "-2 at row 1, column 0 is negative"));
        CHECK(contains(grid_error(good, {0, 1.5, 2, 3}), "1.5 at row 0, column 1 is fractional"));
        CHECK(contains(grid_error({0, 1, 2, 2e7}, good), "row 1, column 1 is past 2^24"));
        CHECK(contains(grid_error<double>({0, 1, 2, 3}, {INFINITY, 1, 2, 3}), "row 0, column 0"));

        const IsochroneScene scene =
            make_scene({.height = 2, .width = 2, .list_dtype = DType::f64, .id_step = 1U << 24U});
        const auto list_error = [&](DType dtype, const Shape& shape, std::size_t size = 3) {
            return error_of([&] {
                masks_from_lists(context(), grid_of(scene), context().zeros(dtype, shape), {size});
            });
        };
        CHECK(contains(list_error(DType::i32, {3, 5}), "pivot 3 at row 0, column 1 has no row"));
        CHECK(contains(list_error(DType::f32, {4, 5}), "float32 lists cannot name it"));
        CHECK(contains(list_error(DType::u8, {4, 5}), "u8"));
        CHECK(contains(list_error(DType::i32, {20}), "(pivots, entries)"));
        CHECK(contains(list_error(DType::i32, {4, 5}, 4), "must be odd"));
        CHECK(contains(list_error(DType::i32, {4, 5}, 257), "255"));

        const Array bands = context().upload(scene.bands);
        const Array masks = context().zeros(DType::u32, {2, 2, 3, 1});
        CHECK(contains(error_of([&] { smooth(context(), bands, masks, {.sigma = 0}); }), "sigma"));
        CHECK(contains(error_of([&] { smooth(context(), bands, masks, {.first_row = 1}); }),
                       "do not fit"));
        CHECK(contains(error_of([&] {
                           smooth_into(context(), bands.slice(0, 0, 3), masks,
                                       bands.slice(0, 1, 4));
                       }),
                       "overlaps"));
    }

    TEST_CASE("isochrone: warm calls allocate nothing") {
        const IsochroneScene scene = make_scene({.height = 8, .width = 8});
        const Grid grid = grid_of(scene);
        const Array lists = context().upload(scene.lists);
        const Array bands = context().upload(scene.bands);
        const Array masks = context().empty(DType::u32, masks_shape(grid));
        const std::function<void()> both = [&] {
            masks_from_lists_into(context(), grid, lists, masks);
            smooth_into(context(), bands, masks, bands);
        };
        both();
        const std::size_t before = context().memory_usage().allocations;
        CHECK(host_allocations(both) == 0);
        CHECK(context().memory_usage().allocations == before);
    }
}

} // namespace powertrain::test
