#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <powertrain/size.hpp>

namespace powertrain::cuda {

/// The original linear resize of RGB u8 frames to interleaved floats: a thread for each output
/// pixel in 16x16 blocks, with coordinates in double. Its faults at the edges are put right.
class OriginalResize {
public:
    OriginalResize(const std::uint8_t* frames, std::size_t count, Size source, Size size);
    ~OriginalResize();

    /// A launch for each frame, as the original has. Both give device milliseconds.
    double run();
    double run_as_one_launch();

    void download(float* out) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace powertrain::cuda
