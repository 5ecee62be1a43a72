#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <powertrain/io/write_options.hpp>
#include <powertrain/progress.hpp>
#include <powertrain/resize.hpp>

// Resizing from file to file. A picture is one that read_picture takes, a raster that GDAL reads,
// or an array in a .npy file. What a file declares transparent, masked or nodata stays out of every
// blend, and so does NaN in a raster.
namespace powertrain::io {

struct ResizeFileOptions {
    ResizeOptions resize{};
    /// Reads every picture as 8-bit RGB: grey is repeated, alpha is laid on the background, which
    /// is white unless given, and 16 bits lose their low byte. Without it, a batch becomes RGB only
    /// if its pictures differ in channels, and 8-bit only if they differ in depth.
    bool rgb8 = false;
    /// Leaves out the pictures of a batch that cannot be used, with a warning for each. Without it,
    /// one error names them all.
    bool skip_bad = false;
    /// A CSV file of frame, left, top, right, bottom. The tensor then holds what the boxes cut out.
    std::filesystem::path boxes{};
    /// A .npy file of (N, 2, 3) or (N, 3, 3) maps. The tensor then holds those warps of one
    /// picture.
    std::filesystem::path warps{};
    Border border = Border::fill;
    /// For an output folder: "png", "jpg", "webp", "bmp", "tif" or "npy"; by default each one's
    /// own.
    std::string format{};
    /// Of a list and of `boxes`. Left out, it is UTF-8.
    std::string encoding{};
    WriteOptions write{};
    /// Bytes for the job's buffers, on the host and the device together; 0 chooses.
    std::size_t memory = 0;
    Progress progress{};
};

struct ResizeReport {
    /// Of the result; for a folder, its number of pictures.
    Shape shape{};
    /// The files read, in the order of the batch.
    std::vector<std::filesystem::path> inputs{};
    /// One for each of `inputs`; none with boxes or warps.
    std::vector<Placement> placements{};
    /// What `skip_bad` left out.
    std::vector<std::filesystem::path> skipped{};
};

/// The pictures in a folder and its subfolders, sorted by path, without hidden ones; or those that
/// a text file names, one a line, relative to its own folder. A folder's .npy files count only if
/// it holds no other pictures.
POWERTRAIN_API std::vector<std::filesystem::path>
list_pictures(const std::filesystem::path& folder_or_list);

/// Resizes a picture into a .npy, picture or TIFF file, or a batch in one array into a .npy file. A
/// folder or a list (.txt or .lst) goes through list_pictures and resize_files.
///
/// A picture or TIFF file ignores `layout`. It keeps the input's type if `dtype` is f32 and the
/// values are not normalised; write_picture says what becomes of floats.
POWERTRAIN_API ResizeReport resize_file(const Context& context, const std::filesystem::path& input,
                                        const std::filesystem::path& output,
                                        const ResizeFileOptions& options);

/// Resizes any number of pictures of mixed sizes into one tensor in a .npy file; or, if `output` is
/// a folder or has no suffix, each into a file of its own name there.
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
