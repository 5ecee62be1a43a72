#include "reference/masked_raster.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/compare.hpp"

namespace powertrain::reference {
namespace {

struct Tap {
    double x;
    double y;
    double weight;
};

/// An image with what lies around it.
class Ground {
public:
    Ground(const MaskedPicture& image, std::optional<double> nodata, double fill)
        : image_(image), samples_(HostArray::copy_of(image.pixels, DType::f64)), nodata_(nodata),
          fill_(fill) {}

    [[nodiscard]] double at(const Tap& tap, std::size_t channel) const {
        return has(tap) ? samples_.values<double>()[index(tap) * samples_.extent(2) + channel]
                        : fill_;
    }

    [[nodiscard]] bool is_present(const Tap& tap) const {
        const bool masked = image_.mask.size() > 0;
        return has(tap) ? !masked || image_.mask.values<std::uint8_t>()[index(tap)] != 0
                        : !masked && !nodata_;
    }

    [[nodiscard]] bool is_missing(const Tap& tap, std::size_t channel) const {
        return std::isnan(at(tap, channel)) ||
               (channel != image_.alpha && at(tap, channel) == nodata_);
    }

    [[nodiscard]] double combine(const std::vector<Tap>& taps, std::size_t channel, double hidden,
                                 Reduction reduction) const {
        std::vector<std::pair<double, double>> votes;
        bool seen = false;
        for (const Tap& tap : taps) {
            const double opacity =
                image_.alpha && channel != image_.alpha ? at(tap, *image_.alpha) : 1;
            const bool counts = tap.weight * opacity > 0 && is_present(tap);
            seen |= counts;
            if (counts && !is_missing(tap, channel)) {
                votes.emplace_back(at(tap, channel), tap.weight * opacity);
            }
        }
        if (votes.empty()) {
            return seen ? nodata_.value_or(NAN) : hidden;
        }
        double sum = 0;
        double total = 0;
        double mode = 0;
        double most = 0;
        for (const auto& [value, weight] : votes) {
            sum += value * weight;
            total += weight;
            double backing = 0;
            for (const auto& [other, other_weight] : votes) {
                backing += other == value ? other_weight : 0;
            }
            mode = backing > most ? value : mode;
            most = std::max(most, backing);
        }
        return reduction == Reduction::mode ? mode : sum / total;
    }

    /// `make(x, y, channel, valid)` gives a sample, and sets whether its pixel is valid.
    template <class Make> [[nodiscard]] MaskedPicture generate(Size size, const Make& make) const {
        const std::size_t channels = samples_.extent(2);
        const HostArray pixels(DType::f64, {size.height, size.width, channels});
        const HostArray mask(DType::u8, {size.height, size.width});
        for (std::size_t sample = 0; sample < pixels.size(); ++sample) {
            const std::size_t pixel = sample / channels;
            const std::size_t row = pixel / size.width;
            bool valid = false;
            pixels.values<double>()[sample] =
                make(static_cast<double>(pixel % size.width), static_cast<double>(row),
                     sample % channels, valid);
            mask.values<std::uint8_t>()[pixel] = valid ? UINT8_MAX : 0;
        }
        return {pixels, image_.mask.size() > 0 ? mask : HostArray(), image_.alpha};
    }

private:
    [[nodiscard]] bool has(const Tap& tap) const {
        return tap.x >= 0 && tap.y >= 0 && tap.x < static_cast<double>(samples_.extent(1)) &&
               tap.y < static_cast<double>(samples_.extent(0));
    }

    [[nodiscard]] std::size_t index(const Tap& tap) const {
        return static_cast<std::size_t>(tap.y) * samples_.extent(1) +
               static_cast<std::size_t>(tap.x);
    }

    const MaskedPicture& image_;
    HostArray samples_;
    std::optional<double> nodata_;
    double fill_;
};

/// How much of pixel `from`, of `count`, result `to`, of `results`, covers; a whole number.
double covered(double from, std::size_t count, double to, std::size_t results) {
    const auto n = static_cast<double>(count);
    const auto m = static_cast<double>(results);
    return std::max(0.0, std::min((to + 1) * n, (from + 1) * m) - std::max(to * n, from * m));
}

} // namespace

MaskedPicture overview(const MaskedPicture& image, Size size, const DownsampleOptions& options) {
    const Ground ground(image, options.nodata, 0);
    return ground.generate(size, [&](double x, double y, std::size_t channel, bool& valid) {
        std::vector<Tap> taps;
        for (const double row : {2 * y - 1, 2 * y, 2 * y + 1, 2 * y + 2}) {
            for (const double column : {2 * x - 1, 2 * x, 2 * x + 1, 2 * x + 2}) {
                taps.push_back({column, row,
                                covered(column, image.pixels.extent(1), x, size.width) *
                                    covered(row, image.pixels.extent(0), y, size.height)});
                valid |= taps.back().weight > 0 && ground.is_present(taps.back());
            }
        }
        return ground.combine(taps, channel,
                              channel == image.alpha ? 0 : options.nodata.value_or(0),
                              options.reduction);
    });
}

MaskedPicture masked_transform(const MaskedPicture& image, const TransformOptions& options) {
    const double fill = options.fill.value_or(options.nodata.value_or(0));
    const Ground ground(image, options.nodata, fill);
    const TransformPlacement placement =
        transform_placement({image.pixels.extent(1), image.pixels.extent(0)}, options);
    return ground.generate(placement.canvas, [&](double x, double y, std::size_t channel,
                                                 bool& valid) {
        x -= placement.translate[0];
        y -= placement.translate[1];
        const double u = std::cos(options.angle) * x + std::sin(options.angle) * y;
        const double v = -std::sin(options.angle) * x + std::cos(options.angle) * y;
        const Tap nearest{std::floor(u + 0.5), std::floor(v + 0.5), 1};
        valid = ground.is_present(nearest);
        if (!valid || ground.is_missing(nearest, channel)) {
            return valid ? ground.at(nearest, channel) : fill;
        }
        std::vector<Tap> taps;
        for (const double row : {std::floor(v), std::floor(v) + 1}) {
            for (const double column : {std::floor(u), std::floor(u) + 1}) {
                taps.push_back({column, row, (1 - std::abs(u - column)) * (1 - std::abs(v - row))});
            }
        }
        return ground.combine(taps, channel, fill, Reduction::mean);
    });
}

void require_blended(const MaskedPicture& got, const MaskedPicture& want, double spread) {
    const double rounding = is_floating(got.pixels.dtype()) ? 0 : 0.5;
    require_match("the pixels", HostArray::copy_of(got.pixels, DType::f64), want.pixels,
                  {.absolute = rounding + 1e-5 * spread});
    if (want.mask.size() > 0) {
        require_match("the mask", got.mask, want.mask);
    }
}

} // namespace powertrain::reference
