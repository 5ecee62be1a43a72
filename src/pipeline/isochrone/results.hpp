#pragma once

#include <cstddef>

#include "pipeline/isochrone/tile.hpp"

namespace powertrain::isochrone {

/// A tile's results on the host, gathered as its masks become complete.
class TileResults {
public:
    TileResults(const Context& context, const Tile& tile, const SmoothOptions& options);

    /// f32 (H, W, B), with NaN where there is no pivot.
    [[nodiscard]] const HostArray& by_cell() const noexcept { return results_; }
    /// The same as (B, H, W).
    [[nodiscard]] HostView by_band() const { return results_.swap_axes(1, 2).swap_axes(0, 1); }

    /// Given the whole tile's masks, complete for the pivots below `pivot`: smooths those if they
    /// are enough and lie together, as they do when pivots run along rows or columns. Says whether
    /// it did.
    bool smooth_early(const Array& masks, std::size_t pivot);

    /// Smooths what is still to do in a strip of complete masks.
    void smooth_strip(const Array& masks, std::size_t first_row);

private:
    struct Box {
        std::size_t top;
        std::size_t left;
        std::size_t bottom;
        std::size_t right;
    };

    /// Around the cells of the pivots from rank `done_` to before `end`.
    [[nodiscard]] Box bound(std::size_t end) const;
    void smooth_box(const Array& masks, std::size_t first_row, const Box& box, std::size_t end);

    const Context& context_;
    Grid grid_;
    SmoothOptions options_;
    Array bands_;
    HostArray results_;
    /// Counts of pivots, in rising order: those smoothed early, and those last considered for it.
    std::size_t done_ = 0;
    std::size_t considered_ = 0;
};

} // namespace powertrain::isochrone
