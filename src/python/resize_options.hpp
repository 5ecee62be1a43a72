#pragma once

#include <powertrain/resize.hpp>

#include "python/describe.hpp"

// For the bindings of the operations, and of the jobs that nest their options.
namespace powertrain::python {

template <> struct Converter<PerChannel> {
    static PerChannel from(nb::handle value);
    static nb::object to(const PerChannel& values);
};

POWERTRAIN_CONVERTER(Padding);
POWERTRAIN_CONVERTER(PixelRange);
POWERTRAIN_CONVERTER(Patches);

POWERTRAIN_ENUM(Interpolation, linear, nearest, area, cubic, lanczos);
POWERTRAIN_ENUM(ResizeRounding, floating, opencv, pillow, pillow12, torch);
POWERTRAIN_ENUM(Layout, hwc, chw);
POWERTRAIN_ENUM(YuvFormat, nv12, i420);
POWERTRAIN_ENUM(YuvColours, bt601, bt709, bt601_full, bt709_full);
POWERTRAIN_ENUM(Centring, floor, even);
POWERTRAIN_ENUM(Anchor, centre, corner);
POWERTRAIN_ENUM(Border, fill, repeat);
POWERTRAIN_OPTIONS(ResizeOptions, size, decode_rgb, layout_in, yuv, colours, background,
                   weigh_by_alpha, nodata, inner, shortest, longest, multiple, pixels, centre,
                   interpolation, antialias, rounding, letterbox, anchor, upscale, stride, pad,
                   swap_rb, scale, mean, std, layout, patches, dtype);
POWERTRAIN_RECORD(Placement, source, inner, output, scale_x, scale_y, left, top);

} // namespace powertrain::python
