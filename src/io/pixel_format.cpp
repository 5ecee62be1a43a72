#include "io/pixel_format.hpp"

#include <algorithm>
#include <limits>

#include "support/require.hpp"

namespace powertrain::io {
namespace {

using PixelMap = std::function<void(const HostView& from, const MutableHostView& to)>;

/// `map` gets contiguous (pixels, channels). One channel keeps the picture's rank.
Reader map_pixels(const Reader& picture, PixelFormat format, PixelMap map) {
    const Shape plane{picture.extent(0), picture.extent(1)};
    const Reader source = picture.reshape({plane[0], plane[1], pixel_format_of(picture).channels});
    const Shape& block = source.storage().block;
    const Reader mapped(
        format.dtype, {plane[0], plane[1], format.channels},
        [source, format, map = std::move(map)](const Shape& origin, const MutableHostView& out) {
            const std::size_t pixels = out.extent(0) * out.extent(1);
            const HostArray from(source.dtype(), {out.extent(0), out.extent(1), source.extent(2)});
            source.read({origin[0], origin[1], 0}, from);
            if (out.extent(2) == format.channels) {
                map(from.reshape({pixels, source.extent(2)}), out.reshape({pixels, out.extent(2)}));
                return;
            }
            const HostArray all(format.dtype, {pixels, format.channels});
            map(from.reshape({pixels, source.extent(2)}), all);
            copy_into(all.slice(1, origin[2], origin[2] + out.extent(2)),
                      out.reshape({pixels, out.extent(2)}));
        },
        {{block[0], block[1], format.channels}, source.storage().strand});
    return format.channels == 1 && picture.rank() == 2 ? mapped.reshape(plane) : mapped;
}

template <class From, class To> To narrowed(From sample) {
    if constexpr (sizeof(From) > sizeof(To)) {
        return static_cast<To>(sample >> 8U);
    } else {
        return sample;
    }
}

template <class From, class To>
void convert_pixels(const HostView& from, const MutableHostView& to, const PixelMeaning& meaning) {
    const std::size_t given = from.extent(1);
    const std::size_t wanted = to.extent(1);
    const bool keeps_alpha = meaning.alpha && wanted % 2 == 0;
    const std::size_t colours = wanted - (keeps_alpha ? 1 : 0);
    const std::size_t step = given >= 3 || given == wanted ? 1 : 0;
    const From* source = from.values<From>().data();
    To* target = to.values<To>().data();
    for (std::size_t left = from.extent(0); left > 0; --left, source += given, target += wanted) {
        for (std::size_t channel = 0; channel < colours; ++channel) {
            target[channel] = narrowed<From, To>(source[channel * step]);
        }
        const To alpha = narrowed<From, To>(source[given - 1]);
        if (keeps_alpha) {
            target[colours] = alpha;
        } else if constexpr (std::is_integral_v<To>) {
            constexpr std::uint32_t opaque = std::numeric_limits<To>::max();
            for (std::size_t channel = 0; meaning.alpha && alpha != opaque && channel < colours;
                 ++channel) {
                const std::uint32_t behind =
                    (opaque - alpha) * static_cast<std::uint32_t>(std::clamp<float>(
                                           meaning.background[channel], 0, opaque));
                target[channel] = static_cast<To>(
                    (std::uint32_t{target[channel]} * alpha + behind + opaque / 2) / opaque);
            }
        }
    }
}

template <class Sample>
void stretch_samples(const HostView& from, const MutableHostView& to, std::uint32_t white) {
    const auto samples = from.values<Sample>();
    std::transform(samples.begin(), samples.end(), to.values<Sample>().begin(), [=](Sample sample) {
        const std::uint32_t kept = std::min<std::uint32_t>(sample, white);
        return static_cast<Sample>((kept * std::numeric_limits<Sample>::max() + white / 2) / white);
    });
}

} // namespace

PixelFormat pixel_format_of(const ArrayLayout& picture) {
    return {picture.dtype(), picture.rank() == 3 ? picture.extent(2) : 1};
}

PixelFormat shared_format(PixelFormat first, PixelFormat second) {
    return {first.dtype == second.dtype ? first.dtype : DType::u8,
            first.channels == second.channels ? first.channels : 3};
}

Reader expand_palette(const Reader& indices,
                      const std::vector<std::array<std::uint8_t, 4>>& palette) {
    const bool opaque = std::all_of(palette.begin(), palette.end(),
                                    [](const auto& colour) { return colour[3] == UINT8_MAX; });
    return map_pixels(indices.as(DType::u16), {DType::u8, opaque ? 3U : 4U},
                      [palette](const HostView& from, const MutableHostView& to) {
                          constexpr std::array<std::uint8_t, 4> none{};
                          std::uint8_t* pixel = to.values<std::uint8_t>().data();
                          for (const std::size_t index : from.values<std::uint16_t>()) {
                              const auto& colour = index < palette.size() ? palette[index] : none;
                              pixel = std::copy_n(colour.begin(), to.extent(1), pixel);
                          }
                      });
}

Reader in_format(const Reader& picture, PixelFormat format, const PixelMeaning& meaning) {
    if (pixel_format_of(picture) == format) {
        return picture;
    }
    const bool cut = picture.dtype() == DType::u16 && format.dtype == DType::u8;
    require(cut || picture.dtype() == format.dtype, "a picture of ", picture.dtype(),
            " has no form in ", format.dtype);
    const auto convert = cut                          ? convert_pixels<std::uint16_t, std::uint8_t>
                         : format.dtype == DType::u8  ? convert_pixels<std::uint8_t, std::uint8_t>
                         : format.dtype == DType::u16 ? convert_pixels<std::uint16_t, std::uint16_t>
                                                      : convert_pixels<float, float>;
    return map_pixels(picture, format, [=](const HostView& from, const MutableHostView& to) {
        convert(from, to, meaning);
    });
}

Reader with_white_at(const Reader& picture, std::size_t white) {
    const auto stretch = picture.dtype() == DType::u8 ? stretch_samples<std::uint8_t>
                                                      : stretch_samples<std::uint16_t>;
    return map_pixels(
        picture, pixel_format_of(picture),
        [=](const HostView& from, const MutableHostView& to) { stretch(from, to, white); });
}

} // namespace powertrain::io
