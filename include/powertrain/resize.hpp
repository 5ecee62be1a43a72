#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/size.hpp>

namespace powertrain {

enum class Interpolation {
    /// Two taps per axis, with pixel centres aligned.
    linear,
    /// OpenCV's INTER_NEAREST, which is not centred.
    nearest,
    /// The exact mean over each output pixel's box.
    area,
};

enum class ResizeRounding {
    /// `--rounding float`: blends in float32 and rounds nothing.
    floating,
    /// Resamples u8 to u8. With `linear` the result is cv::resize's, bit for bit; `area` and
    /// antialiasing round half up; `nearest` is unchanged and takes any type.
    opencv,
};

enum class Layout {
    /// Keeps the input's axes.
    hwc,
    /// Channels first: HW becomes 1HW, HWC becomes CHW and NHWC becomes NCHW.
    chw,
};

/// One value for all channels, or one for each: `0.5f` or `{0.485f, 0.456f, 0.406f}`.
class POWERTRAIN_API PerChannel {
public:
    PerChannel(float value) : values_{value} {} // NOLINT(google-explicit-constructor)
    PerChannel(std::initializer_list<float> values)
        : PerChannel(std::span(values.begin(), values.size())) {}
    /// Throws InvalidArgument unless there are 1 to 4 values.
    explicit PerChannel(std::span<const float> values);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    float operator[](std::size_t channel) const noexcept {
        return values_[size_ == 1 ? 0 : channel];
    }

private:
    std::array<float, 4> values_{};
    std::size_t size_ = 1;
};

/// The members stand in the order in which the steps apply.
struct ResizeOptions {
    Size size{};
    Interpolation interpolation = Interpolation::linear;
    /// Widens `linear` when shrinking, as torch's and Pillow's bilinear filter with antialiasing.
    bool antialias = false;
    ResizeRounding rounding = ResizeRounding::floating;

    /// Keeps the aspect ratio and centres the picture in padding, as Ultralytics does.
    bool letterbox = false;
    /// Whether a letterbox may enlarge a picture.
    bool upscale = true;
    /// Above 0, cuts a letterbox's padding to its remainder by this, so that the output may be
    /// smaller than `size`. A batch whose pictures would then differ in size keeps the full size.
    std::size_t stride = 0;
    /// In the input's units: it goes through the steps below.
    float pad = 114;

    /// Exchanges channels 0 and 2.
    bool swap_rb = false;
    /// v = (v * scale - mean[c]) / std[c] in float32, where c is the channel after the swap.
    float scale = 1;
    PerChannel mean = 0;
    PerChannel std = 1;

    Layout layout = Layout::hwc;
    /// f32, f16, u8 or u16. All round to nearest even, and integers are clamped.
    DType dtype = DType::f32;
};

/// What Ultralytics' YOLO models take: a letterbox padded with 114, OpenCV's rounding, values from
/// 0 to 1 and channels first. Set `swap_rb` if the pictures are BGR.
inline ResizeOptions yolo_preset(Size size) {
    return {.size = size,
            .rounding = ResizeRounding::opencv,
            .letterbox = true,
            .scale = 1.0F / 255,
            .layout = Layout::chw};
}

/// Corners in pixels, with (0, 0) at the picture's top left corner.
struct Box {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;

    constexpr bool operator==(const Box&) const = default;
};

/// Where a picture lies in the output.
struct Placement {
    Size source{};
    /// The resampled picture, without padding.
    Size inner{};
    Size output{};
    /// Output pixels per source pixel. A letterbox has one ratio for both axes.
    double scale_x = 1;
    double scale_y = 1;
    /// The padding to the left of the picture and above it.
    std::size_t left = 0;
    std::size_t top = 0;
};

/// The placement of one picture, or of each picture in a batch whose pictures are of one size.
POWERTRAIN_API Placement resize_placement(Size source, const ResizeOptions& options);

/// The placement of each picture in a batch of mixed sizes.
POWERTRAIN_API std::vector<Placement> resize_placements(std::span<const Size> sources,
                                                        const ResizeOptions& options);

/// Maps a box in the output, such as a detection, back to the source, and clamps it to the source.
POWERTRAIN_API Box box_to_source(const Placement& placement, const Box& box);

/// Maps a box in the source, such as a label, to the output.
POWERTRAIN_API Box box_to_output(const Placement& placement, const Box& box);

/// The shape that `resize` gives for HW, HWC or NHWC input.
POWERTRAIN_API Shape resize_shape(const Shape& image, const ResizeOptions& options);

/// Resamples, pads, normalises and converts in one launch. The image is HW, HWC or NHWC, of u8, u16
/// or f32, with 1 to 4 channels and at most 2^24 pixels a side. Alpha is an ordinary channel.
POWERTRAIN_API Array resize(const Context& context, const Array& image,
                            const ResizeOptions& options);

/// `out` has the shape from resize_shape and `options.dtype`, and does not overlap the image.
POWERTRAIN_API void resize_into(const Context& context, const Array& image, const Array& out,
                                const ResizeOptions& options);

/// Puts pictures of one type on the device side by side in one buffer, and returns a view of each.
/// Pictures that exceed the device's largest buffer together take several.
POWERTRAIN_API std::vector<Array> upload_pictures(const Context& context,
                                                  std::span<const HostView> pictures);

/// The NHWC or NCHW shape that `resize_batch` gives.
POWERTRAIN_API Shape resize_batch_shape(std::span<const Array> pictures,
                                        const ResizeOptions& options);

/// `resize` for HW or HWC pictures of mixed sizes, with one type and one number of channels.
/// Pictures that share a buffer, as from upload_pictures or as crops of one frame, take one launch.
POWERTRAIN_API Array resize_batch(const Context& context, std::span<const Array> pictures,
                                  const ResizeOptions& options);

POWERTRAIN_API void resize_batch_into(const Context& context, std::span<const Array> pictures,
                                      const Array& out, const ResizeOptions& options);

} // namespace powertrain
