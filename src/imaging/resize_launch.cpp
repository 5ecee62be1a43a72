#include "imaging/resize_launch.hpp"

#include <algorithm>
#include <utility>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_steps.hpp"
#include "runtime/builtin_kernel.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::imaging {
namespace {

/// `pictures` results of at most `size`, from one source each or all from one.
struct ResizeLaunch {
    const Context& context;
    const Frame& frame;
    std::span<ResizeSource> sources;
    std::size_t pictures;
    Size size;
    const Array& out;
    const ResizeOptions& options;

    [[nodiscard]] std::size_t tuned(std::string_view row) const {
        return runtime::tuned(context, row);
    }

    [[nodiscard]] ResizeMethod method() const { return method_of(options, frame.channels()); }

    /// How many neighbouring columns of any picture read no more than so many source pixels.
    [[nodiscard]] std::size_t most_columns(std::size_t pixels) const {
        double fitting = 1e9;
        for (const ResizeSource& source : sources) {
            const auto from = static_cast<std::size_t>(source.across.from);
            const auto to = static_cast<std::size_t>(source.across.to);
            const double room =
                static_cast<double>(pixels) - 2 * filter_reach(method(), from, to) - 1;
            fitting = std::min(fitting, 1 + room * source.across.to / source.across.from);
        }
        return static_cast<std::size_t>(std::max(fitting, 0.0));
    }

    /// The columns of equal strips: at most `most`, and if that leaves at least `least`, few enough
    /// for their source to be one chunk of so many pixels.
    [[nodiscard]] std::size_t strip_columns(std::size_t least, std::size_t most,
                                            std::size_t chunk) const {
        const std::size_t fitting = std::min(most, most_columns(chunk));
        const std::size_t columns = fitting >= std::max<std::size_t>(least, 1) ? fitting : most;
        return ceil_div(size.width, ceil_div(size.width, columns));
    }

    /// Neighbouring bands both read the rows between them, so there are only enough to give each
    /// compute unit the tuned number of groups.
    [[nodiscard]] std::size_t band_rows(std::size_t strips, std::string_view groups_row) const {
        const std::size_t wanted = context.device().compute_units * tuned(groups_row);
        const std::size_t bands = std::max<std::size_t>(wanted / (strips * pictures), 1);
        return std::min<std::size_t>(ceil_div(size.height, bands), 256);
    }

