#include <array>
#include <cmath>
#include <numeric>

#include "reference/sinogram.hpp"
#include "reference/sinogram_rows.hpp"

namespace powertrain::reference {
namespace {

using namespace sino_rows;

// Both take an axis on the right.
Row stitch_like_nabu(const Row& own, const Row& opposite, double margin) {
    const int columns = static_cast<int>(own.size());
    const int radius = (2 * columns - static_cast<int>(2 * margin)) / 2;
    const int overlap = columns - radius;
    const auto reflect = [&](int x) {
        x %= 2 * columns - 2;
        return x < columns ? x : 2 * columns - 2 - x;
    };
    Row out(2 * radius);
    for (int x = 0; x < 2 * radius; ++x) {
        const int mirror = 2 * radius - 1 - x;
        if (x < std::min(radius, radius - overlap)) {
            out[x] = own[reflect(x)];
        } else if (x >= columns) {
            out[x] = opposite[reflect(mirror)];
        } else {
            const double share = (x - (radius - overlap)) / (2.0 * overlap - 1);
            out[x] = (1 - share) * own[x] + share * opposite[mirror];
        }
    }
    return out;
}

Row stitch_exactly(const Row& own, const Row& opposite, double axis, double margin) {
    Row out(static_cast<std::size_t>(2 * axis) + 1);
    for (std::size_t x = 0; x < out.size(); ++x) {
        const double past = static_cast<double>(x) - axis;
        const double share = past == 0 ? 0.5 : std::clamp(0.5 + past / (2 * margin), 0.0, 1.0);
        out[x] = (share < 1 ? (1 - share) * own[x] : 0) +
                 (share > 0 ? share * interpolate(opposite, axis - past) : 0);
    }
    return out;
}

} // namespace

HostArray sino_stitch(const HostView& stack, double axis, sino::Stitch mode) {
    const std::size_t angles = stack.extent(1);
    const std::size_t half = (angles + 1) / 2;
    const double last = extent_of(stack, 0) - 1;
    const bool left = axis < last / 2;
    const auto stitched_row = [&](std::size_t row) {
        const auto input_row = [&](std::size_t angle) {
            Row values = row_of(stack, row / half * angles + angle % angles);
            return left ? Row(values.rbegin(), values.rend()) : values;
        };
        const std::size_t k = row % half;
        Row opposite = input_row(k + half);
        const Row earlier = input_row(k + half - 1);
        for (std::size_t x = 0; x < opposite.size() && angles % 2 == 1; ++x) {
            opposite[x] = mode == sino::Stitch::exact ? (opposite[x] + earlier[x]) / 2
                                                      : (k + half < angles ? opposite[x] : 0);
        }
        const double margin = left ? axis : last - axis;
        Row out = mode == sino::Stitch::nabu
                      ? stitch_like_nabu(input_row(k), opposite, margin)
                      : stitch_exactly(input_row(k), opposite, left ? last - axis : axis, margin);
        return left ? Row(out.rbegin(), out.rend()) : out;
    };
    return from_rows({stack.extent(0), half, stitched_row(0).size()}, stitched_row);
}

HostArray sino_weight(const HostView& stack, double axis, sino::Fade fade) {
    const int last = extent_of(stack, 0) - 1;
    const bool left = axis < last / 2.0;
    const double margin = left ? axis : last - axis;
    const int overlap = static_cast<int>(2 * margin);
    return from_rows(stack.shape(), [&](std::size_t row) {
        Row values = row_of(stack, row);
        for (int x = 0; x <= last; ++x) {
            const double from_edge = left ? x : last - x;
            if (fade == sino::Fade::smooth) {
                values[x] *=
                    std::pow(std::sin(pi / 2 * std::min(1.0, from_edge / (2 * margin))), 2);
            } else if (from_edge < overlap) {
                values[x] *= overlap == 1 ? 0 : from_edge / (overlap - 1);
            }
        }
        return values;
    });
}

HostArray sino_chebyshev(const HostView& stack) {
    const int columns = extent_of(stack, 0);
    const auto shapes_at = [&](int x) {
        const double u = (2.0 * x + 1 - columns) / columns;
        return std::array{1.0, u, 3 * u * u - 1};
    };
    return from_rows(stack.shape(), [&](std::size_t row) {
        Row values = row_of(stack, row);
        std::array<double, 3> products{};
        std::array<double, 3> norms{};
        for (int x = 0; x < columns; ++x) {
            for (std::size_t i = 0; i < 3; ++i) {
                products[i] += values[x] * shapes_at(x)[i];
                norms[i] += shapes_at(x)[i] * shapes_at(x)[i];
            }
        }
        for (int x = 0; x < columns; ++x) {
            for (std::size_t i = 0; i < 3; ++i) {
                values[x] -= shapes_at(x)[i] * (products[i] / norms[i]);
            }
        }
        return values;
    });
}

HostArray sino_combine(const HostView& stack, const HostView& array, sino::Normalization kind) {
    const std::size_t rows = array.size() / stack.extent(stack.rank() - 1);
    return from_rows(stack.shape(), [&](std::size_t row) {
        Row values = row_of(stack, row);
        const Row operands = row_of(array, row % rows);
        for (std::size_t x = 0; x < values.size(); ++x) {
            values[x] = kind == sino::Normalization::division ? values[x] / operands[x]
                                                              : values[x] - operands[x];
        }
        return values;
    });
}

HostArray sino_correct(const HostView& radios, const HostView& flats, const HostView& darks) {
    const std::size_t pixels = radios.extent(1) * radios.extent(2);
    const auto mean_of = [&](const HostView& frames) {
        const HostArray values = HostArray::copy_of(frames, DType::f64);
        Row mean(pixels);
        for (std::size_t index = 0; index < values.size(); ++index) {
            mean[index % pixels] +=
                values.values<double>()[index] / static_cast<double>(frames.extent(0));
        }
        return mean;
    };
    const Row flat = mean_of(flats);
    const Row dark = mean_of(darks);
    HostArray out = HostArray::copy_of(radios, DType::f32);
    std::size_t pixel = 0;
    for (float& value : out.values<float>()) {
        const double transmission =
            (value - dark[pixel]) / std::max(flat[pixel] - dark[pixel], 1e-6);
        value = static_cast<float>(-std::log(std::max(transmission, 1e-6)));
        pixel = (pixel + 1) % pixels;
    }
    return out;
}

} // namespace powertrain::reference
