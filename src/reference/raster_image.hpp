#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include <powertrain/host_array.hpp>

// What the references of downsample and transform share.
namespace powertrain::reference {

/// (N, H, W, C), whichever axes the image has.
inline Shape as_batch_shape(const Shape& image) {
    return image.rank() == 4 ? image
                             : Shape{1, image[0], image[1], image.rank() == 3 ? image[2] : 1};
}

/// Calls `function(T{})` with the C++ type of one of the four sample types.
template <class Function> void visit_sample_type(DType dtype, const Function& function) {
    switch (dtype) {
    case DType::u8: return function(std::uint8_t{});
    case DType::u16: return function(std::uint16_t{});
    case DType::i16: return function(std::int16_t{});
    default: return function(float{});
    }
}

template <class T> struct RasterImage {
    template <class View>
    explicit RasterImage(const View& view)
        : data(view.template values<std::remove_const_t<T>>().data()),
          shape(as_batch_shape(view.shape())) {}

    T& operator()(std::size_t image, std::size_t y, std::size_t x, std::size_t channel) const {
        return data[((image * shape[1] + y) * shape[2] + x) * shape[3] + channel];
    }

    T* data;
    /// (N, H, W, C)
    Shape shape;
};

/// Sets every sample to `function(image, y, x, channel)`.
template <class T, class Function> void generate(const RasterImage<T>& out, Function function) {
    for (std::size_t image = 0; image < out.shape[0]; ++image) {
        for (std::size_t y = 0; y < out.shape[1]; ++y) {
            for (std::size_t x = 0; x < out.shape[2]; ++x) {
                for (std::size_t channel = 0; channel < out.shape[3]; ++channel) {
                    out(image, y, x, channel) = function(image, y, x, channel);
                }
            }
        }
    }
}

template <class T> bool is_nodata(T sample, std::optional<double> nodata) {
    return nodata &&
           (sample == static_cast<T>(*nodata) || (std::isnan(sample) && std::isnan(*nodata)));
}

template <class T> T off_nodata(T result, std::optional<double> nodata) {
    if (!nodata || result != static_cast<T>(*nodata)) {
        return result;
    }
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(result + 1);
    } else {
        return result == 0 ? std::numeric_limits<T>::min()
                           : std::nextafter(result, result * std::numeric_limits<T>::infinity());
    }
}

} // namespace powertrain::reference
