#include "sinogram/axis_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/tuning.hpp"
#include "sinogram/row_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

/// A multiple of every number of lanes, and of FREQUENCIES in axis.cl.
constexpr std::size_t row_padding = 16;
constexpr std::size_t frequencies_per_item = 4;

/// Launches a kernel of axis.cl with one lane for each of `points.x`.
template <class... Arguments>
void launch_axis_kernel(const Context& context, std::string_view name, const Range& points,
                        const Arguments&... arguments) {
    const std::size_t lanes = runtime::tuned(context, "sino.lanes");
    const Kernel kernel =
        runtime::builtin_kernel(context, "sinogram/axis.cl", name, {{"LANES", lanes}},
                                {runtime::tuned(context, "sino.line")});
    kernel({ceil_div(points.x, lanes), points.y}, arguments...);
}

/// Zeros, with padding on both sides of each row. An odd pitch spreads a column over the cache.
Array padded_stack(const Context& context, std::size_t outer, std::size_t rows,
                   std::size_t columns) {
    const std::size_t pitch = ((ceil_div(columns, row_padding) + 2) | 1U) * row_padding;
    return context.zeros(DType::f32, {outer, rows, pitch})
        .slice(2, row_padding, row_padding + columns);
}

Array blurred_along(const Context& context, const Array& in, double sigma,
                    std::array<std::int32_t, 2> direction) {
    const auto radius = static_cast<int>(std::lround(4 * sigma));
    std::vector<double> bell;
    for (int tap = -radius; tap <= radius; ++tap) {
        bell.push_back(std::exp(-0.5 * tap * tap / (sigma * sigma)));
    }
    const double total = std::accumulate(bell.begin(), bell.end(), 0.0);
    std::vector<float> taps(bell.size());
    std::transform(bell.begin(), bell.end(), taps.begin(),
                   [&](double height) { return static_cast<float>(height / total); });
    Array out = padded_stack(context, 1, in.extent(1), in.extent(2));
    launch_axis_kernel(context, "blur", {in.extent(2), in.extent(1)}, WithOffset{in}, steps_of(in),
                       WithOffset{out}, steps_of(out), context.upload(taps, {taps.size()}), radius,
                       direction, as_int(in.extent(1)), as_int(in.extent(2)));
    return out;
}

/// exp(2 pi i k / count) for each k.
Array unit_circle(const Context& context, std::size_t count) {
    std::vector<float> turns;
    for (std::size_t k = 0; k < count; ++k) {
        const double phase =
            2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(count);
        turns.push_back(static_cast<float>(std::cos(phase)));
        turns.push_back(static_cast<float>(std::sin(phase)));
    }
    return context.upload(turns, {count, 2});
}

/// The part of the spectrum that is scored, with the angular frequencies from `lowest` up. The
/// negative ones have the same moduli.
struct Wedge {
    std::size_t angles;
    std::size_t columns;
    std::size_t lowest = std::min<std::size_t>(20, ceil_div(angles, 10)) + 1;
    std::size_t count = angles + 1 - lowest;
    std::size_t padded = round_up(count, row_padding);

    /// The highest frequency along the columns that counts.
    [[nodiscard]] std::size_t reach(std::size_t index) const {
        const auto frequency = static_cast<double>(std::min(lowest + index, angles));
        return std::min(static_cast<std::size_t>(2 * frequency / std::numbers::pi), columns / 2);
    }

    /// The highest angular frequency is its own negative.
    [[nodiscard]] double copies(std::size_t index) const { return index + 1 < count ? 2 : 1; }

    [[nodiscard]] double cells() const {
        double total = 0;
        for (std::size_t index = 0; index < count; ++index) {
            const std::size_t one_side = std::max<std::size_t>(reach(index), 1) - 1;
            total += copies(index) *
                     static_cast<double>(2 * one_side - (2 * reach(index) == columns ? 1 : 0));
        }
        return total;
    }
};

Array wedge_facts(const Context& context, const Wedge& wedge) {
    std::vector<float> facts(4 * wedge.padded);
    for (std::size_t index = 0; index < wedge.padded; ++index) {
        const std::size_t frequency = wedge.lowest + index;
        const double phase =
            std::numbers::pi * static_cast<double>(frequency) / static_cast<double>(wedge.angles);
        facts[index] = static_cast<float>(std::cos(phase));
        facts[wedge.padded + index] = static_cast<float>(std::sin(phase));
        facts[2 * wedge.padded + index] = frequency % 2 == 0 ? 1.0F : -1.0F;
        facts[3 * wedge.padded + index] = static_cast<float>(wedge.reach(index));
    }
    return context.upload(facts, {1, 4, wedge.padded});
}

/// The mean of each column over the rows of a stack of one slice.
Array column_means(const Context& context, const Array& sinogram) {
    Array means = context.empty(DType::f32, {1, 1, sinogram.extent(2)});
    mean_rows(context, sinogram.swap_axes(0, 1), means);
    return means;
}

/// `second` is padded.
Array products_by_row(const Context& context, const Array& first, const Array& second) {
    Array by_row = padded_stack(context, 1, first.extent(1), 2 * first.extent(2) - 1);
    launch_axis_kernel(context, "mirror_products", {by_row.extent(2), by_row.extent(1)},
                       WithOffset{first}, steps_of(first), WithOffset{second}, steps_of(second),
                       WithOffset{by_row}, steps_of(by_row), as_int(first.extent(2)));
    return by_row;
}

struct ColumnMoments {
    HostArray means;
    HostArray variances;
};