    template <class... Own>
    void enqueue(const Kernel& kernel, std::size_t across, std::size_t down,
                 const Own&... own_arguments) const {
        const ResizeTables tables =
            resize_tables(context, sources, size, method(), options.rounding);
        const bool alike = sources.size() < pictures;
        const auto input_step = static_cast<std::uint64_t>(alike ? frame.samples.stride(0) : 0);
        kernel({across, down, pictures}, WithOffset{frame.samples}, input_step,
               describe_decoding(options), tables.words, alike ? 0U : tables.picture_step,
               tables.first_row, own_arguments..., WithOffset{out},
               describe_output(out, size, alike ? entries_of(size, options) : 0, options));
    }
};

void launch_two_taps(const ResizeLaunch& launch) {
    // Where there is little to load, arithmetic sets the pace, and more rows share its set-up.
    const bool light = result_channels(launch.options, launch.frame.channels()) == 1 ||
                       static_cast<std::size_t>(launch.sources[0].down.from) < launch.size.height;
    const std::size_t rows = launch.tuned(light ? "resize.light_rows" : "resize.rows");
    const std::size_t passes = launch.tuned("resize.passes");
    runtime::Defines defines = step_defines(launch.context, launch.frame, launch.options);
    defines.add({"METHOD", static_cast<int>(launch.method())})
        .add({"ROWS", rows})
        .add({"PASSES", passes});
    const Kernel kernel =
        runtime::builtin_kernel(launch.context, "imaging/resize.cl", "resize", defines,
                                {launch.tuned("resize.group_x"), launch.tuned("resize.group_y")});
    const std::size_t group = kernel.group().x;
    const std::size_t groups =
        ceil_div(launch.size.width, group * passes * launch.tuned("resize.lanes"));
    launch.enqueue(kernel, groups * group, ceil_div(launch.size.height, rows));
}

void launch_float_filter(const ResizeLaunch& launch) {
    const ResizeOptions& options = launch.options;
    const bool blends = options.interpolation == Interpolation::linear;
    const bool picks = options.interpolation == Interpolation::nearest;
    runtime::Defines defines = step_defines(launch.context, launch.frame, options);
    constexpr std::size_t stretch = 16;
    defines.add({"STRETCH", stretch})
        .add({"UNROLLS", launch.tuned("resize.filter_unrolls")})
        .add({"PREFETCHES", launch.tuned("resize.filter_prefetches")})
        .add({"MAX_REGISTERS", launch.tuned("resize.filter_registers")})
        .add({"ROUNDS", options.rounding == ResizeRounding::opencv && !picks})
        .add({"WEIGHS_BY_ALPHA", weighs_by_alpha(options, launch.frame.channels())})
        .add({"HAS_NODATA", options.nodata.has_value()})
        .add({"HOLES_UNDER_CENTRES", options.nodata && blends});
    const Kernel kernel =
        runtime::builtin_kernel(launch.context, "imaging/resize_filter.cl", "resize_filter",
                                defines, {launch.tuned("resize.filter_group")});
    const std::size_t group = kernel.group().x;
    const std::size_t lanes = launch.tuned("resize.lanes");
    // A chunk is of whole quads, and may begin with the last pixel of one.
    const std::size_t chunk =
        group * stretch / result_channels(options, launch.frame.channels()) / 4 * 4 - 3;
    const std::size_t columns =
        lanes == 1 ? launch.strip_columns(group / 8, group, chunk) : group * lanes;
    const std::size_t strips = ceil_div(launch.size.width, columns);
    const std::size_t band = launch.band_rows(strips, "resize.filter_bands");
    launch.enqueue(kernel, strips * group, ceil_div(launch.size.height, band),
                   static_cast<std::uint32_t>(columns), static_cast<std::uint32_t>(band));
}

/// DEPTH of resize_fixed_tiles.cl, or 0 if the device or a picture does not suit it. The row is 1
/// to use a card's matrix units, and 2 to emulate them on a device that has none.
std::size_t tile_depth(const ResizeLaunch& launch) {
    const Device& device = launch.context.device();
    const bool holds_a_warp =
        runtime::fit_group(device, {32}).x == 32 && device.local_memory >= 16U << 10U;
    if (launch.tuned("resize.tiles") < (runtime::ptx_capability(device) >= 80 ? 1U : 2U) ||
        launch.tuned("resize.lanes") > 1 || launch.sources[0].rows_first != 0 || !holds_a_warp) {
        return 0;
    }
    // The first tap of a warp's 16 columns may be the last pixel of a quad.
    const std::size_t quads_of_8 = launch.most_columns(3 * 32 - 3) >= 16 ? 3 : 4;
    return launch.most_columns(quads_of_8 * 32 - 3) >= 16 ? quads_of_8 : 0;
}

void launch_fixed_filter(const ResizeLaunch& launch) {
    const std::size_t lanes = launch.tuned("resize.lanes");
    const std::size_t passes = launch.tuned("resize.fixed_passes");
    const std::size_t depth = tile_depth(launch);
    const bool tiles = depth > 0;
    runtime::Defines defines = step_defines(launch.context, launch.frame, launch.options);
    defines.add({"WEIGHS_BY_ALPHA", weighs_by_alpha(launch.options, launch.frame.channels())})
        .add({"ROWS_FIRST", launch.sources[0].rows_first})
        .add({"DEPTH", depth});
    if (lanes == 1) {
        defines.add({"QUADS", tiles ? 2 : launch.tuned("resize.fixed_quads")})
            .add({"PREFETCHES", launch.tuned("resize.fixed_prefetches")})
            .add({"MAX_REGISTERS", launch.tuned("resize.fixed_registers")});
    } else {
        defines.add({"PASSES", passes});
    }
    const Kernel kernel =
        runtime::builtin_kernel(launch.context, "imaging/resize_fixed.cl", "resize_fixed", defines,
                                {lanes == 1 ? launch.tuned("resize.fixed_group") : 1});
    const std::size_t group = kernel.group().x;
    // A chunk has so many quads, and may begin with the last pixel of one. Tiles take only one.
    const std::size_t quads = tiles ? group / 2 : group;
    const std::size_t columns =
        lanes == 1 ? launch.strip_columns(tiles ? 1 : quads / 4, quads, 4 * quads - 3)
                   : lanes * passes;
    const std::size_t strips = ceil_div(launch.size.width, columns);
    const std::size_t band =
        round_up(launch.band_rows(strips, "resize.fixed_bands"), tiles ? 8 : 4);
    launch.enqueue(kernel, strips * group, ceil_div(launch.size.height, band),
                   normalised_levels(launch.context, launch.options),
                   static_cast<std::int32_t>(columns), static_cast<std::int32_t>(band));
}

void launch_resize(const ResizeLaunch& launch) {
    if (launch.method() <= ResizeMethod::linear_opencv) {
        launch_two_taps(launch);
    } else if (launch.method() < ResizeMethod::fixed_nearest) {
        launch_float_filter(launch);
    } else {
        launch_fixed_filter(launch);
    }
}

} // namespace

