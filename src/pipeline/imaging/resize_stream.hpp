#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <vector>

#include <powertrain/io/resize.hpp>

namespace powertrain::io {

/// A batch that is read and resized some pictures at a time.
struct ResizeStream {
    /// Of the whole result, NHWC or NCHW.
    Shape shape;
    std::function<std::size_t(std::size_t index)> source_bytes;
    /// Pictures [begin, end), in any form that `resize` takes.
    std::function<std::vector<HostArray>(std::size_t begin, std::size_t end)> read;
    std::function<void(const std::vector<HostArray>& pictures, const Array& out)> resize;
};

/// Refuses a picture that does not fit, with its result, in the memory that the job may use.
void require_picture_fits(const Context& context, std::size_t source_bytes, std::size_t out_bytes,
                          std::size_t memory);

void stream_to_npy(const Context& context, const ResizeStream& stream,
                   const std::filesystem::path& output, const ResizeFileOptions& options);

Array stream_to_device(const Context& context, const ResizeStream& stream,
                       const ResizeFileOptions& options);

} // namespace powertrain::io
