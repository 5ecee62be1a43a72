#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "runtime/tuning.hpp"
#include "sinogram/angles.hpp"
#include "sinogram/fft.hpp"
#include "sinogram/filter.hpp"
#include "sinogram/gridding.hpp"
#include "sinogram/scratch.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::sino {
namespace {

constexpr std::string_view fourier_file = "sinogram/fourier.cl";

/// Matches Shift in fourier.cl.
struct RowShift {
    std::int32_t whole;
    float phase;
    float weight;
};

/// The grid's centre is a pixel, which in a slice of even size lies half a pixel off the axis.
HostArray row_shifts(const Projection& projection, bool even_size) {
    const std::vector<double> angles = projection.listed();
    const std::vector<double> weights = angle_weights(angles, projection.period);
    const std::size_t length = padded_length(projection.columns);
    const std::size_t margin = (length - projection.columns) / 2;
    std::vector<RowShift> shifts;
    for (std::size_t angle = 0; angle < angles.size(); ++angle) {
        const Direction direction = direction_of(angles[angle]);
        const double centre = static_cast<double>(margin) + projection.axis +
                              (even_size ? (direction.cosine - direction.sine) / 2 : 0);
        const double whole = std::round(centre);
        const double phase = 2 * std::numbers::pi * (centre - whole) / static_cast<double>(length);
        shifts.push_back({static_cast<std::int32_t>(whole), static_cast<float>(phase),
                          static_cast<float>(weights[angle])});
    }
    return HostArray::copy_of({shifts.data(), {DType::u8, {shifts.size(), sizeof(RowShift)}}});
}

/// The filter, times the spectrum of the linear interpolation that back-projection would do. It is
/// halved to part two rows, and again at frequency 0, which both rays of an angle hold.
HostArray ray_response(std::size_t length, Filter filter) {
    const std::vector<double> gains = filter_gains(length, filter);
    HostArray table(DType::f32, {length / 2});
    for (std::size_t k = 0; k < table.size(); ++k) {
        const double phase =
            std::numbers::pi * static_cast<double>(k) / static_cast<double>(length);
        const double factor = k == 0 ? 0.5 : std::pow(std::sin(phase) / phase, 2);
        table.values<float>()[k] = static_cast<float>(gains[k] * factor / 2);
    }
    return table;
}

/// So many planes of so many lanes are reconstructed together.
struct FourierBatch {
    std::size_t planes;
    std::size_t lanes;

    [[nodiscard]] std::size_t slices() const { return planes * lanes; }
};

class FourierPlan {
public:
    FourierPlan(const Context& context, const Geometry& geometry, Filter filter)
        : context_(context), geometry_(geometry), projection_(geometry.widened()), filter_(filter),
          grid_(projection_, geometry.frame.size), samples_(padded_length(projection_.columns) / 2),
          top_(geometry.frame.region.top / 2 * 2),
          height_(round_up(geometry.frame.region.bottom, 2) - top_) {}

    /// What goes first of so many slices.
    [[nodiscard]] FourierBatch batch_of(std::size_t slices) const {
        const Device& device = context_.device();
        const std::size_t largest =
            std::max(projection_.count * samples_, grid_.columns() * height_) * number_bytes;
        const std::size_t fitting = std::min(device.max_allocation, device.memory / 8) / largest;
        const std::size_t lanes = runtime::tuned(context_, "sino.lanes");
        if (lanes > 1) {
            return {1, slices > 1 && fitting >= lanes ? lanes : 1};
        }
        const std::size_t planes =
            std::min({slices, fitting, runtime::tuned(context_, "sino.fourier.planes")});
        return {std::bit_floor(std::max<std::size_t>(planes, 1)), 1};
    }

    [[nodiscard]] std::size_t scratch_bytes(const FourierBatch& batch) const {
        const std::size_t widened = geometry_.halftomo ? projection_.columns / 2 : 0;
        return batch.slices() * number_bytes *
               (projection_.count * (samples_ + widened) + grid_.columns() * height_ +
                band_columns(batch) * grid_.length());
    }

    void reconstruct(const Array& in, const Array& out) const {
        for (std::size_t begin = 0, end = 0; begin < in.extent(0); begin = end) {
            const FourierBatch batch = batch_of(in.extent(0) - begin);
            end = std::min(begin + batch.slices(), in.extent(0));
            const Array rows = widened_rows(context_, geometry_, in.slice(0, begin, end));
            transform_rows(transformed_columns(spectra_of(rows, batch), batch), batch,
                           out.slice(0, begin, end));
        }
    }

private:
    static constexpr std::size_t number_bytes = 2 * sizeof(float);

