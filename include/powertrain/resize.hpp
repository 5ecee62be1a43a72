#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/size.hpp>

namespace powertrain {

enum class Interpolation {
    /// Two taps per axis, with pixel centres aligned; more when it antialiases.
    linear,
    /// OpenCV's INTER_NEAREST, which is not centred. Pillow's roundings centre it.
    nearest,
    /// The exact mean over each output pixel's box. Under Pillow's roundings, its BOX.
    area,
    /// These two need the rounding of Pillow or torch.
    cubic,
    lanczos,
};

enum class ResizeRounding {
    /// `--rounding float`: blends in float32 and rounds nothing.
    floating,
    /// Resamples u8 to u8. With `linear` the result is cv::resize's, bit for bit; `area` and
    /// antialiasing round half up; `nearest` is unchanged and takes any type.
    opencv,
    /// The rest take u8, always antialias, and give that library's bits: Pillow 13, Pillow 12, and
    /// torchvision on a CPU, which has no `nearest` or `area`.
    pillow,
    pillow12,
    torch,
};

enum class Layout {
    /// Channels last: HW, HWC or NHWC.
    hwc,
    /// Channels first: CHW or NCHW. An input may be HW, which gives 1HW.
    chw,
};

/// A video frame of w x h pixels is u8 of shape (3h/2, w), and a batch is (N, 3h/2, w).
enum class YuvFormat { nv12, i420 };

/// What a frame's samples mean. `bt601` is cv::cvtColor's, and `_full` ranges from 0 to 255.
enum class YuvColours { bt601, bt709, bt601_full, bt709_full };

/// How the offset of a centred window is rounded.
enum class Centring {
    /// As transformers does.
    floor,
    /// As torchvision and timm do.
    even,
};

/// Where a letterbox puts the picture. `corner` pads right and below.
enum class Anchor { centre, corner };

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

/// A colour in the input's units and order, which is normalised as the picture is; or `zero()`.
class Padding : public PerChannel {
public:
    using PerChannel::PerChannel;

    /// 0 after normalising.
    static Padding zero() {
        Padding padding(0.0F);
        padding.zero_ = true;
        return padding;
    }

    [[nodiscard]] bool is_zero() const noexcept { return zero_; }

private:
    bool zero_ = false;
};

/// The least and the most pixels of a resampled picture.
struct PixelRange {
    std::size_t least = 0;
    std::size_t most = 0;
};

/// A result of (rows, channels * copies * side * side), with a row for each patch. Rows go by
/// blocks of `merge` x `merge` patches, and both blocks and patches go row by row.
struct Patches {
    std::size_t side = 0;
    std::size_t merge = 1;
    std::size_t copies = 1;
};

/// After `size`, the members stand in the order in which the steps apply.
struct ResizeOptions {
    /// The result's. With `inner`, `shortest` or `multiple` it is a window at the centre of the
    /// resampled picture, or is left out to keep all: a batch is then padded right and below to
    /// its largest sides, with 0 after normalising.
    Size size{};

    /// Picture files and encoded pictures are read as 8-bit RGB. Arrays are not affected.
    bool decode_rgb = false;
    Layout layout_in = Layout::hwc;
    /// Each pixel becomes 8-bit RGB before it is resampled. It needs `colours`.
    std::optional<YuvFormat> yuv{};
    std::optional<YuvColours> colours{};
    /// Lays a picture of 2 or 4 channels on this colour, by its last channel, which is dropped.
    std::optional<PerChannel> background{};
    /// The last of 2 or 4 channels is alpha, so that transparent pixels lend no colour.
    bool weigh_by_alpha = false;
    /// Samples of this value, and NaN, stay out of every blend. A result without data has this
    /// value, which is not normalised, and no other result has it.
    std::optional<double> nodata{};

    /// At most one of `inner`, `shortest`, `multiple` and `letterbox` gives the resampled size.
    std::optional<Size> inner{};
    /// The shorter side; less, if the longer one would then exceed `longest`.
    std::optional<std::size_t> shortest{};
    std::optional<std::size_t> longest{};
    /// Both sides become multiples of this, with an area within `pixels`.
    std::optional<std::size_t> multiple{};
    std::optional<PixelRange> pixels{};
    Centring centre = Centring::floor;

    Interpolation interpolation = Interpolation::linear;
    /// Widens `linear` when shrinking, as torch's bilinear filter with antialiasing.
    bool antialias = false;
    ResizeRounding rounding = ResizeRounding::floating;

    /// Keeps the aspect ratio and surrounds the picture with padding, as Ultralytics does.
    bool letterbox = false;
    Anchor anchor = Anchor::centre;
    /// Whether a letterbox may enlarge a picture.
    bool upscale = true;
    /// Above 0, cuts a letterbox's padding to its remainder by this, so that the output may be
    /// smaller than `size`. A batch whose pictures would then differ in size keeps the full size.
    std::size_t stride = 0;
    Padding pad = 114;

    /// Exchanges channels 0 and 2.
    bool swap_rb = false;
    /// v = (v * scale - mean[c]) / std[c] in float32, where c is the channel after the swap.
    /// Under the roundings of Pillow and torch, each step rounds as transformers' does.
    double scale = 1;
    PerChannel mean = 0;
    PerChannel std = 1;

