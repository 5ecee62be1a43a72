#include <array>
#include <cmath>
#include <complex>
#include <numeric>

#include "reference/sinogram.hpp"
#include "reference/sinogram_rows.hpp"

namespace powertrain::reference {
namespace {

using namespace sino_rows;

using Spectrum = std::vector<std::complex<double>>;

/// By halves while the length is even, and by the definition after that.
Spectrum dft(const Spectrum& signal, const Spectrum& roots) {
    const std::size_t length = signal.size();
    const std::size_t stride = roots.size() / length;
    Spectrum out(length);
    if (length % 2 == 1 || length <= 8) {
        for (std::size_t k = 0; k < length; ++k) {
            for (std::size_t n = 0, phase = 0; n < length; ++n) {
                out[k] += signal[n] * roots[phase * stride];
                phase += phase + k < length ? k : k - length;
            }
        }
        return out;
    }
    std::array halves{Spectrum(length / 2), Spectrum(length / 2)};
    for (std::size_t n = 0; n < length; ++n) {
        halves[n % 2][n / 2] = signal[n];
    }
    const Spectrum even = dft(halves[0], roots);
    const Spectrum odd = dft(halves[1], roots);
    for (std::size_t k = 0; k < length / 2; ++k) {
        out[k] = even[k] + odd[k] * roots[k * stride];
        out[k + length / 2] = even[k] - odd[k] * roots[k * stride];
    }
    return out;
}

Spectrum dft_roots(int length) {
    Spectrum roots(length);
    for (int k = 0; k < length; ++k) {
        roots[k] = std::polar(1.0, -2 * pi * k / length);
    }
    return roots;
}

Row gaussian_blur(const Row& line, double sigma) {
    const int count = static_cast<int>(line.size());
    const int radius = static_cast<int>(4 * sigma);
    Row out(line.size());
    for (int x = 0; x < count; ++x) {
        double total = 0;
        for (int tap = -radius; tap <= radius; ++tap) {
            const double weight = tap == 0 ? 1 : std::exp(-tap * tap / (2 * sigma * sigma));
            out[x] += weight * line[mirror_index(x + tap, count)];
            total += weight;
        }
        out[x] /= total;
    }
    return out;
}

/// Half the gap between each angle's neighbours, in radians.
Row angle_weights(const SliceGeometry& geometry) {
    const std::size_t count = geometry.angles.size();
    Row folded = geometry.angles;
    for (double& angle : folded) {
        angle -= geometry.period * std::floor(angle / geometry.period);
    }
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return folded[a] < folded[b]; });
    Row weights(count);
    for (std::size_t place = 0; place < count; ++place) {
        const std::size_t next = order[(place + 1) % count];
        const double gap =
            folded[next] - folded[order[place]] + (place + 1 < count ? 0 : geometry.period);
        weights[order[place]] += gap * pi / 360;
        weights[next] += gap * pi / 360;
    }
    return weights;
}

} // namespace

HostArray sino_filter(const HostView& stack, sino::Filter filter) {
    const int columns = extent_of(stack, 0);
    int length = 1;
    while (length < 2 * columns) {
        length *= 2;
    }
    const Spectrum roots = dft_roots(length);
    Spectrum impulse(length);
    for (int n = -length / 2; n < length / 2; ++n) {
        impulse[(n + length) % length] = n == 0 ? 0.25 : (n % 2 != 0 ? -1 / (pi * n * pi * n) : 0);
    }
    Spectrum response = dft(impulse, roots);
    for (int k = 1; k < length; ++k) {
        const double f = std::min(k, length - k) / static_cast<double>(length);
        response[k] *= filter == sino::Filter::shepp_logan ? std::sin(pi * f) / (pi * f) : 1;
        response[k] *= filter == sino::Filter::hann ? (1 + std::cos(2 * pi * f)) / 2 : 1;
    }
    const int margin = (length - columns) / 2;
    return from_rows(stack.shape(), [&](std::size_t row) {
        Row values = row_of(stack, row);
        Spectrum signal(length);
        for (int n = 0; n < length; ++n) {
            signal[n] = values[std::clamp(n - margin, 0, columns - 1)];
        }
        signal = dft(signal, roots);
        for (int k = 0; k < length; ++k) {
            signal[k] = std::conj(signal[k] * response[k]);
        }
        signal = dft(signal, roots);
        for (int x = 0; x < columns; ++x) {
            values[x] = signal[margin + x].real() / length;
        }
        return values;
    });
}

HostArray sino_back_project(const HostView& stack, const SliceGeometry& geometry,
                            std::span<const std::size_t> rows) {
    const std::size_t count = rows.empty() ? geometry.size : rows.size();
    const std::size_t angles = geometry.angles.size();
    const double middle = static_cast<double>(geometry.size - 1) / 2;
    const double last = extent_of(stack, 0) - 1;
    const Row weights = angle_weights(geometry);
    return from_rows({stack.extent(0), count, geometry.size}, [&](std::size_t row) {
        const double y =
            static_cast<double>(rows.empty() ? row % count : rows[row % count]) - middle;
        Row sums(geometry.size);
        for (std::size_t angle = 0; angle < angles; ++angle) {
            const Row filtered = row_of(stack, row / count * angles + angle);
            const double cosine = std::cos(geometry.angles[angle] * pi / 180);
            const double start = geometry.axis - y * std::sin(geometry.angles[angle] * pi / 180);
            for (std::size_t x = 0; x < geometry.size; ++x) {
                const double position = start + (static_cast<double>(x) - middle) * cosine;
                if (position > -1e-9 && position < last + 1e-9) {
                    sums[x] += weights[angle] * interpolate(filtered, position);
                }
            }
        }
        return sums;
    });
}