    [[nodiscard]] Array numbers(const FourierBatch& batch, std::size_t lines,
                                std::size_t length) const {
        return context_.empty(DType::f32, {batch.planes, lines, length, 2, batch.lanes});
    }

    /// The grid never exists whole: each band of it is transformed as soon as it is filled.
    [[nodiscard]] std::size_t band_columns(const FourierBatch& batch) const {
        const std::size_t bytes = std::min(runtime::tuned(context_, "sino.fourier.band") << 20U,
                                           context_.device().max_allocation);
        const std::size_t most =
            2 *
            std::max<std::size_t>(bytes / (2 * batch.slices() * grid_.length() * number_bytes), 1);
        return round_up(ceil_div(grid_.columns(), ceil_div(grid_.columns(), most)), 2);
    }

    [[nodiscard]] Array spectra_of(const Array& rows, const FourierBatch& batch) const {
        const bool even_size = geometry_.frame.size % 2 == 0;
        const Array shifts =
            runtime::cached_array(context_,
                                  projection_.key("sino.fourier.shifts", projection_.columns,
                                                  projection_.axis, even_size),
                                  [&] { return row_shifts(projection_, even_size); });
        const Array response = runtime::cached_array(
            context_, runtime::TableKey("sino.fourier.response", samples_, filter_),
            [&] { return ray_response(2 * samples_, filter_); });
        Array spectra = numbers(batch, projection_.count, samples_);
        const FftPass pass(context_, fourier_file, "row_spectra", batch.lanes, 2 * samples_);
        pass(batch.planes * ceil_div(projection_.count, 2), WithOffset{rows}, steps_of(rows),
             spectra, shifts, response, pass.places(context_), as_int(rows.extent(0)),
             as_int(projection_.count), as_int(projection_.columns));
        return spectra;
    }

    [[nodiscard]] Array transformed_columns(const Array& spectra, const FourierBatch& batch) const {
        Array mixed = numbers(batch, grid_.columns(), height_);
        const FftPass pass(context_, fourier_file, "grid_columns", batch.lanes, grid_.length());
        const std::size_t step = band_columns(batch);
        for (std::size_t first = 0; first < grid_.columns(); first += step) {
            const Array band =
                numbers(batch, std::min(step, grid_.columns() - first), grid_.length());
            grid_.fill_band(context_, spectra, first, band);
            pass(batch.planes * band.extent(1), band, mixed, pass.places(context_), as_int(first),
                 as_int(band.extent(1)), as_int(top_) - as_int(geometry_.frame.size / 2),
                 as_int(height_));
        }
        return mixed;
    }

    void transform_rows(const Array& mixed, const FourierBatch& batch, const Array& out) const {
        const SliceFrame& frame = geometry_.frame;
        const FftPass pass(context_, fourier_file, "slice_rows", batch.lanes, grid_.length());
        pass(batch.planes * height_ / 2, mixed, WithOffset{out}, steps_of(out),
             grid_.gains(context_), pass.places(context_),
             std::array{as_int(frame.region.left), as_int(frame.region.top)},
             as_int(frame.size / 2), std::array{as_int(frame.width()), as_int(frame.height())},
             as_int(top_) - as_int(frame.region.top), as_int(height_ / 2), as_int(out.extent(0)));
    }

    const Context& context_;
    Geometry geometry_;
    Projection projection_;
    Filter filter_;
    FrequencyGrid grid_;
    std::size_t samples_;
    /// The rows of the region, in the pairs of the whole slice, so that a crop keeps its bits.
    std::size_t top_;
    std::size_t height_;
};

} // namespace

std::size_t fourier_scratch(const Context& context, const Shape& sinograms,
                            const FbpOptions& options) {
    const FourierPlan plan(context, geometry_of("sino fourier", sinograms, options),
                           options.filter);
    return plan.scratch_bytes(plan.batch_of(sinogram_extents("sino fourier", sinograms).slices));
}

Array fourier(const Context& context, const Reader& sinograms, const FbpOptions& options) {
    const Geometry geometry = geometry_of("sino fourier", sinograms.shape(), options);
    Array out = context.empty(DType::f32, geometry.slices_shape(sinograms.shape()));
    fourier_into(context, sinograms, out, options);
    return out;
}

void fourier_into(const Context& context, const Reader& sinograms, const Writer& out,
                  const FbpOptions& options) {
    const Geometry geometry = geometry_of("sino fourier", sinograms.shape(), options);
    require_step("sino fourier", sinograms, out, geometry.slices_shape(sinograms.shape()),
                 InPlace::refused);
    const FourierPlan plan(context, geometry, options.filter);
    stream_slices(context, sinograms, out, plan.batch_of(max_rows).slices(),
                  [&](const Array& in, const Array& target) { plan.reconstruct(in, target); });
}

} // namespace powertrain::sino
