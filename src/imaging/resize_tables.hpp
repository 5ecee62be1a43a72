#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <powertrain/resize.hpp>

// Coordinates need double precision, which a device may lack, so the host works out the taps and
// weights of every output column and row. A picture's table is a header, its columns and its rows;
// the weights of wide filters follow the last picture's.
namespace powertrain::imaging {

/// The first three are the values of METHOD in resize.cl; the others run in resize_filter.cl.
enum class ResizeMethod { nearest, linear, linear_opencv, area, antialias };

ResizeMethod method_of(const ResizeOptions& options);

constexpr bool has_wide_filter(ResizeMethod method) {
    return method == ResizeMethod::area || method == ResizeMethod::antialias;
}

/// Where a picture's rows lie, in elements from the start of a launch's first picture.
struct ResizeSource {
    std::int64_t offset;
    std::size_t row_step;
    std::size_t width;
    std::size_t height;
};

/// Positions are in 32-bit words.
struct ResizeTables {
    Array words;
    std::uint32_t picture_step = 0;
    std::uint32_t first_row = 0;
};

/// From the Context's cache where it can.
ResizeTables resize_tables(const Context& context, std::span<const ResizeSource> sources,
                           Size output, const ResizeOptions& options);

} // namespace powertrain::imaging
