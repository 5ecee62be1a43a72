#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "reference/isochrone.hpp"

namespace powertrain::reference {

enum class IdOrder {
    /// Up the columns, as in the walkability study.
    columns,
    rows,
    shuffled,
};

/// Catchments are ragged discs. Each list has the cell's own id, then the disc row by row, then
/// padding.
struct SceneRecipe {
    std::size_t height = 1;
    std::size_t width = 1;
    std::size_t bands = 7;
    /// Radii are even between these. With 7.5% of the cells missing, 4 to 14 gives 260 on average.
    double least_radius = 4;
    double most_radius = 14;
    std::size_t list_width = 600;
    DType list_dtype = DType::i32;
    IdOrder order = IdOrder::columns;
    /// Cell ids are multiples of this, and each covers this many cells that follow one another.
    std::size_t id_step = 1;
    std::size_t id_cells = 1;
    /// The share of the values, of the cell ids and of the pivots that is missing.
    double missing = 0;
    /// Puts each list's entries and padding in random order.
    bool shuffled_lists = false;
    std::uint64_t seed = 1;
};

IsochroneScene make_scene(const SceneRecipe& recipe);

/// The bands and the ids as one f32 (B + 2, H, W), with -9999 for no id.
HostArray stack_raster(const IsochroneScene& scene);

/// For each pivot a star of up to `radius` cells around it; some have a hole or a second part.
std::vector<isochrone::Catchment> make_stars(const HostView& pivot_ids, double radius,
                                             std::uint64_t seed);

} // namespace powertrain::reference
