#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <numeric>

#include "reference/sinogram.hpp"
#include "reference/sinogram_rows.hpp"
#include "support/parallel.hpp"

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

/// Half the gap between each angle's neighbours, in radians, with wedges as one median gap.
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
    Row gaps(count);
    for (std::size_t place = 0; place < count; ++place) {
        gaps[place] = folded[order[(place + 1) % count]] - folded[order[place]] +
                      (place + 1 < count ? 0 : geometry.period);
    }
    Row distinct = gaps;
    std::erase_if(distinct, [&](double gap) {
        return gap * 20 * static_cast<double>(count) < geometry.period;
    });
    std::sort(distinct.begin(), distinct.end());
    const double median = (distinct[distinct.size() / 2] + distinct[(distinct.size() - 1) / 2]) / 2;
    std::replace_if(
        gaps.begin(), gaps.end(), [&](double gap) { return gap > 5 && gap > 4 * median; }, median);
    const double scale =
        geometry.period / std::accumulate(gaps.begin(), gaps.end(), 0.0) * pi / 360;
    Row weights(count);
    for (std::size_t place = 0; place < count; ++place) {
        weights[order[place]] += gaps[place] * scale;
        weights[order[(place + 1) % count]] += gaps[place] * scale;
    }
    return weights;
}

/// In cycles per sample.
double signed_frequency(int k, int length) {
    return (2 * k < length ? k : k - length) / static_cast<double>(length);
}

/// A line in the middle of `length` samples, which repeat its ends.
template <class Line> Spectrum edge_padded(const Line& line, int length) {
    const int count = static_cast<int>(line.size());
    Spectrum signal(length);
    for (int n = 0; n < length; ++n) {
        signal[n] = line[std::clamp(n - (length - count) / 2, 0, count - 1)];
    }
    return signal;
}

/// The `count` samples in the middle of the signal that has this spectrum.
Spectrum middle_of_inverse(Spectrum spectrum, const Spectrum& roots, int count) {
    const int length = static_cast<int>(spectrum.size());
    std::reverse(spectrum.begin() + 1, spectrum.end());
    const Spectrum signal = dft(spectrum, roots);
    Spectrum middle(count);
    for (int x = 0; x < count; ++x) {
        middle[x] = signal[(length - count) / 2 + x] / static_cast<double>(length);
    }
    return middle;
}

int power_of_two_from(int least) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
}

class RampFilter {
public:
    RampFilter(int columns, sino::Filter filter)
        : length(power_of_two_from(2 * columns)), roots(dft_roots(length)), response_(length) {
        for (int n = -length / 2; n < length / 2; ++n) {
            response_[(n + length) % length] =
                n == 0 ? 0.25 : (n % 2 != 0 ? -1 / (pi * n * pi * n) : 0);
        }
        response_ = dft(response_, roots);
        for (int k = 1; k < length; ++k) {
            const double f = signed_frequency(k, length);
            response_[k] *= filter == sino::Filter::shepp_logan ? std::sin(pi * f) / (pi * f) : 1;
            response_[k] *= filter == sino::Filter::hann ? (1 + std::cos(2 * pi * f)) / 2 : 1;
        }
    }

    [[nodiscard]] Spectrum spectrum_of(const Row& row) const {
        Spectrum spectrum = dft(edge_padded(row, length), roots);
        for (int k = 0; k < length; ++k) {
            spectrum[k] *= response_[k];
        }
        return spectrum;
    }

    int length;
    Spectrum roots;

private:
    Spectrum response_;
};

Row real_parts(const Spectrum& numbers) {
    Row parts;
    for (const std::complex<double>& number : numbers) {
        parts.push_back(number.real());
    }
    return parts;
}

} // namespace

HostArray sino_filter(const HostView& stack, sino::Filter filter) {
    const int columns = extent_of(stack, 0);
    const RampFilter ramp(columns, filter);
    return from_rows(stack.shape(), [&](std::size_t row) {
        return real_parts(
            middle_of_inverse(ramp.spectrum_of(row_of(stack, row)), ramp.roots, columns));
    });
}

