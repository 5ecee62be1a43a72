#include "isochrone/smooth.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "isochrone/masks.hpp"
#include "runtime/array_checks.hpp"
#include "runtime/cached_array.hpp"
#include "runtime/driver.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::isochrone {
namespace {

/// Window cells times planes in one launch, so that no display's watchdog ends it.
constexpr std::size_t taps_per_launch = std::size_t{1} << 33U;

/// Planes of packed bands that one work-item sums; more would not fit its registers.
constexpr std::size_t most_quads = 4;

/// Next to weights that add up to this, those that underflow a float do not matter.
constexpr float faint_weight = 0x1p-60F;

/// 1 / (2 sigma^2). At the upper bound only the nearest cells have any weight.
double falloff_of(double sigma) {
    return std::min(0.5 / sigma / sigma, 1000.0);
}

/// The factors are at most 1 / K, so that no sum of finite values overflows.
double gaussian_factor(double distance, std::size_t size, double sigma) {
    return std::exp(-falloff_of(sigma) * distance * distance) / static_cast<double>(size + 1);
}

Array gaussian_factors(const Context& context, std::size_t size, double sigma) {
    return runtime::cached_array(
        context, runtime::TableKey("isochrone.gaussian", size, sigma), [&] {
            HostArray factors(DType::f32, {size});
            double distance = -static_cast<double>(size - 1) / 2;
            for (float& factor : factors.values<float>()) {
                factor = static_cast<float>(gaussian_factor(distance++, size, sigma));
            }
            return factors;
        });
}

void check_bands(const ArrayLayout& bands) {
    require_dtype("isochrone: the bands", bands, {DType::f32});
    require(bands.rank() == 3, "isochrone: the bands must be (B, H, W), not ", bands.shape());
    require_not_empty("isochrone: the bands", bands);
    require(bands.extent(0) <= max_bands && bands.size() / bands.extent(0) <= max_cells,
            "isochrone: bands of ", bands.shape(), " are past the limit of ", max_bands,
            " bands or ", max_cells, " cells");
}

/// One call's kernels, and the bands packed for them.
class Smoother {
public:
    Smoother(const Context& context, const Array& bands, const Array& masks,
             const SmoothOptions& options)
        : context_(context), options_(options), size_(masks.extent(2)), columns_(masks.extent(1)),
          band_count_(bands.extent(0)), skip_(missing_rule(options) == Missing::skip ? 1 : 0),
          cells_(runtime::tuned(context, "isochrone.cells")) {
        const std::size_t planes = ceil_div(band_count_, skip_ != 0 ? 2 : 4);
        passes_ = ceil_div(planes, most_quads);
        quads_ = ceil_div(planes, passes_);
        // The legacy edge needs no more: a margin is narrower than r only at the raster's own edge.
        const std::size_t radius = size_ / 2;
        top_margin_ = std::min(options.first_row, radius);
        left_margin_ = std::min(options.first_column, radius);
        const std::size_t bottom = options.first_row + masks.extent(0) + radius;
        const std::size_t right = options.first_column + columns_ + radius;
        pack(bands.slice(1, options.first_row - top_margin_, std::min(bottom, bands.extent(1)))
                 .slice(2, options.first_column - left_margin_, std::min(right, bands.extent(2))));
    }

    [[nodiscard]] std::size_t rows_per_launch() const {
        return std::max<std::size_t>(
            taps_per_launch / (columns_ * passes_ * quads_ * size_ * size_), 1);
    }

    /// For the call's masks and results from row `first_row` of them on.
    void run(const Array& masks, std::uint32_t first_row, const Array& out) const {
        const std::uint32_t rows = masks.extent(0);
        const auto launch = [&](const char* name, const Range& items, const auto&... rest) {
            kernel(name)(items, packed_, height_, width_, WithOffset{masks},
                         std::int64_t{masks.stride(0)}, top_margin_ + first_row, left_margin_, rows,
                         columns_, size_, std::uint32_t{options_.edge == Edge::legacy}, skip_,
                         WithOffset{out}, std::int64_t{out.stride(0)}, band_count_, rest...);
        };
        const double corner_factor = gaussian_factor((size_ - 1) / 2.0, size_, options_.sigma);
        const bool faint = corner_factor * corner_factor < 2 * faint_weight;
        launch("smooth", {columns_, ceil_div(rows, cells_), passes_},
               gaussian_factors(context_, size_, options_.sigma), faint ? faint_weight : 0.0F);
        launch("smooth_exactly", {columns_, rows}, static_cast<float>(falloff_of(options_.sigma)));
    }

private:
    [[nodiscard]] Kernel kernel(const char* name) const {
        return runtime::builtin_kernel(
            context_, "isochrone/smooth.cl", name,
            window_defines().add({"QUADS", quads_}).add({"CELLS", cells_}),
            {runtime::tuned(context_, "isochrone.group_x"),
             runtime::tuned(context_, "isochrone.group_y")});
    }

