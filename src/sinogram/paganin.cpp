#include <powertrain/sinogram/paganin.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "runtime/cached_array.hpp"
#include "runtime/tuning.hpp"
#include "sinogram/fft.hpp"
#include "sinogram/scratch.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

constexpr std::string_view paganin_file = "sinogram/paganin.cl";

double positive_quantity(std::string_view name, const std::optional<double>& value) {
    if (!value) {
        refuse("sino paganin: the ", name, " is missing");
    }
    require(std::isfinite(*value) && *value > 0, "sino paganin: the ", name,
            " must be a positive number, not ", *value);
    return *value;
}

/// L, in pixels.
double paganin_length(const PaganinOptions& options) {
    constexpr double metres_at_one_kev = 1.23984199e-9;
    const double delta_beta = positive_quantity("delta/beta", options.delta_beta);
    const double wavelength = metres_at_one_kev / positive_quantity("energy", options.energy);
    const double distance = positive_quantity("distance", options.distance);
    const double length = std::sqrt(wavelength * distance * delta_beta / (4 * std::numbers::pi)) /
                          (positive_quantity("pixel size", options.pixel_size) * 1e-6);
    constexpr int longest = 3000;
    require(length <= longest, "sino paganin: the filter would be ", fixed(length, 0),
            " pixels long, over the limit of ", longest,
            ": the energy is in keV, the distance in metres and the pixel size in micrometres");
    return length;
}

/// In cycles per pixel, in the order in which the pass leaves them.
Array squared_frequencies(const Context& context, const FftPass& pass, std::size_t length) {
    const runtime::TableKey key("sino.paganin.squares", length, pass.parts());
    return runtime::cached_array(context, key, [&] {
        HostArray table(DType::f32, {length});
        float* square = table.values<float>().data();
        for (const std::size_t frequency : pass.frequencies()) {
            const auto cycles = static_cast<double>(std::min(frequency, length - frequency));
            *square++ = static_cast<float>(std::pow(cycles / static_cast<double>(length), 2));
        }
        return table;
    });
}

/// Matches Strips in paganin.cl.
struct PaganinStrips {
    PaganinStrips(const Context& context, std::size_t line_count, std::size_t line_length) {
        const std::size_t lanes = runtime::tuned(context, "sino.lanes");
        const std::size_t width = runtime::tuned(context, "sino.paganin.strip");
        lines = as_int(round_up(line_count, lanes));
        strip_bits = std::countr_zero(width);
        pair_step = std::int64_t{lines} * as_int(round_up(ceil_div(line_length, lanes), width));
    }

    [[nodiscard]] Shape shape(std::size_t pairs, std::size_t lanes) const {
        return {pairs, static_cast<std::size_t>(pair_step), 2, lanes};
    }

    std::int64_t pair_step;
    std::int32_t lines;
    std::int32_t strip_bits;
};

struct PaganinPlan {
    PaganinPlan(const Context& context, const Shape& transmission, const PaganinOptions& options)
        : strength(std::pow(2 * std::numbers::pi * paganin_length(options), 2)),
          kept(paganin_shape(transmission, options)[1]),
          across(fft_length(transmission[2] + 2 * paganin_reach(options))),
          down(fft_length(kept + 2 * paganin_reach(options))),
          skipped(std::min(options.skip_top, (down - kept) / 2)),
          first_row(options.skip_top - skipped),
          rows(skipped + kept + std::min(options.skip_bottom, ceil_div(down - kept, 2))),
          lanes(runtime::tuned(context, "sino.lanes")), spectra(context, rows, across),
          filtered(context, across, kept) {
        const std::size_t bytes =
            std::min({runtime::tuned(context, "sino.paganin.batch") << 20U,
                      context.device().max_allocation, context.device().memory / 32});
        batch =
            2 * std::max<std::size_t>(bytes / std::max(bytes_of(spectra), bytes_of(filtered)), 1);
    }

    /// For one pair of projections.
    [[nodiscard]] std::size_t bytes_of(const PaganinStrips& strips) const {
        return strips.shape(1, lanes).size() * sizeof(float);
    }

