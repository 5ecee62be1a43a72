#include "imaging/resize_steps.hpp"

#include <cmath>

#include "imaging/resize_options.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"

namespace powertrain::imaging {
namespace {

std::size_t output_row_axis(const ResizeOptions& options) {
    return options.patches ? 0 : options.layout == Layout::chw ? 2 : 1;
}

/// Where a channel of the source goes.
std::size_t swapped_channel(std::size_t channel, const ResizeOptions& options) {
    return options.swap_rb && channel % 2 == 0 ? 2 - channel : channel;
}

float normalised_value(float value, std::size_t source_channel, const ResizeOptions& options) {
    const float mean = options.mean[swapped_channel(source_channel, options)];
    const float std = options.std[swapped_channel(source_channel, options)];
    if (options.rounding == ResizeRounding::torch) {
        const auto white = static_cast<float>(1 / options.scale);
        return (value - mean * white) / (std * white);
    }
    const float scaled = is_fixed_point(options.rounding)
                             ? static_cast<float>(value * options.scale)
                             : value * static_cast<float>(options.scale);
    return (scaled - mean) / std;
}

std::array<std::int32_t, 6> yuv_factors(YuvColours colours) {
    if (colours == YuvColours::bt601) {
        // OpenCV's, which come from factors of three decimals.
        return {16, 1220542, 1673527, 409993, 852492, 2116026};
    }
    const bool full = colours != YuvColours::bt709;
    const double red = colours == YuvColours::bt601_full ? 0.299 : 0.2126;
    const double blue = colours == YuvColours::bt601_full ? 0.114 : 0.0722;
    const double green = 1 - red - blue;
    const double chroma = full ? 1 : 255.0 / 224;
    const double red_v = 2 * (1 - red) * chroma;
    const double blue_u = 2 * (1 - blue) * chroma;
    const auto scaled = [](double factor) {
        return static_cast<std::int32_t>(std::lround(factor * (1 << 20)));
    };
    return {full ? 0 : 16,
            scaled(full ? 1 : 255.0 / 219),
            scaled(red_v),
            scaled(blue_u * blue / green),
            scaled(red_v * red / green),
            scaled(blue_u)};
}

} // namespace

runtime::Defines step_defines(const Context& context, const Frame& frame,
                              const ResizeOptions& options) {
    const std::size_t channels = result_channels(options, frame.channels());
    return {{"LANES", runtime::tuned(context, "resize.lanes")},
            {"SAMPLE", frame.samples.dtype()},
            {"SAMPLE_BYTES", size_of(frame.samples.dtype())},
            {"FORMAT", static_cast<int>(frame.format)},
            {"FLATTENS", flattens(options, frame.channels())},
            {"CHANNELS", channels},
            {"OUT", options.dtype},
            {"OUT_BITS", is_floating(options.dtype) ? 0 : 8 * size_of(options.dtype)},
            {"OUT_IS_HALF", options.dtype == DType::f16},
            {"PLANAR", options.layout == Layout::chw || channels == 1},
            {"PATCHES", options.patches.has_value()}};
}

ResizeDecoding describe_decoding(const ResizeOptions& options) {
    ResizeDecoding decoding{};
    if (options.colours) {
        const auto [black, luma, red_v, green_u, green_v, blue_u] = yuv_factors(*options.colours);
        decoding.yuv = {black, luma, red_v, -green_u, -green_v, blue_u};
        // Black and the chroma of grey are taken off, and a half is added to round.
        const std::int32_t base = (1 << 19) - black * luma;
        decoding.offsets = {base - 128 * red_v, base + 128 * (green_u + green_v),
                            base - 128 * blue_u};
    }
    for (std::size_t channel = 0; options.background && channel < 4; ++channel) {
        decoding.background[channel] = (*options.background)[channel];
    }
    decoding.nodata = static_cast<float>(options.nodata.value_or(0));
    return decoding;
}

ResizeOutput describe_output(const Array& out, Size size, std::size_t entries,
                             const ResizeOptions& options) {
    ResizeOutput output{};
    const std::size_t listed = options.std.size() == 1 ? 4 : options.std.size();
    // What pads a batch to its largest picture is always zero.
    const bool pads = options.letterbox && !options.pad.is_zero();
    for (std::size_t channel = 0; channel < listed; ++channel) {
        output.mean[channel] = options.mean[swapped_channel(channel, options)];
        output.std[channel] = options.std[swapped_channel(channel, options)];
        output.inverse_std[channel] = 1 / output.std[channel];
        output.divides |= output.std[channel] != 1 ? 1U : 0U;
        const float pad = options.pad[channel];
        const bool marks_nodata = options.nodata && pad == static_cast<float>(*options.nodata);
        output.pad[channel] = !pads          ? 0
                              : marks_nodata ? pad
                                             : normalised_value(pad, channel, options);
    }
    output.scale = static_cast<float>(options.scale);
    output.swap_rb = options.swap_rb ? 1 : 0;
    output.width = static_cast<std::uint32_t>(size.width);
    output.height = static_cast<std::uint32_t>(size.height);
    const Patches patches = options.patches.value_or(Patches{});
    output.patch_side = static_cast<std::uint32_t>(patches.side);
    output.patch_merge = static_cast<std::uint32_t>(patches.merge);
    output.patch_copies = static_cast<std::uint32_t>(patches.copies);
    output.row_step = static_cast<std::uint64_t>(out.stride(output_row_axis(options)));
    output.plane_step = static_cast<std::uint64_t>(out.stride(1));
    output.picture_step = entries * static_cast<std::uint64_t>(out.stride(0));
    return output;
}

Array normalised_levels(const Context& context, const ResizeOptions& options) {
    std::array<float, 8> numbers{};
    for (std::size_t channel = 0; channel < 4; ++channel) {
        numbers[channel] = options.mean[channel];
        numbers[4 + channel] = options.std[channel];
    }
    runtime::TableKey key("resize.levels", options.rounding, options.scale, options.swap_rb);
    return runtime::cached_array(context, key.with_list<float>(numbers), [&] {
        HostArray levels(DType::f32, {4, 256});
        const std::span<float> values = levels.values<float>();
        for (std::size_t index = 0; index < values.size(); ++index) {
            values[index] = normalised_value(static_cast<float>(index % 256), index / 256, options);
        }
        return levels;
    });
}

void with_dense_rows(const Context& context, const Array& out, const ResizeOptions& options,
                     FunctionRef<void(const Array& dense)> write) {
    if (out.is_contiguous(output_row_axis(options) + 1)) {
        write(out);
        return;
    }
    const Array dense = context.empty(out.dtype(), out.shape());
    write(dense);
    copy_into(context, dense, out);
}

} // namespace powertrain::imaging