    void pack(const Array& reached) {
        const Array source = reached.stride(2) == 1 ? reached : contiguous(context_, reached);
        height_ = source.extent(1);
        width_ = source.extent(2);
        packed_ = context_.empty(DType::f32, {passes_ * quads_, height_, width_, 4});
        kernel("pack_bands")({width_, height_, passes_ * quads_}, WithOffset{source},
                             std::int64_t{source.stride(0)}, std::int64_t{source.stride(1)},
                             band_count_,
                             options_.nodata.value_or(std::numeric_limits<float>::quiet_NaN()),
                             skip_, packed_, width_, height_);
    }

    const Context& context_;
    const SmoothOptions& options_;
    std::uint32_t size_;
    std::uint32_t columns_;
    std::uint32_t band_count_;
    std::uint32_t skip_;
    std::size_t cells_;
    std::size_t quads_ = 0;
    std::size_t passes_ = 0;
    /// `packed_` holds the masks' cells and as much around them as their windows reach.
    std::uint32_t top_margin_ = 0;
    std::uint32_t left_margin_ = 0;
    std::uint32_t height_ = 0;
    std::uint32_t width_ = 0;
    Array packed_;
};

Shape checked_result_shape(const ArrayLayout& bands, const ArrayLayout& masks,
                           const SmoothOptions& options) {
    check_bands(bands);
    checked_mask_size(masks, bands.extent(1), bands.extent(2), options.first_row,
                      options.first_column);
    require_sigma(options.sigma);
    return {bands.extent(0), masks.extent(0), masks.extent(1)};
}

void smooth_on_device(const Context& context, const Array& bands, const Array& masks,
                      const Array& out, const SmoothOptions& options) {
    require(runtime::same_view(bands, out) || !runtime::may_overlap(bands, out),
            "isochrone: the output overlaps the bands without being the same array");
    require(!runtime::may_overlap(masks, out), "isochrone: the output overlaps the masks");

    const Smoother smoother(context, bands, masks, options);
    const Array dense_masks = masks.is_contiguous(1) ? masks : contiguous(context, masks);
    const Array result = out.is_contiguous(1) ? out : context.empty(DType::f32, out.shape());
    for (std::size_t row = 0; row < masks.extent(0); row += smoother.rows_per_launch()) {
        const std::size_t end = std::min(row + smoother.rows_per_launch(), masks.extent(0));
        smoother.run(dense_masks.slice(0, row, end), row, result.slice(1, row, end));
    }
    if (!out.is_contiguous(1)) {
        copy_into(context, result, out);
    }
}

/// Each strip of masks takes the rows of the bands that its windows reach.
void smooth_in_strips(const Context& context, const Reader& all_bands, const Reader& masks,
                      const Writer& out, const SmoothOptions& options) {
    const Reader bands = runtime::overlap_on_device(all_bands, out)
                             ? Reader(all_bands.read_all())
                             : runtime::safe_from(all_bands, out);
    const std::size_t radius = masks.extent(2) / 2;
    const std::vector<Section> strips = runtime::plan_sections(
        context, {masks.extent(0)}, {.grain = {1}, .scratch_bytes = 2 * bands.bytes()},
        std::array<const Endpoint*, 3>{&bands, &masks, &out});
    const auto margin = [&](std::size_t strip) {
        return std::min(options.first_row + strips[strip].origin[0], radius);
    };
    const auto piece = [&](std::size_t strip) {
        const std::size_t first = strips[strip].origin[0];
        const std::size_t end = first + strips[strip].shape[0];
        return runtime::Piece{
            {bands.slice(1, options.first_row + first - margin(strip),
                         std::min(options.first_row + end + radius, bands.extent(1))),
             masks.slice(0, first, end)},
            {out.slice(1, first, end)}};
    };
    const auto launch = [&](std::size_t strip, std::span<const Array> inputs,
                            std::span<const Array> outputs) {
        SmoothOptions own = options;
        own.first_row = margin(strip);
        smooth_on_device(context, inputs[0], inputs[1], outputs[0], own);
    };
    runtime::drive(context, {.pieces = strips.size(), .piece = piece, .launch = launch});
}

} // namespace

void require_sigma(double sigma) {
    require(sigma > 0 && std::isfinite(sigma),
            "isochrone: sigma must be a finite number above 0, not ", sigma);
}

Array smooth(const Context& context, const Reader& bands, const Reader& masks,
             const SmoothOptions& options) {
    Array out = context.empty(DType::f32, checked_result_shape(bands, masks, options));
    smooth_into(context, bands, masks, out, options);
    return out;
}

void smooth_into(const Context& context, const Reader& bands, const Reader& masks,
                 const Writer& out, const SmoothOptions& options) {
    require_layout("isochrone: the output", out, DType::f32,
                   checked_result_shape(bands, masks, options));
    if (bands.on_device() != nullptr && masks.on_device() != nullptr &&
        out.on_device() != nullptr) {
        smooth_on_device(context, *bands.on_device(), *masks.on_device(), *out.on_device(),
                         options);
    } else {
        smooth_in_strips(context, bands, masks, out, options);
    }
}

} // namespace powertrain::isochrone
