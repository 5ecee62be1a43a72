#include "imaging/resize_launch.hpp"

#include <array>
#include <cstdint>
#include <limits>

#include "runtime/builtin_kernel.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::imaging {
namespace {

/// `Output` in resize_finish.cl.
struct ResizeOutput {
    std::array<float, 4> mean;
    std::array<float, 4> std;
    std::array<float, 4> inverse_std;
    float scale;
    float pad;
    std::uint32_t swap_rb;
    std::uint32_t divides;
    std::uint32_t width;
    std::uint32_t height;
    std::uint64_t row_step;
    std::uint64_t plane_step;
    std::uint64_t picture_step;
};

std::size_t row_axis_of(Layout layout) {
    return layout == Layout::chw ? 2 : 1;
}

ResizeOutput describe_output(const Array& out, std::size_t channels, const ResizeOptions& options) {
    const std::size_t row_axis = row_axis_of(options.layout);
    ResizeOutput output{};
    for (std::size_t channel = 0; channel < channels; ++channel) {
        output.mean[channel] = options.mean[channel];
        output.std[channel] = options.std[channel];
        output.inverse_std[channel] = 1 / options.std[channel];
        output.divides |= options.std[channel] != 1 ? 1U : 0U;
    }
    output.scale = options.scale;
    output.pad = options.pad;
    output.swap_rb = options.swap_rb ? 1 : 0;
    output.width = static_cast<std::uint32_t>(out.extent(row_axis + 1));
    output.height = static_cast<std::uint32_t>(out.extent(row_axis));
    output.row_step = static_cast<std::uint64_t>(out.stride(row_axis));
    output.plane_step = static_cast<std::uint64_t>(out.stride(1));
    output.picture_step = static_cast<std::uint64_t>(out.stride(0));
    return output;
}

runtime::Defines common_resize_defines(const ResizeInput& input, const ResizeOptions& options) {
    return {{"SAMPLE", input.start.dtype()},
            {"SAMPLE_BYTES", size_of(input.start.dtype())},
            {"CHANNELS", input.channels},
            {"OUT", options.dtype},
            {"OUT_BITS", is_floating(options.dtype) ? 0 : 8 * size_of(options.dtype)},
            {"OUT_IS_HALF", options.dtype == DType::f16},
            {"PLANAR", options.layout == Layout::chw || input.channels == 1}};
}

struct ResizeKernel {
    Kernel kernel;
    /// Work-items for one picture.
    std::size_t across;
    std::size_t down;
};

ResizeKernel wide_filter_kernel(const Context& context, const ResizeInput& input, Size size,
                                const ResizeOptions& options) {
    const std::size_t lanes = runtime::tuned(context, "resize.lanes");
    runtime::Defines defines = common_resize_defines(input, options);
    defines.add({"WIDTH", runtime::tuned(context, "resize.filter_width")})
        .add({"LANES", lanes})
        .add({"ROUNDS", options.rounding == ResizeRounding::opencv});
    return {runtime::builtin_kernel(context, "imaging/resize_filter.cl", "resize_filter", defines,
                                    {runtime::tuned(context, "resize.filter_group")}),
            ceil_div(size.width, lanes), size.height};
}

ResizeKernel two_tap_kernel(const Context& context, const ResizeInput& input, Size size,
                            const ResizeOptions& options) {
    const std::size_t lanes = runtime::tuned(context, "resize.lanes");
    // Where there is little to load, arithmetic sets the pace, and more rows share its set-up.
    const bool light = input.channels == 1 || input.sources[0].height < size.height;
    const std::size_t rows = runtime::tuned(context, light ? "resize.light_rows" : "resize.rows");
    const std::size_t passes = runtime::tuned(context, "resize.passes");

    runtime::Defines defines = common_resize_defines(input, options);
    defines.add({"METHOD", static_cast<int>(method_of(options))})
        .add({"LANES", lanes})
        .add({"ROWS", rows})
        .add({"PASSES", passes});
    const Range group{runtime::tuned(context, "resize.group_x"),
                      runtime::tuned(context, "resize.group_y")};
    const Kernel kernel =
        runtime::builtin_kernel(context, "imaging/resize.cl", "resize", defines, group);
    const std::size_t groups = ceil_div(size.width, kernel.group().x * passes * lanes);
    return {kernel, groups * kernel.group().x, ceil_div(size.height, rows)};
}

} // namespace

bool has_dense_rows(const Array& pictures, std::size_t row_axis) {
    const auto row_step = static_cast<std::size_t>(pictures.stride(row_axis));
    return pictures.is_contiguous(row_axis + 1) &&
           row_step <= std::numeric_limits<std::uint32_t>::max();
}

void launch_resize(const Context& context, const ResizeInput& input, const Array& out,
                   const ResizeOptions& options) {
    if (!out.is_contiguous(row_axis_of(options.layout) + 1)) {
        const Array dense = context.empty(out.dtype(), out.shape());
        launch_resize(context, input, dense, options);
        copy_into(context, dense, out);
        return;
    }
    const ResizeOutput output = describe_output(out, input.channels, options);
    const Size size{output.width, output.height};
    const ResizeTables tables = resize_tables(context, input.sources, size, options);
    const auto [kernel, across, down] = has_wide_filter(method_of(options))
                                            ? wide_filter_kernel(context, input, size, options)
                                            : two_tap_kernel(context, input, size, options);
    const std::uint32_t table_step = input.sources.size() == 1 ? 0 : tables.picture_step;
    kernel({across, down, out.extent(0)}, WithOffset{input.start},
           std::uint64_t{input.picture_step}, tables.words, table_step, tables.first_row,
           WithOffset{out}, output);
}

} // namespace powertrain::imaging
