#include "sinogram/gridding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "runtime/tuning.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/fft.hpp"
#include "sinogram/filter.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// The window's width in cells, and the least ratio of the grid's side to the slice's. Together
/// they keep aliases to 4e-4 of the signal.
constexpr int window_taps = 5;
constexpr double oversampling = 1.5;

/// The window is t times this polynomial in t = 1 - (2 offset / taps)², lowest power first.
using WindowTerms = std::array<float, 8>;

/// Interpolates I0(beta sqrt t) - 1, which unlike I0 has no step at its edge, at Chebyshev's nodes.
WindowTerms window_terms() {
    const double beta = 0.97 * std::numbers::pi * window_taps * (1 - 0.5 / oversampling);
    const auto over_t = [&](double t) {
        double term = beta * beta / 4;
        double sum = 0;
        for (int power = 2; power < 40; ++power) {
            sum += term;
            term *= beta * beta / 4 * t / (power * power);
        }
        return sum;
    };
    constexpr std::size_t count = std::tuple_size_v<WindowTerms>;
    std::array<double, count> nodes{};
    std::array<double, count> terms{};
    for (std::size_t i = 0; i < count; ++i) {
        nodes[i] = (1 + std::cos(std::numbers::pi * (static_cast<double>(i) + 0.5) / count)) / 2;
        terms[i] = over_t(nodes[i]) / over_t(1);
    }
    // Newton's divided differences, which are then multiplied out.
    for (std::size_t order = 1; order < count; ++order) {
        for (std::size_t i = count - 1; i >= order; --i) {
            terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
        }
    }
    for (std::size_t order = count - 1; order-- > 0;) {
        for (std::size_t i = order; i + 1 < count; ++i) {
            terms[i] -= nodes[order] * terms[i + 1];
        }
    }
    WindowTerms rounded{};
    std::transform(terms.begin(), terms.end(), rounded.begin(),
                   [](double term) { return static_cast<float>(term); });
    return rounded;
}

/// The window's Fourier transform at so many cycles for each cell.
double window_response(const WindowTerms& terms, double frequency) {
    constexpr int steps = 64;
    double sum = 0;
    for (int step = 0; step < steps; ++step) {
        const double place = (step + 0.5) / steps;
        const double t = 1 - place * place;
        double value = 0;
        for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
            value = (value + *term) * t;
        }
        sum += value * std::cos(std::numbers::pi * window_taps * place * frequency);
    }
    return sum * window_taps / steps;
}

/// Matches Ray in gridding.cl.
struct alignas(32) GridRay {
    std::array<float, 2> step;
    std::array<float, 2> per_step;
    std::int32_t angle;
    float side;

    /// As in rays_near.
    [[nodiscard]] double bearing() const {
        const double slope = step[1] / (std::abs(double{step[0]}) + std::abs(double{step[1]}));
        return step[0] < 0 ? std::copysign(2.0, step[1]) - slope : slope;
    }
};

std::vector<GridRay> rays_by_bearing(const Projection& projection, double cells_per_sample) {
    std::vector<GridRay> rays;
    const std::vector<double> angles = projection.listed();
    for (std::size_t angle = 0; angle < angles.size(); ++angle) {
        const Direction direction = direction_of(angles[angle]);
        for (const float side : {1.0F, -1.0F}) {
            const auto step_for = [&](double share) {
                return side * static_cast<float>(share == 0 ? 1e-12 : share * cells_per_sample);
            };
            const std::array step{step_for(direction.cosine), step_for(-direction.sine)};
            rays.push_back({step, {1 / step[0], 1 / step[1]}, as_int(angle), side});
        }
    }
    std::stable_sort(rays.begin(), rays.end(),
                     [](const GridRay& a, const GridRay& b) { return a.bearing() < b.bearing(); });
    return rays;
}

