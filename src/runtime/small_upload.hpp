#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <span>

#include <powertrain/array.hpp>

#include "runtime/opencl.hpp"

namespace powertrain::runtime {

inline constexpr std::size_t largest_small_upload = std::size_t{128} << 10U;

/// Copies of what the queue has yet to upload.
struct SmallUploads {
    std::mutex mutex;
    HostArray ring;
    std::array<cl::Event, 16> done;
    std::size_t next = 0;
};

/// For a launch's parameters: puts the bytes on the device without waiting for the kernels that are
/// queued. The array may be longer. Once warm, it allocates nothing.
Array upload_small(const Context& context, std::span<const std::byte> bytes);

} // namespace powertrain::runtime
