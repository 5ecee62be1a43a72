#include "reference/isochrone_scene.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <type_traits>

#include "reference/random.hpp"
#include "support/parallel.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::reference {
namespace {

template <class T> void shuffle_evenly(std::span<T> values, Random& random) {
    for (std::size_t count = values.size(); count > 1; --count) {
        std::swap(values[count - 1], values[random.between(0, count - 1)]);
    }
}

template <class T> void blank_share(std::span<T> values, double share, Random& random) {
    for (std::size_t at = 0; share > 0 && at < values.size(); ++at) {
        values[at] = random.uniform() < share ? NAN : values[at];
    }
}

HostArray number_cells(const SceneRecipe& recipe, std::size_t step, std::size_t cells_each,
                       Random& random) {
    HostArray band(DType::f64, {recipe.height, recipe.width});
    const std::span<double> ids = band.values<double>();
    for (std::size_t cell = 0; cell < ids.size(); ++cell) {
        const std::size_t up_column =
            cell % recipe.width * recipe.height + recipe.height - 1 - cell / recipe.width;
        const std::size_t id = (recipe.order == IdOrder::columns ? up_column : cell) / cells_each;
        ids[cell] = static_cast<double>(id * step);
    }
    if (recipe.order == IdOrder::shuffled) {
        shuffle_evenly(ids, random);
    }
    blank_share(ids, recipe.missing, random);
    return band;
}

template <class T>
void list_disc(const SceneRecipe& recipe, std::span<const double> ids, std::size_t cell,
               std::span<T> list) {
    Random random(Random(recipe.seed + cell).bits());
    const auto height = static_cast<long>(recipe.height);
    const auto width = static_cast<long>(recipe.width);
    const long y = static_cast<long>(cell) / width;
    const long x = static_cast<long>(cell) % width;
    std::size_t count = 0;
    const auto add = [&](double id) {
        if (count < list.size() && !std::isnan(id)) {
            list[count++] = static_cast<T>(id);
        }
    };
    add(ids[cell]);
    const double radius = random.uniform(recipe.least_radius, recipe.most_radius);
    const auto rows = static_cast<long>(radius);
    for (long v = std::max(y - rows, 0L); v <= std::min(y + rows, height - 1); ++v) {
        const auto half =
            static_cast<long>(std::sqrt(radius * radius - static_cast<double>((v - y) * (v - y))));
        for (long u = std::max(x - half, 0L); u <= std::min(x + half, width - 1); ++u) {
            if (random.uniform() >= 0.075) {
                add(ids[v * width + u]);
            }
        }
    }
    if (recipe.shuffled_lists) {
        shuffle_evenly(list, random);
    }
}

template <class T> void list_discs(const SceneRecipe& recipe, const IsochroneScene& scene) {
    const std::span<const double> ids = scene.cell_ids.values<double>();
    const std::span<const double> pivots = scene.pivot_ids.values<double>();
    const std::span<T> entries = scene.lists.values<T>();
    const auto padding = static_cast<T>(std::is_integral_v<T> ? -9999 : NAN);
    parallel_for(recipe.height, [&](std::size_t y) {
        const std::size_t share = recipe.width * recipe.list_width;
        std::fill_n(entries.begin() + static_cast<std::ptrdiff_t>(y * share), share, padding);
    });
    parallel_for(recipe.height, [&](std::size_t y) {
        for (std::size_t cell = y * recipe.width; cell < (y + 1) * recipe.width; ++cell) {
            if (!std::isnan(pivots[cell])) {
                const auto pivot = static_cast<std::size_t>(pivots[cell]);
                list_disc(recipe, ids, cell,
                          entries.subspan(pivot * recipe.list_width, recipe.list_width));
            }
        }
    });
}

/// Points are multiples of 1/64, which every number format on the way holds exactly.
isochrone::Ring make_star(isochrone::Point centre, double least, double most, Random& random) {
    isochrone::Ring ring(random.between(6, 12));
    for (std::size_t at = 0; at < ring.size(); ++at) {
        const double angle = 2 * std::numbers::pi *
                             (static_cast<double>(at) + random.uniform(0, 0.5)) /
                             static_cast<double>(ring.size());
        const double reach = random.uniform(least, most);
        ring[at] = {std::round((centre.x + reach * std::cos(angle)) * 64) / 64,
                    std::round((centre.y + reach * std::sin(angle)) * 64) / 64};
    }
    return ring;
}

} // namespace

IsochroneScene make_scene(const SceneRecipe& recipe) {
    Random random(recipe.seed);
    IsochroneScene scene{
        random_array(DType::f32, {recipe.bands, recipe.height, recipe.width}, recipe.seed, 1, 100),
        number_cells(recipe, recipe.id_step, recipe.id_cells, random),
        number_cells(recipe, 1, 1, random),
        {recipe.list_dtype, {recipe.height * recipe.width, recipe.list_width}}};
    blank_share(scene.bands.values<float>(), recipe.missing, random);
    visit_dtype(recipe.list_dtype, [&]<class T>(T) {
        if constexpr (std::is_signed_v<T> && sizeof(T) >= 4) {
            list_discs<T>(recipe, scene);
        }
    });
    return scene;
}

HostArray stack_raster(const IsochroneScene& scene) {
    std::size_t plane = scene.bands.extent(0);
    HostArray raster(DType::f32, {plane + 2, scene.bands.extent(1), scene.bands.extent(2)});
    copy_into(scene.bands, raster.slice(0, 0, plane));
    for (const HostArray& band : {scene.cell_ids, scene.pivot_ids}) {
        const std::span<const double> ids = band.values<double>();
        std::transform(ids.begin(), ids.end(), raster.select(0, plane++).values<float>().begin(),
                       [](double id) { return std::isnan(id) ? -9999 : static_cast<float>(id); });
    }
    return raster;
}

std::vector<isochrone::Catchment> make_stars(const HostView& pivot_ids, double radius,
                                             std::uint64_t seed) {
    Random random(seed);
    const std::span<const double> pivots = pivot_ids.values<double>();
    std::vector<isochrone::Catchment> catchments;
    for (std::size_t cell = 0; cell < pivots.size(); ++cell) {
        if (std::isnan(pivots[cell])) {
            continue;
        }
        const std::size_t y = cell / pivot_ids.extent(1);
        const isochrone::Point centre{static_cast<double>(cell % pivot_ids.extent(1)) + 0.5,
                                      static_cast<double>(y) + 0.5};
        std::vector<isochrone::Polygon> polygons{{make_star(centre, radius * 0.6, radius, random)}};
        if (random.between(0, 2) == 0) {
            polygons[0].push_back(make_star(centre, radius * 0.2, radius * 0.4, random));
        }
        if (random.between(0, 2) == 0) {
            const isochrone::Point aside{centre.x + radius * 0.6, centre.y - radius * 0.6};
            polygons.push_back({make_star(aside, 0.1, radius * 0.4, random)});
        }
        catchments.push_back({static_cast<std::size_t>(pivots[cell]), std::move(polygons)});
    }
    return catchments;
}

} // namespace powertrain::reference
