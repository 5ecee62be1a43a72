#pragma once

#include <cstddef>
#include <memory>

#include <powertrain/streams.hpp>

#include "runtime/queue.hpp"

namespace powertrain::runtime {

/// Up to so many bytes, the OpenCL driver's own upload is over before our threads would be awake.
inline constexpr std::size_t largest_brief_upload = std::size_t{8} << 20U;

/// Host memory that the device reaches directly, or null where it has no use or none is left.
std::shared_ptr<void> allocate_pinned(const std::shared_ptr<Queue>& queue, std::size_t bytes);

/// Move what `source` or `out` holds from `origin` on, in the shape of `part`, on `commands`, and
/// wait. It passes through pinned memory from the pool, unless it is pinned itself.
void upload_part(const cl::CommandQueue& commands, const Reader& source, const Shape& origin,
                 const Array& part);
void download_part(const cl::CommandQueue& commands, const Array& part, const Writer& out,
                   const Shape& origin);

} // namespace powertrain::runtime