    Layout layout = Layout::hwc;
    /// In place of `layout`. The patches of a batch follow one another, without padding.
    std::optional<Patches> patches{};
    /// f32, f16, u8 or u16. All round to nearest even, and integers are clamped.
    DType dtype = DType::f32;
};

/// What Ultralytics' YOLO models take: a letterbox padded with 114, OpenCV's rounding, values from
/// 0 to 1 and channels first. Set `swap_rb` if the pictures are BGR.
inline ResizeOptions yolo_preset(Size size) {
    return {.size = size,
            .decode_rgb = true,
            .rounding = ResizeRounding::opencv,
            .letterbox = true,
            .scale = 1.0 / 255,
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
    /// The resampled picture, without padding and before any window.
    Size inner{};
    Size output{};
    /// Output pixels per source pixel. A letterbox has one ratio for both axes.
    double scale_x = 1;
    double scale_y = 1;
    /// The padding to the left of the picture and above it; negative where a window cuts it.
    std::ptrdiff_t left = 0;
    std::ptrdiff_t top = 0;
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

/// The shape that `resize` gives for one picture, or for a batch of one size.
POWERTRAIN_API Shape resize_shape(const Shape& image, const ResizeOptions& options);

/// Resamples, pads, normalises and converts in one launch. The image is HW, HWC or NHWC, of u8, u16
/// or f32, with 1 to 4 channels and at most 2^24 pixels a side.
POWERTRAIN_API Array resize(const Context& context, const Reader& image,
                            const ResizeOptions& options);

/// `out` has the shape from resize_shape and `options.dtype`, and does not overlap the image.
POWERTRAIN_API void resize_into(const Context& context, const Reader& image, const Writer& out,
                                const ResizeOptions& options);

/// Puts pictures of one type on the device side by side in one buffer, and returns a view of each.
/// Pictures that exceed the device's largest buffer together take several.
POWERTRAIN_API std::vector<Array> upload_pictures(const Context& context,
                                                  std::span<const HostView> pictures);

/// The shape that `resize_batch` gives: NHWC, NCHW or that of the patches.
POWERTRAIN_API Shape resize_batch_shape(std::span<const Reader> pictures,
                                        const ResizeOptions& options);
POWERTRAIN_API Shape resize_batch_shape(std::span<const Array> pictures,
                                        const ResizeOptions& options);

/// `resize` for single pictures of mixed sizes, with one type and one number of channels. Those on
/// the device take one launch if they share a buffer, as from upload_pictures.
POWERTRAIN_API Array resize_batch(const Context& context, std::span<const Reader> pictures,
                                  const ResizeOptions& options);
POWERTRAIN_API Array resize_batch(const Context& context, std::span<const Array> pictures,
                                  const ResizeOptions& options);

POWERTRAIN_API void resize_batch_into(const Context& context, std::span<const Reader> pictures,
                                      const Writer& out, const ResizeOptions& options);
POWERTRAIN_API void resize_batch_into(const Context& context, std::span<const Array> pictures,
                                      const Writer& out, const ResizeOptions& options);

/// A box in one of several frames. Its corners are clamped to the frame and truncated, and it
/// keeps at least one pixel.
struct FrameBox {
    std::size_t frame = 0;
    Box box{};
};

/// The shape that `resize_boxes` gives, which has no rows if there are no boxes.
POWERTRAIN_API Shape resize_boxes_shape(std::span<const Reader> frames,
                                        std::span<const FrameBox> boxes,
                                        const ResizeOptions& options);

/// `resize_batch` of what the boxes cut from the frames. A frame is uploaded once.
POWERTRAIN_API Array resize_boxes(const Context& context, std::span<const Reader> frames,
                                  std::span<const FrameBox> boxes, const ResizeOptions& options);

POWERTRAIN_API void resize_boxes_into(const Context& context, std::span<const Reader> frames,
                                      std::span<const FrameBox> boxes, const Writer& out,
                                      const ResizeOptions& options);

/// A map from the source to the result, row by row, with pixel centres on integers, as
/// cv::warpPerspective takes it. That of cv::warpAffine ends in 0, 0, 1.
using Warp = std::array<double, 9>;

/// What a warp finds outside the frame: 0, or the nearest pixel of the edge.
enum class Border { fill, repeat };

/// The NHWC or NCHW shape that `warp_batch` gives for `count` maps.
POWERTRAIN_API Shape warp_batch_shape(const Shape& frame, std::size_t count,
                                      const ResizeOptions& options);

/// One bilinear warp of the frame for each map. Of the options it takes `size`, `layout_in`, `yuv`,
/// `colours`, `background`, and those from `swap_rb` on but for `patches`.
POWERTRAIN_API Array warp_batch(const Context& context, const Reader& frame,
                                std::span<const Warp> maps, const ResizeOptions& options,
                                Border border = Border::fill);

POWERTRAIN_API void warp_batch_into(const Context& context, const Reader& frame,
                                    std::span<const Warp> maps, const Writer& out,
                                    const ResizeOptions& options, Border border = Border::fill);

} // namespace powertrain