std::vector<double> sino_fourier(const HostView& stack, const SliceGeometry& geometry,
                                 sino::Filter filter, std::span<const std::size_t> pixels) {
    const RampFilter ramp(extent_of(stack, 0), filter);
    const int margin = (ramp.length - extent_of(stack, 0)) / 2;
    const double middle = static_cast<double>(geometry.size - 1) / 2;
    const Row weights = angle_weights(geometry);
    std::vector<Row> terms(geometry.angles.size());
    parallel_for(terms.size(), [&](std::size_t angle) {
        Spectrum spectrum = ramp.spectrum_of(row_of(stack, angle));
        spectrum.resize(ramp.length / 2);
        // Each negative frequency adds the conjugate of the positive one.
        for (int k = 1; k < ramp.length / 2; ++k) {
            spectrum[k] *= 2 * std::pow(std::sin(pi * k / ramp.length) / (pi * k / ramp.length), 2);
        }
        const double radians = geometry.angles[angle] * pi / 180;
        for (const std::size_t pixel : pixels) {
            const std::size_t y = pixel / geometry.size;
            const double position =
                margin + geometry.axis +
                (static_cast<double>(pixel % geometry.size) - middle) * std::cos(radians) -
                (static_cast<double>(y) - middle) * std::sin(radians);
            const std::complex<double> turn = std::polar(1.0, 2 * pi * position / ramp.length);
            std::complex<double> sum;
            for (auto term = spectrum.rbegin(); term != spectrum.rend(); ++term) {
                sum = sum * turn + *term;
            }
            terms[angle].push_back(weights[angle] * sum.real() / ramp.length);
        }
    });
    Row sums(pixels.size());
    for (const Row& term : terms) {
        std::transform(sums.begin(), sums.end(), term.begin(), sums.begin(), std::plus());
    }
    return sums;
}

HostArray sino_paganin(const HostView& frames, double length) {
    const int rows = extent_of(frames, 1);
    const int columns = extent_of(frames, 0);
    const int reach = static_cast<int>(std::ceil(10 * length)) + 8;
    const int across = power_of_two_from(columns + 2 * reach);
    const int down = power_of_two_from(rows + 2 * reach);
    const Spectrum roots = dft_roots(std::max(across, down));
    HostArray out(DType::f32, frames.shape());
    for (std::size_t frame = 0; frame < frames.extent(0); ++frame) {
        std::vector<Spectrum> spectra(rows);
        parallel_for(rows, [&](std::size_t y) {
            spectra[y] = dft(edge_padded(row_of(frames.select(0, frame), y), across), roots);
        });
        parallel_for(across, [&](std::size_t x) {
            Spectrum column;
            for (const Spectrum& spectrum : spectra) {
                column.push_back(spectrum[x]);
            }
            column = dft(edge_padded(column, down), roots);
            for (int k = 0; k < down; ++k) {
                const double f = std::hypot(signed_frequency(static_cast<int>(x), across),
                                            signed_frequency(k, down));
                column[k] /= 1 + std::pow(2 * pi * length * f, 2);
            }
            column = middle_of_inverse(column, roots, rows);
            for (int y = 0; y < rows; ++y) {
                spectra[y][x] = column[y];
            }
        });
        parallel_for(rows, [&](std::size_t y) {
            const Row values = real_parts(middle_of_inverse(spectra[y], roots, columns));
            std::copy(values.begin(), values.end(),
                      out.select(0, frame).select(0, y).values<float>().begin());
        });
    }
    return out;
}

HostArray sino_unsharp(const HostView& frames, const sino::UnsharpOptions& options) {
    const int rows = extent_of(frames, 1);
    const int columns = extent_of(frames, 0);
    const int radius = static_cast<int>(std::ceil(4 * options.sigma));
    return from_rows(frames.shape(), [&](std::size_t row) {
        const auto pixels = frames.select(0, row / rows).values<float>();
        const int y = static_cast<int>(row % rows);
        Row values = row_of(frames, row);
        for (int x = 0; x < columns; ++x) {
            double sum = 0;
            double total = 0;
            for (int j = -radius; j <= radius; ++j) {
                for (int i = -radius; i <= radius; ++i) {
                    const double weight =
                        std::exp(-(i * i + j * j) / (2 * std::pow(options.sigma, 2)));
                    sum +=
                        weight *
                        pixels[mirror_index(y + j, rows) * columns + mirror_index(x + i, columns)];
                    total += weight;
                }
            }
            values[x] += options.amount * (values[x] - sum / total);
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
