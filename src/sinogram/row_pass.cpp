#include "sinogram/row_pass.hpp"

#include <algorithm>
#include <bit>

#include "runtime/array_checks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// Chunks start on a multiple of this in the output. row_alignment sees no further.
constexpr std::size_t line_bytes = 64;

/// The columns from the start of the first chunk to the end of a row, at most.
std::size_t covered_columns(const Array& out) {
    return out.extent(2) + (line_bytes - runtime::row_alignment(out, 2)) / sizeof(float);
}

std::size_t columns_per_item(const Context& context) {
    return runtime::tuned(context, "sino.lanes") * runtime::tuned(context, "sino.items");
}

Kernel row_kernel(const Context& context, std::string_view file, std::string_view name,
                  const runtime::Defines& defines, const Array& out) {
    return runtime::builtin_kernel(
        context, file, name, row_defines(context, defines, runtime::tuned(context, "sino.items")),
        row_group(ceil_div(covered_columns(out), columns_per_item(context)),
                  runtime::tuned(context, "sino.line"), runtime::tuned(context, "sino.group")));
}

} // namespace

Kernel plain_kernel(const Context& context, std::string_view file, std::string_view name,
                    std::size_t lanes) {
    return runtime::builtin_kernel(context, file, name, {{"LANES", lanes}},
                                   {runtime::tuned(context, "sino.plain.group")});
}

Range row_group(std::size_t items_in_row, std::size_t longest_line, std::size_t size) {
    const std::size_t line =
        std::min(longest_line, std::max<std::size_t>(std::bit_ceil(items_in_row), 8));
    return {line, std::max<std::size_t>(size / line, 1)};
}

runtime::Defines row_defines(const Context& context, runtime::Defines defines, std::size_t items) {
    return defines.add({"LANES", runtime::tuned(context, "sino.lanes")})
        .add({"ITEMS", items})
        .add({"LINE_BYTES", line_bytes});
}

RowPass::RowPass(const Context& context, std::string_view file, std::string_view name,
                 runtime::Defines defines, const Array& out, std::string_view chunks_row)
    : kernel_(row_kernel(context, file, name, defines, out)) {
    const std::size_t group_columns =
        kernel_.group().x * columns_per_item(context) * runtime::tuned(context, chunks_row);
    items_ = {ceil_div(covered_columns(out), group_columns) * kernel_.group().x, out.extent(1),
              out.extent(0)};
}

void copy_rows(const Context& context, const Array& in, const Array& out) {
    const RowPass pass(context, "sinogram/build.cl", "build", {{"SOURCE", in.dtype()}}, out);
    pass(WithOffset{in}, steps_of(in), WithOffset{out}, steps_of(out), as_int(out.extent(2)),
         as_int(out.extent(1)));
}

void mean_rows(const Context& context, const Array& in, const Array& out) {
    const RowPass pass(context, "sinogram/build.cl", "mean_frame", {{"SOURCE", in.dtype()}}, out);
    pass(WithOffset{in}, steps_of(in), WithOffset{out}, steps_of(out), as_int(in.extent(0)),
         as_int(out.extent(2)), as_int(out.extent(1)));
}

void combine_rows(const Context& context, const char* operation, const Array& in,
                  const Array& operands, const Array& out) {
    // With a row for each angle, all slices take their turn while that row is in the cache.
    // A few slices of short rows would leave the work-groups nearly empty.
    const bool by_angle = operands.extent(1) > 1 && out.extent(0) >= (out.extent(2) < 512 ? 8 : 2);
    const Array source = by_angle ? in.swap_axes(0, 1) : in;
    const Array target = by_angle ? out.swap_axes(0, 1) : out;
    const std::int64_t step = operands.extent(1) > 1 ? operands.stride(1) : 0;
    const RowPass pass(context, "sinogram/combine.cl", "combine", {{"OPERATION", operation}},
                       target, "sino.combine.chunks");
    pass(WithOffset{source}, steps_of(source), WithOffset{operands},
         by_angle ? Steps{step, 0} : Steps{0, step}, WithOffset{target}, steps_of(target),
         as_int(target.extent(2)), as_int(target.extent(1)));
}

} // namespace powertrain::sino
