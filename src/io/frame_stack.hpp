#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/host_array.hpp>

namespace powertrain::io {

inline constexpr std::size_t max_frames = std::size_t{1} << 24U;
inline constexpr std::size_t max_frame_side = std::size_t{1} << 22U;
inline constexpr std::size_t max_stack_pixels = std::size_t{1} << 42U;

/// Frames of one size in a file or folder, which are read a block at a time.
struct FrameStack {
    /// For messages: the file, and the data set in it.
    std::string name{};
    DType dtype = DType::f32;
    /// (frames, rows, columns)
    Shape shape{};
    /// The file has two axes, so this is its only frame.
    bool single_image = false;
    /// Reading one row of a frame costs about as much as reading this many.
    std::size_t rows_at_once = 1;
    /// Fills a contiguous (frames, rows, columns) of whole rows, converting to its type.
    std::function<void(std::size_t first_frame, std::size_t first_row, const MutableHostView& out)>
        read{};
};

/// All that a scan's file holds.
struct ScanFile {
    std::string format{};
    FrameStack data{};
    /// Set where the format says whether the frames are sinograms.
    std::optional<bool> sinograms{};
    std::optional<FrameStack> flats{};
    std::optional<FrameStack> darks{};
    /// In degrees.
    std::optional<std::vector<double>> angles{};
    /// For messages: where the format keeps them, if it has a place.
    std::string flats_place{};
    std::string angles_place{};
    std::vector<std::string> warnings{};
};

/// Throws a FileError about `name` unless the shape has two or three axes, neither empty nor over
/// the limits. Returns it with three.
Shape frame_stack_shape(const std::string& name, const Shape& shape);

FrameStack open_npy_frames(const std::filesystem::path& path);

/// Some of the frames, by ascending index.
FrameStack select_frames(const FrameStack& stack, std::vector<std::size_t> indices);

/// A single image as one frame for each of its rows.
FrameStack rows_as_frames(const FrameStack& image);

/// The type in which frames go to the device: u8 and u16 as they are, all else as f32.
DType device_type_of(const FrameStack& stack);

} // namespace powertrain::io
