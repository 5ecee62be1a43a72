#pragma once

#include <cstddef>
#include <span>

#include <powertrain/progress.hpp>
#include <powertrain/resize.hpp>

// The operations as whole jobs call them.
namespace powertrain::imaging {

struct ResizeLimits {
    /// As for runtime::memory_budget.
    std::size_t memory = 0;
    /// A batch of mixed sizes counts pictures, and the others pieces.
    Progress progress{};
};

/// resize_into. A picture that does not fit is cut into bands, unless its Reader's block is whole.
void stream_resize(const Context& context, const Reader& image, const Writer& out,
                   const ResizeOptions& options, const ResizeLimits& limits);

void stream_resize_batch(const Context& context, std::span<const Reader> pictures,
                         const Writer& out, const ResizeOptions& options,
                         const ResizeLimits& limits);

void stream_resize_boxes(const Context& context, std::span<const Reader> frames,
                         std::span<const FrameBox> boxes, const Writer& out,
                         const ResizeOptions& options, const ResizeLimits& limits);

/// Refuses a picture that cannot be held whole, with its result.
void require_picture_fits(const Context& context, std::size_t source_bytes, std::size_t out_bytes,
                          std::size_t memory);

/// Whether it is a CHW view of host memory that holds whole pixels, as torch's decoders give. That
/// moves far faster as HWC.
bool is_interleaved(const Reader& pictures, const ResizeOptions& options);
Reader with_channels_last(const Reader& pictures);

} // namespace powertrain::imaging
