#include <powertrain/io/resize.hpp>

#include "python/binding.hpp"

namespace powertrain::python {

template <> struct Converter<PerChannel> {
    static PerChannel from(nb::handle value) {
        return nb::isinstance<nb::iterable>(value)
                   ? PerChannel(from_python<std::vector<float>>(value))
                   : PerChannel(from_python<float>(value));
    }
};

template <> struct Converter<Box> {
    static Box from(nb::handle value) {
        const auto [left, top, right, bottom] = from_python<std::array<double, 4>>(value);
        return {left, top, right, bottom};
    }
    static nb::object to(const Box& box) {
        return to_python(std::array{box.left, box.top, box.right, box.bottom});
    }
};

POWERTRAIN_ENUM(Interpolation, linear, nearest, area);
POWERTRAIN_ENUM(ResizeRounding, floating, opencv);
POWERTRAIN_ENUM(Layout, hwc, chw);
POWERTRAIN_OPTIONS(ResizeOptions, size, interpolation, antialias, rounding, letterbox, upscale,
                   stride, pad, swap_rb, scale, mean, std, layout, dtype);
POWERTRAIN_OPTIONS(io::ResizeFileOptions, resize, rgb8, memory, progress);
POWERTRAIN_RECORD(Placement, source, inner, output, scale_x, scale_y, left, top);
POWERTRAIN_RECORD(io::ResizeReport, shape, inputs, placements);

template <> struct Converter<io::PictureBatch> {
    static nb::object to(const io::PictureBatch& batch) {
        return nb::make_tuple(to_python(batch.tensor), to_python(batch.placements));
    }
};

void bind_resize(nb::module_& module) {
    expose(module, "resize_shape", resize_shape);
    expose(module, "resize", resize);
    expose(module, "resize_into", resize_into);
    expose(module, "upload_pictures", upload_pictures);
    expose(module, "resize_batch_shape", resize_batch_shape);
    expose(module, "resize_batch", resize_batch);
    expose(module, "resize_batch_into", resize_batch_into);
    expose(module, "resize_placement", resize_placement);
    expose(module, "resize_placements", resize_placements);
    expose(module, "box_to_source", box_to_source);
    expose(module, "box_to_output", box_to_output);

    expose(module, "list_pictures", io::list_pictures);
    expose(module, "resize_file", io::resize_file);
    expose(module, "resize_files", io::resize_files);
    expose(module, "load_pictures", io::load_pictures);
}

} // namespace powertrain::python
