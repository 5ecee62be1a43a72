#include "imaging/raster_batch.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "support/require.hpp"
#include "support/saturated.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::imaging {
namespace {

std::size_t row_axis_of(const Shape& image) {
    return image.rank() == 4 ? 1 : 0;
}

} // namespace

Size raster_size(std::string_view operation, const Shape& image) {
    require(image.rank() >= 2 && image.rank() <= 4, operation,
            ": expected an image of (H, W), (H, W, C) or (N, H, W, C), got ", image);
    require(image.size() > 0, operation, ": the image ", image, " is empty");
    const Size size{image[row_axis_of(image) + 1], image[row_axis_of(image)]};
    require(std::max(size.width, size.height) <= max_raster_side, operation, ": the image ", image,
            " has a side above the limit of ", max_raster_side, " pixels");
    return size;
}

Shape with_size(Shape image, Size size) {
    image[row_axis_of(image)] = size.height;
    image[row_axis_of(image) + 1] = size.width;
    return image;
}

Shape nhwc_shape(const Shape& image) {
    return image.rank() == 4 ? image
                             : Shape{1, image[0], image[1], image.rank() == 3 ? image[2] : 1};
}

bool is_raster_dtype(DType dtype) {
    return dtype == DType::u8 || dtype == DType::u16 || dtype == DType::i16 || dtype == DType::f32;
}

void require_raster_dtype(std::string_view operation, DType dtype) {
    require(is_raster_dtype(dtype), operation, ": expected an image of u8, u16, i16 or f32, got ",
            dtype);
}

std::uint64_t sample_bits(std::string_view operation, std::string_view role, DType dtype,
                          double value) {
    return visit_dtype(dtype, [&]<class T>(T) -> std::uint64_t {
        if constexpr (std::is_integral_v<T>) {
            using Limits = std::numeric_limits<T>;
            require(static_cast<double>(saturated<T>(value)) == value, operation, ": ", dtype,
                    " cannot hold the ", role, " value ", value, "; it takes whole numbers from ",
                    +Limits::min(), " to ", +Limits::max());
            return static_cast<std::uint64_t>(+saturated<T>(value));
        } else if constexpr (std::is_same_v<T, double>) {
            return std::bit_cast<std::uint64_t>(value);
        } else {
            return std::bit_cast<std::uint32_t>(static_cast<float>(value));
        }
    });
}

RasterBatch RasterBatch::for_reading(const Context& context, const Array& image) {
    RasterBatch batch = for_writing(context, image);
    if (batch.scratch_.size() > 0) {
        copy_into(context, batch.original_, batch.scratch_);
    }
    return batch;
}

RasterBatch RasterBatch::for_writing(const Context& context, const Array& image) {
    RasterBatch batch;
    const Shape shape = nhwc_shape(image.shape());
    batch.batch_ = image.reshape(shape);
    if (shape[3] > max_kernel_channels) {
        batch.original_ = batch.batch_.swap_axes(2, 3).swap_axes(1, 2);
        batch.scratch_ = context.empty(image.dtype(), batch.original_.shape());
        batch.batch_ = batch.scratch_.reshape({shape[0] * shape[3], shape[1], shape[2], 1});
    } else if (!batch.batch_.is_contiguous(2)) {
        batch.original_ = batch.batch_;
        batch.batch_ = batch.scratch_ = context.empty(image.dtype(), shape);
    }
    return batch;
}

void RasterBatch::finish(const Context& context) const {
    if (scratch_.size() > 0) {
        copy_into(context, scratch_, original_);
    }
}

runtime::Defines RasterBatch::defines(bool has_nodata, std::size_t lanes) const {
    return {{"SAMPLE", batch_.dtype()},
            {"SAMPLE_BYTES", size_of(batch_.dtype())},
            {"IS_FLOAT", is_floating(batch_.dtype())},
            {"CHANNELS", batch_.extent(3)},
            {"HAS_NODATA", has_nodata},
            {"LANES", lanes}};
}

} // namespace powertrain::imaging
