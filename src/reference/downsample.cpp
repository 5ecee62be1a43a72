#include "reference/downsample.hpp"

#include <algorithm>
#include <numeric>

#include "reference/raster_image.hpp"

namespace powertrain::reference {
namespace {

template <class T> T reduce_block(std::span<const T> valid, const DownsampleOptions& options) {
    if (valid.empty()) {
        return static_cast<T>(options.nodata.value_or(0));
    }
    if (options.reduction == Reduction::mode) {
        const auto votes = [&](T sample) {
            return std::max<std::ptrdiff_t>(std::count(valid.begin(), valid.end(), sample), 1);
        };
        return *std::max_element(valid.begin(), valid.end(),
                                 [&](T first, T second) { return votes(first) < votes(second); });
    }
    double mean =
        std::accumulate(valid.begin(), valid.end(), 0.0) / static_cast<double>(valid.size());
    if constexpr (std::is_integral_v<T>) {
        mean = std::floor(options.rounding == MeanRounding::nearest ? mean + 0.5 : mean);
    }
    return off_nodata(static_cast<T>(mean), options.nodata);
}

} // namespace

HostArray downsample(const HostView& image, const DownsampleOptions& options) {
    HostArray out(image.dtype(), downsample_shape(image.shape()));
    visit_sample_type(image.dtype(), [&]<class T>(T) {
        const RasterImage<const T> source(image);
        generate(RasterImage<T>(out), [&](auto item, auto out_y, auto out_x, auto channel) {
            std::array<T, 4> valid{};
            std::size_t count = 0;
            for (auto y = 2 * out_y; y < std::min(2 * out_y + 2, source.shape[1]); ++y) {
                for (auto x = 2 * out_x; x < std::min(2 * out_x + 2, source.shape[2]); ++x) {
                    if (const T sample = source(item, y, x, channel);
                        !is_nodata(sample, options.nodata)) {
                        valid[count++] = sample;
                    }
                }
            }
            return reduce_block<T>({valid.data(), count}, options);
        });
    });
    return out;
}

} // namespace powertrain::reference
