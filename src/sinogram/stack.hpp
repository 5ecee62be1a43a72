#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <powertrain/context.hpp>

#include "support/function_ref.hpp"
#include "support/sections.hpp"

// Checks and views that every step shares. A stack is an array of three axes with dense rows.
namespace powertrain::sino {

/// Positions along a row are exact in f32 up to here.
inline constexpr std::size_t max_columns = std::size_t{1} << 22U;
/// Along each of the other two axes.
inline constexpr std::size_t max_rows = std::size_t{1} << 30U;
/// Columns, angles and a slice's side, in the steps that work on a whole row or column at once.
inline constexpr std::size_t max_extent = std::size_t{1} << 16U;

struct StackExtents {
    std::size_t slices;
    std::size_t angles;
    std::size_t columns;
};

/// Checks that the shape is (A, N) or (Z, A, N), neither empty nor over the limits.
StackExtents sinogram_extents(std::string_view step, const Shape& sinograms);
/// The same for (A, Z, N).
StackExtents radio_extents(std::string_view step, const Shape& radios);
void require_within(std::string_view step, std::string_view what, std::size_t count,
                    std::size_t limit);
void require_f32(std::string_view step, std::string_view role, const ArrayLayout& array);
/// Checks that the axis is given and finite.
double required_axis(std::string_view step, const std::optional<double>& axis);

enum class InPlace { refused, allowed };

/// Checks that `out` is f32 of this shape, and that writing it does not harm `in`.
void require_output(std::string_view step, const Reader& in, const Writer& out, const Shape& shape,
                    InPlace in_place);
/// The same for a step whose input must be f32 too.
void require_step(std::string_view step, const Reader& in, const Writer& out, const Shape& shape,
                  InPlace in_place);

/// The array with three axes, copied if its rows are not dense.
Array input_stack(const Context& context, const Array& array);
/// Has `write` fill a stack: `out` itself if its rows are dense, else one that is copied to it.
void write_stack(const Context& context, const Array& out, FunctionRef<void(const Array&)> write);

/// The Array, Reader or Writer with three axes.
template <class View> View with_three_axes(const View& view) {
    const std::size_t rank = view.rank();
    return rank == 3 ? view
                     : view.reshape({1, rank == 2 ? view.extent(0) : 1, view.extent(rank - 1)});
}

using StackWork = FunctionRef<void(const Array& in, const Array& out)>;
using SectionWork = FunctionRef<void(const Array& in, const Array& out, const Section& section)>;

/// Passes a step's input and output through the device as stacks, cut at multiples of `grain` along
/// the axes that it names, which both share.
void stream_stacks(const Context& context, const Reader& in, const Writer& out, const Shape& grain,
                   SectionWork work);

/// The same in whole slices: a multiple of `together`, if the device has room for that many.
void stream_slices(const Context& context, const Reader& in, const Writer& out,
                   std::size_t together, StackWork work);

/// Calls `work` for at most `batch` slices at a time, and at least one.
void in_batches(const Array& in, const Array& out, std::size_t batch, StackWork work);

/// What follows WithOffset{stack} for a kernel's STACK parameter.
using Steps = std::array<std::int64_t, 2>;

inline Steps steps_of(const Array& stack) {
    return {stack.stride(0), stack.stride(1)};
}

/// For kernel arguments that the limits above keep small.
constexpr std::int32_t as_int(std::size_t count) {
    return static_cast<std::int32_t>(count);
}

} // namespace powertrain::sino
