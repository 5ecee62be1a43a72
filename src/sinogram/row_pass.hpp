#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/builtin_kernel.hpp"
#include "sinogram/stack.hpp"

namespace powertrain::sino {

/// A kernel that is written on cl/sinogram/rows.cl, planned for the stack that it writes.
/// `chunks_row` is the tuning row that says how far along a row each work-group goes.
class RowPass {
public:
    RowPass(const Context& context, std::string_view file, std::string_view name,
            runtime::Defines defines, const Array& out,
            std::string_view chunks_row = "sino.chunks");

    template <class... Arguments> void operator()(const Arguments&... arguments) const {
        kernel_(items_, arguments...);
    }

private:
    Kernel kernel_;
    Range items_;
};

/// A kernel whose work-items each take `lanes` neighbours along x, and nothing along y and z.
Kernel plain_kernel(const Context& context, std::string_view file, std::string_view name,
                    std::size_t lanes = 1);

/// A work-group of about this size with a line for each row. Short rows get short lines.
Range row_group(std::size_t items_in_row, std::size_t longest_line, std::size_t size);

/// Adds what rows.cl needs for `items` runs of columns per work-item.
runtime::Defines row_defines(const Context& context, runtime::Defines defines, std::size_t items);

/// Converts u8, u16 or f32 rows to f32, between stacks of one shape.
void copy_rows(const Context& context, const Array& in, const Array& out);

/// The mean of a u8, u16 or f32 stack over its outer axis, into a stack of one slice.
void mean_rows(const Context& context, const Array& in, const Array& out);

/// out = operation(in, operands), for "subtract", "multiply" or "divide". `operands` is a stack of
/// one slice, with one row for all angles or one for each.
void combine_rows(const Context& context, const char* operation, const Array& in,
                  const Array& operands, const Array& out);

} // namespace powertrain::sino
