#pragma once

#include <array>
#include <cstdint>

#include <powertrain/resize.hpp>

#include "imaging/resize_frame.hpp"
#include "runtime/builtin_kernel.hpp"
#include "support/function_ref.hpp"

// What every kernel is told of the steps before and after its resampling.
namespace powertrain::imaging {

/// `Decoding` in resize_source.cl.
struct ResizeDecoding {
    std::array<std::int32_t, 6> yuv;
    std::array<std::int32_t, 3> offsets;
    std::array<float, 4> background;
    float nodata;
};

/// `Output` in resize_finish.cl.
struct ResizeOutput {
    std::array<float, 4> mean;
    std::array<float, 4> std;
    std::array<float, 4> inverse_std;
    std::array<float, 4> pad;
    float scale;
    std::uint32_t swap_rb;
    std::uint32_t divides;
    std::uint32_t width;
    std::uint32_t height;
    std::uint32_t patch_side;
    std::uint32_t patch_merge;
    std::uint32_t patch_copies;
    std::uint64_t row_step;
    std::uint64_t plane_step;
    std::uint64_t picture_step;
};

runtime::Defines step_defines(const Context& context, const Frame& frame,
                              const ResizeOptions& options);

ResizeDecoding describe_decoding(const ResizeOptions& options);

/// For results of at most `size`, which lie `entries` apart along the first axis of `out`.
ResizeOutput describe_output(const Array& out, Size size, std::size_t entries,
                             const ResizeOptions& options);

/// What each of 256 values becomes in each of 4 channels, in the source's order.
Array normalised_levels(const Context& context, const ResizeOptions& options);

/// Has `write` fill `out`, a batch, by way of a copy if its rows are not dense.
void with_dense_rows(const Context& context, const Array& out, const ResizeOptions& options,
                     FunctionRef<void(const Array& dense)> write);

} // namespace powertrain::imaging
