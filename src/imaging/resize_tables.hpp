#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <powertrain/resize.hpp>

// The taps and weights of every output column and row. The host only describes each picture, and
// resize_tables.cl works them out, so that new sizes cost no more than known ones.
namespace powertrain::imaging {

/// These three are as in resize_layout.cl.
enum class ResizeMethod : std::int32_t {
    // resize.cl
    nearest,
    linear,
    linear_opencv,
    // resize_filter.cl
    nearest_spans,
    linear_spans,
    area,
    antialias,
    // resize_fixed.cl
    fixed_nearest,
    fixed_box,
    fixed_linear,
    fixed_cubic,
    fixed_lanczos,
};

struct ResizeAxis {
    std::int32_t from;
    std::int32_t to;
    std::int32_t start;
    std::int32_t extent;
    std::uint32_t weights;
    std::uint32_t room;
    std::int32_t bits;
};

struct ResizeSource {
    std::int64_t offset;
    std::int64_t out_offset;
    std::int64_t plane_step;
    std::int64_t chroma_offset;
    std::uint32_t row_step;
    std::int32_t first_row;
    std::int32_t end_row;
    std::int32_t safe_rows;
    std::int32_t odd_x;
    std::int32_t odd_y;
    float divisor;
    float inverse_divisor;
    std::uint32_t halves;
    std::uint32_t rows_first;
    ResizeAxis across;
    ResizeAxis down;
};

/// For pictures of so many stored channels.
bool weighs_by_alpha(const ResizeOptions& options, std::size_t channels);
ResizeMethod method_of(const ResizeOptions& options, std::size_t channels);

/// How many source pixels an output pixel may read on either side of its centre.
double filter_reach(ResizeMethod method, std::size_t from, std::size_t to);

/// Completes a source that knows where its samples are.
void place_source(ResizeSource& source, const Placement& placement, ResizeMethod method,
                  ResizeRounding rounding);

/// What the source adds to the tables of a launch whose largest result is `output`.
std::size_t table_bytes(const ResizeSource& source, Size output, ResizeMethod method);

/// Positions are in 32-bit words.
struct ResizeTables {
    Array words;
    std::uint32_t picture_step = 0;
    std::uint32_t first_row = 0;
};

/// Enqueues the kernel that makes them, unless the Context has a lone picture's already.
ResizeTables resize_tables(const Context& context, std::span<ResizeSource> sources, Size output,
                           ResizeMethod method, ResizeRounding rounding);

} // namespace powertrain::imaging
