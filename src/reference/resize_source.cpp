#include <algorithm>
#include <array>
#include <cstdint>

#include "reference/resize.hpp"

namespace powertrain::reference {
namespace {

HostArray video_as_rgb(const HostArray& frame, YuvFormat format, YuvColours colours) {
    // Black, and the factors of luma, red by v, green by u and v, and blue by u, times 2^20.
    constexpr std::array<std::array<int, 6>, 4> standards{
        {{16, 1220542, 1673527, 409993, 852492, 2116026},
         {16, 1220945, 1879825, 223607, 558796, 2215014},
         {0, 1048576, 1470104, 360853, 748826, 1858077},
         {0, 1048576, 1651297, 196424, 490864, 1945738}}};
    const std::array<int, 6>& factor = standards[static_cast<std::size_t>(colours)];
    const std::size_t height = frame.extent(0) / 3 * 2;
    const std::size_t width = frame.extent(1);
    const auto samples = frame.values<std::uint8_t>();
    const auto chroma = samples.subspan(width * height);
    HostArray rgb(DType::u8, {height, width, 3});
    const auto out = rgb.values<std::uint8_t>();
    for (std::size_t pixel = 0; pixel < width * height; ++pixel) {
        const std::size_t block = pixel / width / 2 * (width / 2) + pixel % width / 2;
        const bool paired = format == YuvFormat::nv12;
        const int u = chroma[paired ? 2 * block : block] - 128;
        const int v = chroma[paired ? 2 * block + 1 : chroma.size() / 2 + block] - 128;
        const int luma = factor[1] * std::max(samples[pixel] - factor[0], 0) + (1 << 19);
        const std::array sums{luma + factor[2] * v, luma - factor[3] * u - factor[4] * v,
                              luma + factor[5] * u};
        for (std::size_t channel = 0; channel < 3; ++channel) {
            out[3 * pixel + channel] = std::uint8_t(std::clamp(sums[channel] >> 20, 0, 255));
        }
    }
    return rgb;
}

HostArray laid_on(const HostArray& pixels, const PerChannel& background) {
    const std::size_t channels = pixels.extent(2) - 1;
    const HostArray floats = HostArray::copy_of(pixels, DType::f32);
    const HostArray flat(DType::f32, {pixels.extent(0), pixels.extent(1), channels});
    const std::int64_t white = pixels.dtype() == DType::u8 ? 255 : 65535;
    const auto out = flat.values<float>();
    for (std::size_t at = 0; at < out.size(); ++at) {
        const float* const pixel = &floats.values<float>()[at / channels * (channels + 1)];
        const float value = pixel[at % channels];
        const float alpha = pixel[channels];
        const float under = background[at % channels];
        if (pixels.dtype() == DType::f32) {
            out[at] = value * alpha + under * (1 - alpha);
        } else {
            const std::int64_t rounded =
                (std::int64_t(value) * std::int64_t(alpha) +
                 std::int64_t(under) * (white - std::int64_t(alpha)) + white / 2) /
                white;
            out[at] = float(rounded);
        }
    }
    return HostArray::copy_of(flat, pixels.dtype());
}

} // namespace

HostArray decoded_picture(const HostView& picture, const ResizeOptions& options) {
    if (options.yuv && options.colours) {
        return video_as_rgb(HostArray::copy_of(picture), *options.yuv, *options.colours);
    }
    const HostView channels_last =
        picture.rank() == 2 ? picture.reshape({picture.extent(0), picture.extent(1), 1})
        : options.layout_in == Layout::chw ? picture.swap_axes(0, 1).swap_axes(1, 2)
                                           : picture;
    // A share in nothing: the caller's picture outlives the result's use.
    const HostArray pixels =
        channels_last.is_contiguous()
            ? HostArray({std::shared_ptr<void>(), const_cast<void*>(channels_last.data())},
                        picture.dtype(), channels_last.shape())
            : HostArray::copy_of(channels_last);
    return options.background && pixels.extent(2) % 2 == 0 ? laid_on(pixels, *options.background)
                                                           : pixels;
}

} // namespace powertrain::reference
