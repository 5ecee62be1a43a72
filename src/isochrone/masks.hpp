#pragma once

#include <cstddef>
#include <cstdint>

#include <powertrain/isochrone.hpp>

#include "runtime/builtin_kernel.hpp"
#include "support/function_ref.hpp"

// What the operations on masks share.
namespace powertrain::isochrone {

constexpr std::size_t words_in_row(std::size_t size) noexcept {
    return (size + 31) / 32;
}

constexpr std::size_t words_in_mask(std::size_t size) noexcept {
    return size * words_in_row(size);
}

void require_window_size(std::size_t size);

/// Checks that these are masks for a rectangle of cells within the raster, and gives K.
std::size_t checked_mask_size(const ArrayLayout& masks, std::size_t height, std::size_t width,
                              std::size_t first_row, std::size_t first_column);

/// The least size from `least` up that would have dropped nothing. Throws if it is past max_size.
std::size_t size_to_hold(const Dropped& dropped, std::size_t least);

/// New masks, which `make` overwrites. Without a size in `options`, their window grows from `least`
/// until nothing is dropped.
Array masks_that_hold(const Context& context, const Shape& cells, const MaskOptions& options,
                      std::size_t least,
                      FunctionRef<void(const Array& masks, const MaskOptions& options)> make);

/// The build constants of cl/isochrone/window.cl.
runtime::Defines window_defines();

/// Where a kernel that makes masks puts them and its count of dropped cells.
struct MaskTarget {
    /// Checks the arguments. Masks with gaps get a stand-in, which finish() copies back.
    MaskTarget(const Context& context, const Shape& raster, const Array& out,
               const MaskOptions& options);
    MaskTarget(const Context& context, const Grid& grid, const Array& out,
               const MaskOptions& options)
        : MaskTarget(context, Shape{grid.height(), grid.width()}, out, options) {}

    void finish(const Context& context, const Array& out) const;

    std::uint32_t size;
    std::uint32_t first_row;
    std::uint32_t rows;
    std::uint32_t counting;
    Array masks;
    Array tallies;
};

} // namespace powertrain::isochrone
