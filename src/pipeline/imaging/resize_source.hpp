#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include <powertrain/io/resize.hpp>

#include "io/formats.hpp"
#include "io/pixel_format.hpp"

// The files that a resize job reads, of whatever format.
namespace powertrain::io {

struct PictureSource {
    std::filesystem::path path{};
    /// In the file's type, with a palette expanded.
    StoredArray stored{};
    Size size{};
    std::size_t channels = 0;
    /// One array that holds several pictures.
    bool is_batch = false;
    /// It declares nothing of its samples, which keep the operation's own arithmetic.
    bool is_plain = false;
    bool has_alpha = false;
};

PictureSource open_source(const std::filesystem::path& path, const ResizeOptions& options);

/// Throws a FileError if no batch of this job could hold it.
void check_fit_for_batch(const PictureSource& source, const ResizeFileOptions& job);

/// The same source, which opens its file only while it is read, and is read whole.
PictureSource with_file_closed(PictureSource source, const ResizeOptions& options);

/// Sources as the operation takes them.
struct ResizeInput {
    std::vector<Reader> pictures{};
    /// The job's, with what the files declare.
    ResizeOptions options{};
    /// Of the samples, before any marking of holes.
    PixelFormat format{};
    /// The files' nodata, if they agree on it.
    std::optional<double> nodata{};
    /// The pictures are f32, with NaN wherever a file has no valid sample.
    bool marks_holes = false;
    /// For the user: what the batch's common format costs.
    std::vector<std::string> notes{};
};

/// `to_picture` says that the result is to be seen, so that white must be the type's.
ResizeInput prepare_input(std::span<const PictureSource> sources, const ResizeFileOptions& job,
                          bool to_picture = false);

/// Writes f32 in `out`'s type, with `fill` in place of NaN.
void fill_holes(const HostView& marked, double fill, const MutableHostView& out);

} // namespace powertrain::io
