#include <powertrain/resize.hpp>

#include <algorithm>
#include <cmath>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_launch.hpp"
#include "imaging/resize_steps.hpp"
#include "imaging/resize_stream.hpp"
#include "runtime/driver.hpp"
#include "runtime/stream.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace imaging {
namespace {

std::size_t row_axis_in(Layout layout) {
    return layout == Layout::chw ? 2 : 1;
}

/// Pictures of one size, with all four axes, and their results as a batch.
class AlikeResize {
public:
    AlikeResize(const Reader& image, const Writer& out, const ResizeOptions& options)
        : options_(options), axes_(picture_axes(image.shape(), options)),
          placement_(resize_placement(axes_.size, options)),
          entries_(entries_of(placement_.output, options)),
          source_(image.reshape(with_four_axes(axes_, options))),
          out_(out.reshape(result_shape(axes_.count * entries_, placement_.output,
                                        result_channels(options, axes_.channels), options))) {}

    void run(const Context& context, const ResizeLimits& limits) const {
        runtime::StreamPlan plan{.grain = {entries_},
                                 .memory = limits.memory,
                                 .progress = limits.progress ? &limits.progress : nullptr};
        if (const std::size_t rows = band_rows(context, limits.memory); rows > 0) {
            plan.grain = options_.layout == Layout::chw ? Shape{1, 0, rows} : Shape{1, rows};
            plan.single_grains = true;
        }
        runtime::stream(
            context, source_, out_, plan,
            [&](const Section& section) { return source_of(section, plan.single_grains); },
            [&](const Array& pictures, const Array& out, const Section& section) {
                launch(context, pictures, out, section, plan.single_grains);
            });
    }

private:
    [[nodiscard]] double step() const {
        return static_cast<double>(axes_.size.height) /
               static_cast<double>(placement_.inner.height);
    }

    /// Source rows above and below those that a band covers. Float32 positions err by up to one.
    [[nodiscard]] double margin() const {
        return 3 + filter_reach(method_of(options_, axes_.channels), axes_.size.height,
                                placement_.inner.height);
    }

    /// The output rows of a band, or 0 if pictures stay whole.
    [[nodiscard]] std::size_t band_rows(const Context& context, std::size_t memory) const {
        const std::size_t in = source_.on_device() != nullptr ? 0 : source_.bytes() / axes_.count;
        const std::size_t out = out_.on_device() != nullptr ? 0 : out_.bytes() / axes_.count;
        const runtime::MemoryBudget budget = runtime::memory_budget(context, memory);
        const std::size_t room =
            std::min(budget.total / runtime::held_copies(context), budget.largest);
        if (in + out <= room) {
            return 0;
        }
        const auto per_row = [](std::size_t bytes, std::size_t rows) {
            return static_cast<double>(bytes) / static_cast<double>(rows);
        };
        const double in_row = per_row(in, axes_.size.height);
        const double rows = (static_cast<double>(room) - 2 * (margin() + 1) * in_row) /
                            (step() * in_row + per_row(out, placement_.output.height));
        const std::size_t block = source_.storage().block[row_axis_in(options_.layout_in)];
        if (rows >= 1 && block < axes_.size.height && !options_.yuv && !options_.patches) {
            return static_cast<std::size_t>(rows);
        }
        require_picture_fits(context, in, out, memory);
        return 0;
    }

    [[nodiscard]] Section source_of(const Section& section, bool in_bands) const {
        Section needed = whole_section(source_.shape());
        needed.origin[0] = section.origin[0] / entries_;
        needed.shape[0] = section.shape[0] / entries_;
        if (in_bands) {
            const auto position = [&](std::size_t row) {
                return (static_cast<double>(row) - static_cast<double>(placement_.top)) * step();
            };
            const std::size_t axis = row_axis_in(options_.layout);
            const auto height = static_cast<double>(axes_.size.height);
            const double first =
                std::clamp(std::floor(position(section.origin[axis]) - margin()), 0.0, height - 1);
            const double end = std::clamp(
                std::ceil(position(section.origin[axis] + section.shape[axis]) + margin()),
                first + 1, height);
            needed.origin[row_axis_in(options_.layout_in)] = static_cast<std::size_t>(first);
            needed.shape[row_axis_in(options_.layout_in)] = static_cast<std::size_t>(end - first);
        }
        return needed;
    }