/// Takes each column's mean out of it, so that f32 sums of products lose nothing to cancellation.
ColumnMoments centre_columns(const Context& context, const Array& in, const Array& out) {
    const Array means = column_means(context, in);
    combine_rows(context, "subtract", in, means, out);
    const Array squares = context.empty(DType::f32, out.shape());
    combine_rows(context, "multiply", out, out, squares);
    return {means.download(), column_means(context, squares).download()};
}

struct Spread {
    double mean;
    double variance;

    /// To the precision of f32.
    [[nodiscard]] bool constant() const { return variance <= 1e-12 * mean * mean; }
};

Spread spread_over(const ColumnMoments& moments, std::size_t begin, std::size_t count) {
    const auto means = moments.means.values<float>().subspan(begin, count);
    const auto variances = moments.variances.values<float>().subspan(begin, count);
    const double mean =
        std::accumulate(means.begin(), means.end(), 0.0) / static_cast<double>(count);
    double sum = 0;
    for (std::size_t x = 0; x < count; ++x) {
        sum += variances[x] + (means[x] - mean) * (means[x] - mean);
    }
    return {mean, sum / static_cast<double>(count)};
}

double overlap_score(const ColumnMoments& first, const ColumnMoments& second, std::size_t s,
                     double centred_product) {
    const auto first_means = first.means.values<float>();
    const auto second_means = second.means.values<float>();
    const std::size_t begin = s - std::min(s, first_means.size() - 1);
    const std::size_t count = s + 1 - 2 * begin;
    const Spread own = spread_over(first, begin, count);
    const Spread opposite = spread_over(second, begin, count);
    if (own.constant() || opposite.constant()) {
        return 2;
    }
    double product = centred_product;
    for (std::size_t x = begin; x < begin + count; ++x) {
        product += (first_means[x] - own.mean) * (second_means[s - x] - opposite.mean);
    }
    return 1 - product / static_cast<double>(count) / std::sqrt(own.variance * opposite.variance);
}

} // namespace

Array blurred(const Context& context, const Array& sinogram, double sigma_angles,
              double sigma_columns) {
    return blurred_along(context,
                         sigma_angles > 0 ? blurred_along(context, sinogram, sigma_angles, {0, 1})
                                          : sinogram,
                         sigma_columns, {1, 0});
}

std::vector<double> seam_scores(const Context& context, const Array& sinogram, int first, int last,
                                int steps) {
    const Wedge wedge{sinogram.extent(1), sinogram.extent(2)};
    const Array spectra = padded_stack(context, 2, wedge.columns, wedge.padded);
    const Array angle_turns = unit_circle(context, 2 * wedge.angles);
    constexpr std::size_t frequencies_per_launch = 1024;
    for (std::size_t begin = 0; begin < wedge.padded; begin += frequencies_per_launch) {
        const std::size_t count = std::min(frequencies_per_launch, wedge.padded - begin);
        const Array part = spectra.slice(2, begin, begin + count);
        launch_axis_kernel(context, "column_spectra", {wedge.columns, count / frequencies_per_item},
                           WithOffset{sinogram}, steps_of(sinogram), WithOffset{part},
                           steps_of(part), angle_turns, as_int(wedge.lowest + begin),
                           as_int(wedge.angles), as_int(wedge.columns));
    }

    // Each launch adds `layers` frequencies along the columns, one to each layer of the sums.
    const std::size_t trials = static_cast<std::size_t>(last - first) * steps + 1;
    const std::size_t layers =
        std::clamp<std::size_t>((std::size_t{1} << 21U) / (trials * wedge.padded), 1, 32);
    const Array sums = padded_stack(context, layers, trials, wedge.padded);
    const Array facts = wedge_facts(context, wedge);
    const Array column_turns = unit_circle(context, wedge.columns);
    for (std::size_t lowest = 2; lowest <= wedge.reach(wedge.count); lowest += layers) {
        launch_axis_kernel(context, "seam_scores", {wedge.count, layers}, WithOffset{spectra},
                           steps_of(spectra), WithOffset{facts}, steps_of(facts), WithOffset{sums},
                           steps_of(sums), column_turns, std::array{first, last}, steps,
                           as_int(lowest), as_int(wedge.count), as_int(wedge.columns));
    }
    const Array means = context.empty(DType::f32, {1, trials, wedge.count});
    mean_rows(context, sums.slice(2, 0, wedge.count), means);

    const HostArray by_frequency = means.download();
    const auto values = by_frequency.values<float>();
    const double scale = static_cast<double>(layers) / wedge.cells();
    std::vector<double> scores(trials);
    for (std::size_t index = 0; index < values.size(); ++index) {
        scores[index / wedge.count] += scale * wedge.copies(index % wedge.count) * values[index];
    }
    return scores;
}

HostArray mirror_products(const Context& context, const HostView& first, const HostView& second) {
    const Array padded = padded_stack(context, 1, second.extent(0), second.extent(1));
    padded.select(0, 0).upload(second);
    return products_by_row(context, context.upload(first).reshape(padded.shape()), padded)
        .select(0, 0)
        .download();
}

std::vector<double> overlap_scores(const Context& context, const Array& first_half,
                                   const Array& second_half) {
    const std::size_t rows = first_half.extent(1);
    const std::size_t columns = first_half.extent(2);
    const Array opposite = padded_stack(context, 1, rows, columns);
    const ColumnMoments first = centre_columns(context, first_half, first_half);
    const ColumnMoments second = centre_columns(context, second_half, opposite);

    const HostArray products =
        column_means(context, products_by_row(context, first_half, opposite)).download();

    std::vector<double> scores;
    for (const float product : products.values<float>()) {
        scores.push_back(overlap_score(first, second, scores.size(), product));
    }
    return scores;
}

} // namespace powertrain::sino
