#pragma once

#include <array>
#include <cstddef>

#include <powertrain/resize.hpp>

#include "imaging/resize_frame.hpp"
#include "imaging/resize_tables.hpp"

// In both, `out` is a batch with dense rows, and the options have been checked.
namespace powertrain::imaging {

/// Resizes the same crop of each of the frame's pictures.
void launch_alike(const Context& context, const Frame& frame, const Crop& crop,
                  const Placement& placement, const Array& out, const ResizeOptions& options);

/// Gathers pictures into as few launches as their buffers and forms allow. It allocates nothing.
class ResizeLauncher {
public:
    ResizeLauncher(const Context& context, const Array& out, const ResizeOptions& options)
        : context_(context), out_(out), options_(options) {}

    /// The result begins at `entry` along the first axis of `out`.
    void add(const Frame& frame, const Crop& crop, const Placement& placement, std::size_t entry);
    /// Launches what is left.
    void flush();

private:
    [[nodiscard]] bool joins_the_others(const Frame& frame) const;
    void launch(std::span<ResizeSource> sources) const;

    const Context& context_;
    const Array& out_;
    const ResizeOptions& options_;
    Frame first_;
    std::array<ResizeSource, 1024> sources_;
    std::size_t count_ = 0;
    Size largest_;
    std::size_t table_bytes_ = 0;
};

} // namespace powertrain::imaging