    void launch(const Context& context, const Array& pictures, const Array& out,
                const Section& section, bool in_bands) const {
        Crop crop{.size = axes_.size};
        Placement placement = placement_;
        if (in_bands) {
            const std::size_t axis = row_axis_in(options_.layout);
            crop.top -= static_cast<std::ptrdiff_t>(
                source_of(section, true).origin[row_axis_in(options_.layout_in)]);
            placement.top -= static_cast<std::ptrdiff_t>(section.origin[axis]);
            placement.output.height = section.shape[axis];
        }
        const Frame frame =
            frame_of(context, options_.yuv ? pictures.select(3, 0) : pictures, options_);
        with_dense_rows(context, out, options_, [&](const Array& dense) {
            launch_alike(context, frame, crop, placement, dense, options_);
        });
    }

    const ResizeOptions& options_;
    PictureAxes axes_;
    Placement placement_;
    std::size_t entries_;
    Reader source_;
    Writer out_;
};

} // namespace

void require_picture_fits(const Context& context, std::size_t source_bytes, std::size_t out_bytes,
                          std::size_t memory) {
    const std::size_t largest = context.device().max_allocation;
    if (std::max(source_bytes, out_bytes) > largest) {
        throw OutOfMemory(concat("resize: a picture of ", format_bytes(source_bytes),
                                 " and its result of ", format_bytes(out_bytes),
                                 " must each fit in one device buffer, of at most ",
                                 format_bytes(largest)));
    }
    const std::size_t needed = runtime::held_copies(context) * (source_bytes + out_bytes);
    if (memory != 0 && needed > memory) {
        refuse("resize: a picture is held whole, which takes ", format_bytes(needed),
               " here, but the memory limit is ", format_bytes(memory));
    }
}

bool is_interleaved(const Reader& pictures, const ResizeOptions& options) {
    return options.layout_in == Layout::chw && pictures.in_memory() != nullptr &&
           pictures.rank() >= 3 && pictures.stride(pictures.rank() - 3) == 1;
}

Reader with_channels_last(const Reader& pictures) {
    const std::size_t axis = pictures.rank() - 3;
    return pictures.swap_axes(axis, axis + 1).swap_axes(axis + 1, axis + 2);
}

void stream_resize(const Context& context, const Reader& image, const Writer& out,
                   const ResizeOptions& options, const ResizeLimits& limits) {
    check_resize_options(options, image.dtype(), picture_axes(image.shape(), options).channels);
    require_layout("resize: the output", out, options.dtype, resize_shape(image.shape(), options));
    require(!runtime::overlap_on_device(image, out), "resize: the output overlaps the input");
    if (is_interleaved(image, options)) {
        ResizeOptions as_stored = options;
        as_stored.layout_in = Layout::hwc;
        AlikeResize(with_channels_last(image), out, as_stored).run(context, limits);
    } else {
        AlikeResize(image, out, options).run(context, limits);
    }
}

} // namespace imaging

Array resize(const Context& context, const Reader& image, const ResizeOptions& options) {
    imaging::check_resize_options(options, image.dtype(),
                                  imaging::picture_axes(image.shape(), options).channels);
    Array out = context.empty(options.dtype, resize_shape(image.shape(), options));
    resize_into(context, image, out, options);
    return out;
}

void resize_into(const Context& context, const Reader& image, const Writer& out,
                 const ResizeOptions& options) {
    imaging::stream_resize(context, image, out, options, {});
}

} // namespace powertrain