    double strength;
    std::size_t kept;
    /// The lengths of the transforms.
    std::size_t across;
    std::size_t down;
    /// Of the input, `rows` from `first_row` on are within reach, and `skipped` of them come first.
    std::size_t skipped;
    std::size_t first_row;
    std::size_t rows;
    std::size_t lanes;
    PaganinStrips spectra;
    PaganinStrips filtered;
    /// Projections at a time.
    std::size_t batch;
};

void retrieve_phase(const Context& context, const PaganinPlan& plan, const Array& in,
                    const Array& out) {
    const std::size_t lanes = plan.lanes;
    const std::size_t pairs = ceil_div(in.extent(0), 2);
    const FftPass forward(context, paganin_file, "rows_forward", lanes, plan.across);
    const FftPass columns(context, paganin_file, "filter_columns", lanes, plan.down);
    const FftPass back(context, paganin_file, "rows_back", lanes, plan.across);
    const Array spectra = context.empty(DType::f32, plan.spectra.shape(pairs, lanes));
    const Array filtered = context.empty(DType::f32, plan.filtered.shape(pairs, lanes));
    forward(pairs * ceil_div(plan.rows, lanes), WithOffset{in}, steps_of(in), spectra, plan.spectra,
            as_int(in.extent(0)), as_int(plan.rows), as_int(in.extent(2)));
    columns(pairs * plan.across / lanes, spectra, plan.spectra, filtered, plan.filtered,
            squared_frequencies(context, forward, plan.across),
            squared_frequencies(context, columns, plan.down), static_cast<float>(plan.strength),
            static_cast<float>(1 / static_cast<double>(plan.across * plan.down)), as_int(plan.rows),
            as_int(plan.skipped), as_int(plan.kept), as_int(plan.across));
    back(pairs * ceil_div(plan.kept, lanes), filtered, plan.filtered, WithOffset{out},
         steps_of(out), as_int(out.extent(0)), as_int(plan.kept), as_int(out.extent(2)));
}

} // namespace

std::size_t paganin_reach(const PaganinOptions& options) {
    return static_cast<std::size_t>(std::ceil(10 * paganin_length(options))) + 8;
}

Shape paganin_shape(const Shape& transmission, const PaganinOptions& options) {
    const auto [rows, angles, columns] = radio_extents("sino paganin", transmission);
    paganin_length(options);
    require_within("sino paganin", "columns", columns, max_extent);
    require_within("sino paganin", "rows", rows, max_extent);
    require(options.skip_top < rows && options.skip_bottom < rows - options.skip_top,
            "sino paganin: skipping ", options.skip_top, " and ", options.skip_bottom,
            " rows leaves none of ", rows);
    return {angles, rows - options.skip_top - options.skip_bottom, columns};
}

std::size_t paganin_scratch(const Context& context, const Shape& transmission,
                            const PaganinOptions& options) {
    const PaganinPlan plan(context, transmission, options);
    return ceil_div(std::min(plan.batch, transmission[0]), 2) *
           (plan.bytes_of(plan.spectra) + plan.bytes_of(plan.filtered));
}

Array paganin(const Context& context, const Reader& transmission, const PaganinOptions& options) {
    Array out = context.empty(DType::f32, paganin_shape(transmission.shape(), options));
    paganin_into(context, transmission, out, options);
    return out;
}

void paganin_into(const Context& context, const Reader& transmission, const Writer& out,
                  const PaganinOptions& options) {
    require_step("sino paganin", transmission, out, paganin_shape(transmission.shape(), options),
                 InPlace::allowed);
    const PaganinPlan plan(context, transmission.shape(), options);
    stream_stacks(context, transmission.slice(1, plan.first_row, plan.first_row + plan.rows), out,
                  {2}, [&](const Array& in, const Array& target, const Section& /*section*/) {
                      in_batches(in, target, plan.batch, [&](const Array& from, const Array& to) {
                          retrieve_phase(context, plan, from, to);
                      });
                  });
}

} // namespace powertrain::sino
