#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include <powertrain/progress.hpp>
#include <powertrain/resize.hpp>

// Resizing from file to file. A picture may be a PNG, JPEG or WebP file, an HW or HWC array in a
// .npy file, or a raster that GDAL reads.
namespace powertrain::io {

struct ResizeFileOptions {
    ResizeOptions resize{};
    /// Reads every picture as 8-bit RGB: grey is repeated, alpha is dropped and 16 bits lose their
    /// low byte. Without it, a batch becomes RGB only if its pictures differ in channels, and
    /// 8-bit only if they differ in depth.
    bool rgb8 = false;
    /// Bytes for the job's buffers, on the host and the device together; 0 chooses.
    std::size_t memory = 0;
    Progress progress{};
};

struct ResizeReport {
    /// Of the result.
    Shape shape{};
    /// The files read, in the order of the batch.
    std::vector<std::filesystem::path> inputs{};
    /// One for each of `inputs`.
    std::vector<Placement> placements{};
};

/// The pictures in a folder, sorted by name, without hidden files or subfolders; or those that a
/// text file names, one a line, relative to its own folder. A folder's .npy files count only if it
/// holds no other pictures.
POWERTRAIN_API std::vector<std::filesystem::path>
list_pictures(const std::filesystem::path& folder_or_list);

/// Resizes a picture into a .npy, picture or TIFF file, or an NHWC array into a .npy file. A folder
/// or a list (.txt or .lst) goes through list_pictures and resize_files.
///
/// A picture or TIFF file ignores `layout`. It keeps the input's type if `dtype` is f32 and the
/// values are not normalised; write_picture says what becomes of floats.
POWERTRAIN_API ResizeReport resize_file(const Context& context, const std::filesystem::path& input,
                                        const std::filesystem::path& output,
                                        const ResizeFileOptions& options);

/// Resizes any number of pictures of mixed sizes into one NHWC or NCHW tensor in a .npy file.
POWERTRAIN_API ResizeReport resize_files(const Context& context,
                                         std::span<const std::filesystem::path> inputs,
                                         const std::filesystem::path& output,
                                         const ResizeFileOptions& options);

struct PictureBatch {
    /// NHWC or NCHW.
    Array tensor{};
    std::vector<Placement> placements{};
};

/// The same, but the tensor stays on the device.
POWERTRAIN_API PictureBatch load_pictures(const Context& context,
                                          std::span<const std::filesystem::path> inputs,
                                          const ResizeFileOptions& options);

} // namespace powertrain::io