HostArray first_rays_of_bins(const std::vector<GridRay>& rays, std::size_t bins) {
    HostArray table(DType::i32, {bins + 1});
    std::size_t before = 0;
    for (std::size_t bin = 0; bin <= bins; ++bin) {
        const double edge = 4 * static_cast<double>(bin) / static_cast<double>(bins) - 2;
        while (before < rays.size() && (bin == bins || rays[before].bearing() < edge)) {
            ++before;
        }
        table.values<std::int32_t>()[bin] = as_int(before);
    }
    return table;
}

} // namespace

FrequencyGrid::FrequencyGrid(const Projection& projection, std::size_t size)
    : projection_(projection), size_(size),
      // A grid for a smaller slice would fold the sample around it back in.
      length_(fft_length(static_cast<std::size_t>(
          std::ceil(oversampling * static_cast<double>(std::max(size, projection.columns)))))) {}

Array FrequencyGrid::gains(const Context& context) const {
    const runtime::TableKey key("sino.fourier.gains", size_, length_);
    return runtime::cached_array(context, key, [&] {
        const WindowTerms terms = window_terms();
        const std::size_t centre = size_ / 2;
        HostArray table(DType::f32, {size_});
        for (std::size_t pixel = 0; pixel < size_; ++pixel) {
            const double offset = static_cast<double>(pixel) - static_cast<double>(centre);
            table.values<float>()[pixel] = static_cast<float>(
                1 / window_response(terms, offset / static_cast<double>(length_)));
        }
        return table;
    });
}

void FrequencyGrid::fill_band(const Context& context, const Array& spectra,
                              std::size_t first_column, const Array& band) const {
    const double cells_per_sample =
        static_cast<double>(length_) / static_cast<double>(padded_length(projection_.columns));
    const std::size_t bins = 16 * projection_.count;
    const Array rays =
        runtime::cached_array(context, projection_.key("sino.fourier.rays", cells_per_sample), [&] {
            const std::vector<GridRay> all = rays_by_bearing(projection_, cells_per_sample);
            return HostArray::copy_of({all.data(), {DType::u8, {all.size(), sizeof(GridRay)}}});
        });
    const Array first_rays =
        runtime::cached_array(context, projection_.key("sino.fourier.bins", cells_per_sample), [&] {
            return first_rays_of_bins(rays_by_bearing(projection_, cells_per_sample), bins);
        });
    const std::size_t tile = runtime::tuned(context, "sino.fourier.tile");
    const auto kernel_named = [&](std::string_view name) {
        const Range group = tile > 0 ? Range{1}
                                     : Range{runtime::tuned(context, "sino.fourier.group_x"),
                                             runtime::tuned(context, "sino.fourier.group_y")};
        return runtime::builtin_kernel(context, "sinogram/gridding.cl", name,
                                       {{"LANES", spectra.extent(4)},
                                        {"PLANES", spectra.extent(0)},
                                        {"TAPS", window_taps},
                                        {"TILE", tile}},
                                       group);
    };
    const auto launch = [&](const Kernel& kernel, const Range& items, const auto&... more) {
        kernel(items, spectra, band, rays, first_rays, as_int(bins), window_terms(),
               as_int(projection_.count), as_int(spectra.extent(2)), as_int(first_column),
               as_int(band.extent(1)), as_int(length_), more...);
    };
    if (tile > 0) {
        launch(kernel_named("grid_tiles"),
               {ceil_div(length_, tile), ceil_div(band.extent(1), tile), spectra.extent(0)});
        return;
    }
    const std::size_t centre =
        std::min(runtime::tuned(context, "sino.fourier.centre"), length_ / 4);
    launch(kernel_named("grid_quads"), {length_ / 2, ceil_div(band.extent(1), 2)}, as_int(centre));
    if (first_column < centre) {
        const Kernel teams = kernel_named("grid_centre");
        const std::size_t columns = std::min(centre - first_column, band.extent(1));
        launch(teams, runtime::whole_groups(teams, {centre, columns / 2}), as_int(centre));
    }
}

} // namespace powertrain::sino