void launch_alike(const Context& context, const Frame& frame, const Crop& crop,
                  const Placement& placement, const Array& out, const ResizeOptions& options) {
    ResizeSource source = locate(frame, crop);
    place_source(source, placement, method_of(options, frame.channels()), options.rounding);
    launch_resize(
        {context, frame, {&source, 1}, frame.samples.extent(0), placement.output, out, options});
}

bool ResizeLauncher::joins_the_others(const Frame& frame) const {
    return frame.samples.buffer() == first_.samples.buffer() && frame.format == first_.format &&
           frame.channels() == first_.channels();
}

void ResizeLauncher::add(const Frame& frame, const Crop& crop, const Placement& placement,
                         std::size_t entry) {
    constexpr std::size_t most_table_bytes = std::size_t{64} << 20U;
    const ResizeMethod method = method_of(options_, frame.channels());
    ResizeSource source = locate(frame, crop);
    place_source(source, placement, method, options_.rounding);
    const std::size_t bytes = table_bytes(source, placement.output, method);
    if (count_ == sources_.size() || (count_ > 0 && !joins_the_others(frame)) ||
        table_bytes_ + bytes > std::min(most_table_bytes, context_.device().max_allocation / 4)) {
        flush();
    }
    if (count_ == 0) {
        first_ = frame;
    }
    source.offset += static_cast<std::int64_t>(frame.samples.offset() - first_.samples.offset());
    source.out_offset = static_cast<std::int64_t>(entry) * out_.stride(0);
    sources_[count_++] = source;
    table_bytes_ += bytes;
    largest_ = {std::max(largest_.width, placement.output.width),
                std::max(largest_.height, placement.output.height)};
}

void ResizeLauncher::launch(std::span<ResizeSource> sources) const {
    if (sources.size() == 1) {
        // Its tables then serve every picture of this size, wherever its result lies.
        const auto entry = static_cast<std::size_t>(std::exchange(sources[0].out_offset, 0) /
                                                    std::max<std::ptrdiff_t>(out_.stride(0), 1));
        const Array rest = out_.slice(0, entry, out_.extent(0));
        const Size size{static_cast<std::size_t>(sources[0].across.extent),
                        static_cast<std::size_t>(sources[0].down.extent)};
        launch_resize({context_, first_, sources, 1, size, rest, options_});
    } else if (!sources.empty()) {
        launch_resize({context_, first_, sources, sources.size(), largest_, out_, options_});
    }
}

void ResizeLauncher::flush() {
    // Pictures whose rows Pillow takes first have a kernel of their own.
    const std::span all(sources_.data(), count_);
    const auto others = std::partition(
        all.begin(), all.end(), [](const ResizeSource& source) { return source.rows_first == 0; });
    launch({all.begin(), others});
    launch({others, all.end()});
    count_ = table_bytes_ = 0;
    largest_ = {};
}

} // namespace powertrain::imaging
