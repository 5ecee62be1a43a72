#include <powertrain/resize.hpp>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_launch.hpp"
#include "runtime/array_checks.hpp"
#include "support/require.hpp"

namespace powertrain {

Array resize(const Context& context, const Array& image, const ResizeOptions& options) {
    imaging::check_resize_options(options, image.dtype(),
                                  imaging::picture_axes(image.shape()).channels);
    Array out = context.empty(options.dtype, resize_shape(image.shape(), options));
    resize_into(context, image, out, options);
    return out;
}

void resize_into(const Context& context, const Array& image, const Array& out,
                 const ResizeOptions& options) {
    const imaging::PictureAxes axes = imaging::picture_axes(image.shape());
    imaging::check_resize_options(options, image.dtype(), axes.channels);
    require_layout("resize: the output", out, options.dtype, resize_shape(image.shape(), options));
    require(!runtime::may_overlap(image, out), "resize: the output overlaps the input");

    const Array pictures =
        imaging::has_dense_rows(image, axes.row_axis) ? image : contiguous(context, image);
    const imaging::ResizeSource source{0, static_cast<std::size_t>(pictures.stride(axes.row_axis)),
                                       axes.size.width, axes.size.height};
    const auto picture_step = static_cast<std::size_t>(axes.count > 1 ? pictures.stride(0) : 0);
    const Shape as_batch = imaging::batch_shape(
        axes.count, resize_placement(axes.size, options).output, axes.channels, options.layout);
    imaging::launch_resize(context, {pictures, axes.channels, {&source, 1}, picture_step},
                           out.reshape(as_batch), options);
}

} // namespace powertrain
