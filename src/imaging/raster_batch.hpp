#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <powertrain/context.hpp>
#include <powertrain/size.hpp>

#include "runtime/builtin_kernel.hpp"

// Images as the downsample and transform kernels take them.
namespace powertrain::imaging {

/// Positions along a side are exact in f32.
inline constexpr std::size_t max_raster_side = std::size_t{1} << 24U;
inline constexpr std::size_t max_kernel_channels = 4;

/// The size of a (H, W), (H, W, C) or (N, H, W, C) image. Throws for any other or an empty shape.
Size raster_size(std::string_view operation, const Shape& image);
Shape with_size(Shape image, Size size);
/// (N, H, W, C), whichever axes the image has.
Shape nhwc_shape(const Shape& image);

bool is_raster_dtype(DType dtype);
void require_raster_dtype(std::string_view operation, DType dtype);

/// The bits of a sample, with an integer's sign extended. Throws, naming `role`, if `dtype` cannot
/// hold `value`.
std::uint64_t sample_bits(std::string_view operation, std::string_view role, DType dtype,
                          double value);

/// An image as (N, H, W, C) with dense rows and at most four channels. That is a view where
/// possible and otherwise scratch, in which each of more than four channels is an image of its own.
class RasterBatch {
public:
    RasterBatch() = default;
    static RasterBatch for_reading(const Context& context, const Array& image);
    /// Call `finish` once it is written.
    static RasterBatch for_writing(const Context& context, const Array& image);
    void finish(const Context& context) const;

    [[nodiscard]] const Array& array() const noexcept { return batch_; }
    [[nodiscard]] std::size_t images() const noexcept { return batch_.extent(0); }
    [[nodiscard]] Size size() const noexcept { return {batch_.extent(2), batch_.extent(1)}; }
    [[nodiscard]] std::size_t pixel_bytes() const noexcept {
        return batch_.extent(3) * size_of(batch_.dtype());
    }

    /// With `data`, the kernel parameters that IMAGES declares.
    [[nodiscard]] WithOffset data() const noexcept { return {batch_}; }
    [[nodiscard]] std::int64_t row_stride() const noexcept { return batch_.stride(1); }
    [[nodiscard]] std::int64_t image_stride() const noexcept { return batch_.stride(0); }

    /// What cl/imaging/raster_samples.cl needs.
    [[nodiscard]] runtime::Defines defines(bool has_nodata, std::size_t lanes) const;

private:
    Array batch_;
    /// The caller's elements and the scratch in one shape, if there is scratch.
    Array original_;
    Array scratch_;
};

} // namespace powertrain::imaging
