#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <powertrain/streams.hpp>

namespace powertrain::io {

inline constexpr std::size_t max_frames = std::size_t{1} << 24U;
inline constexpr std::size_t max_frame_side = std::size_t{1} << 22U;
inline constexpr std::size_t max_stack_pixels = std::size_t{1} << 42U;

/// Frames of one size in a file or folder.
struct FrameStack {
    /// For messages: the file, and the data set in it.
    std::string name{};
    /// (frames, rows, columns), in the file's type.
    Reader frames{};
    /// The file has two axes, so this is its only frame.
    bool single_image = false;
    /// Where each frame came in the sequence that the detector took. Empty if that is not known.
    std::vector<std::size_t> numbers{};
};

/// Throws a FileError about `name` unless the array has two or three axes, neither empty nor over
/// the limits.
FrameStack as_frame_stack(std::string name, const Reader& array);

/// Some of the frames, by ascending index.
FrameStack select_frames(const FrameStack& stack, const std::vector<std::size_t>& indices);

/// The frames with their columns in reverse.
Reader flipped_frames(const Reader& frames);

/// The type in which frames go to the device: u8 and u16 as they are, all else as f32.
inline DType device_type_of(DType stored) {
    return stored == DType::u8 || stored == DType::u16 ? stored : DType::f32;
}

} // namespace powertrain::io