HostArray sino_blur(const HostView& sinogram, double sigma_angles, double sigma_columns) {
    const auto blur_and_transpose = [](const HostView& picture, double sigma) {
        const HostArray blurred = from_rows(picture.shape(), [&](std::size_t row) {
            return gaussian_blur(row_of(picture, row), sigma);
        });
        return HostArray::copy_of(blurred.swap_axes(0, 1));
    };
    return blur_and_transpose(blur_and_transpose(sinogram, sigma_columns), sigma_angles);
}

double sino_seam_score(const HostView& sinogram, double axis) {
    const int angles = extent_of(sinogram, 1);
    const int columns = extent_of(sinogram, 0);
    std::vector<Spectrum> by_column(columns, Spectrum(2 * angles));
    for (int a = 0; a < 2 * angles; ++a) {
        const Row own = row_of(sinogram, a % angles);
        const Row reversed = row_of(sinogram, angles - 1 - a % angles);
        Spectrum row(own.begin(), own.end());
        for (int x = 0; x < columns && a >= angles; ++x) {
            const double mirror = 2 * axis - x;
            row[x] = mirror >= 0 && mirror <= columns - 1 ? interpolate(own, mirror) : reversed[x];
        }
        row = dft(row, dft_roots(columns));
        for (int x = 0; x < columns; ++x) {
            by_column[x][a] = row[x];
        }
    }
    double sum = 0;
    double cells = 0;
    for (int x = 0; x < columns; ++x) {
        const Spectrum spectrum = dft(by_column[x], dft_roots(2 * angles));
        for (int a = 0; a < 2 * angles; ++a) {
            const int i = std::min(a, 2 * angles - a);
            const int j = std::min(x, columns - x);
            if (i > std::min(20, (angles + 9) / 10) && j > 1 && j <= 2 * i / pi) {
                sum += std::abs(spectrum[a]);
                ++cells;
            }
        }
    }
    return sum / cells;
}

double sino_overlap_score(const HostView& first_half, const HostView& second_half, int twice_axis) {
    const int columns = extent_of(first_half, 0);
    std::array<Row, 2> sides;
    for (std::size_t row = 0; row < first_half.extent(0); ++row) {
        const Row own = row_of(first_half, row);
        const Row opposite = row_of(second_half, row);
        for (int x = std::max(0, twice_axis - columns + 1); x < columns && x <= twice_axis; ++x) {
            sides[0].push_back(own[x]);
            sides[1].push_back(opposite[twice_axis - x]);
        }
    }
    for (Row& side : sides) {
        const double mean =
            std::accumulate(side.begin(), side.end(), 0.0) / static_cast<double>(side.size());
        std::for_each(side.begin(), side.end(), [&](double& value) { value -= mean; });
    }
    const auto dot = [&](int a, int b) {
        return std::inner_product(sides[a].begin(), sides[a].end(), sides[b].begin(), 0.0);
    };
    return dot(0, 0) * dot(1, 1) == 0 ? 2 : 1 - dot(0, 1) / std::sqrt(dot(0, 0) * dot(1, 1));
}

std::vector<double> even_angles(std::size_t count, double arc) {
    Row angles(count);
    for (std::size_t k = 0; k < count; ++k) {
        angles[k] = arc * static_cast<double>(k) / static_cast<double>(count);
    }
    return angles;
}

std::vector<Disc> disc_phantom(double radius, double density) {
    std::vector<Disc> discs{{0.03, -0.02, 0.95, 1},   {-0.35, 0.3, 0.3, -0.6},
                            {0.45, -0.25, 0.22, 0.8}, {0.2, 0.55, 0.12, 1.2},
                            {-0.3, -0.5, 0.1, -1},    {0.02, 0.05, 0.05, 1},
                            {-0.75, -0.1, 0.06, 1.5}};
    for (Disc& disc : discs) {
        disc = {disc.x * radius, disc.y * radius, disc.radius * radius, disc.density * density};
    }
    return discs;
}

HostArray project_discs(std::span<const Disc> discs, std::span<const double> angles,
                        std::size_t columns, double axis) {
    return from_rows({angles.size(), columns}, [&](std::size_t row) {
        Row sums(columns);
        for (const Disc& disc : discs) {
            const double centre = axis + disc.x * std::cos(angles[row] * pi / 180) -
                                  disc.y * std::sin(angles[row] * pi / 180);
            for (std::size_t x = 0; x < columns; ++x) {
                const double off = static_cast<double>(x) - centre;
                sums[x] += 2 * disc.density *
                           std::sqrt(std::max(0.0, disc.radius * disc.radius - off * off));
            }
        }
        return sums;
    });
}

} // namespace powertrain::reference
