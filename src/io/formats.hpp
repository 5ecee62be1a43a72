#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <powertrain/io/raster_file.hpp>
#include <powertrain/streams.hpp>

#include "support/job_files.hpp"

// The one table of formats. Content decides how a file is read, and the suffix how one is written.
namespace powertrain::io {

/// What a job takes an array's axes for. A TIFF is one thing to a map and another to a scan.
enum class Role {
    /// (H, W) or (H, W, C); a plain array may also be (N, H, W, C).
    image,
    /// (frames, rows, columns), or (rows, columns) for one frame.
    stack,
    /// Only for formats: the axes mean whatever the job says.
    any,
};

struct Format;

namespace gdal {
class RasterReader;
} // namespace gdal

struct OpenOptions {
    Role role = Role::any;
    /// Which of several arrays in the file, if the user named one.
    std::string member{};
};

/// An array in a file that is described but not yet read. Opening it notes every file behind it as
/// an input of the job.
struct StoredArray {
    Reader reader{};
    /// For messages: the file, and the array in it.
    std::string name{};
    /// Georeferencing, nodata and the palette. A band whose colour is "Alpha" is one.
    RasterMetadata metadata{};
    /// (H, W) of u8, 0 where a pixel is not valid, if the file has a mask besides nodata and alpha.
    std::optional<Reader> mask{};
    /// Set if GDAL reads it.
    std::shared_ptr<const gdal::RasterReader> raster{};
    /// Set by open_array.
    const Format* format = nullptr;
};

struct CreateOptions {
    Role role = Role::any;
    RasterMetadata metadata{};
    TiffOptions tiff{};
    /// Asks for NewArray::mask.
    bool mask = false;
    /// The raster that this one is made from, whose compression and class names a TIFF keeps.
    std::shared_ptr<const gdal::RasterReader> original{};
};

/// Nothing appears under the name before `commit`, which follows the last write.
struct NewArray {
    Writer writer{};
    std::function<void()> commit{};
    /// As in StoredArray, if one was asked for and the format holds one.
    std::optional<Writer> mask{};
};

/// What a format may look at to tell whether a path is its own.
struct Specimen {
    std::filesystem::path path;
    bool is_folder = false;
    /// The first bytes of a file: up to 4 KiB.
    std::string head{};
};

/// A function that a format lacks is null.
struct Format {
    /// For messages: "a PNG".
    std::string_view name;
    Role role;
    /// In lower case, with the dot. "" stands for a name without one, or a folder.
    std::vector<std::string_view> suffixes;
    bool (*recognises)(const Specimen& specimen) = nullptr;
    StoredArray (*open)(const std::filesystem::path& path, const OpenOptions& options) = nullptr;
    NewArray (*create)(const std::filesystem::path& path, const ArrayLayout& layout,
                       const CreateOptions& options) = nullptr;
    /// For a file of this format, as ForeignContent; null if a new file always holds as much.
    std::string (*holds_more)(const std::filesystem::path& existing) = nullptr;
};

/// In the order in which they are asked. Each group is defined beside its readers.
std::span<const Format* const> all_formats();
const Format& npy_format();
std::span<const Format> picture_formats();
std::span<const Format> stack_formats();
/// Last, since GDAL is asked about whatever no other format knows.
std::span<const Format> raster_formats();

/// Throws a FileError if the path cannot be read.
Specimen specimen_of(const std::filesystem::path& path);

/// By content; null if no format with this role knows it.
const Format* find_format(const Specimen& specimen, Role role);

/// By suffix; null if no format with this role writes it.
const Format* find_output_format(const std::filesystem::path& path, Role role);

/// These throw a FileError that lists the formats which would do.
StoredArray open_array(const std::filesystem::path& path, const OpenOptions& options = {});
const Format& output_format(const std::filesystem::path& path, Role role);
NewArray create_array(const std::filesystem::path& path, const ArrayLayout& layout,
                      const CreateOptions& options = {});

/// What writers of this format give OutputFile: another kind of file, or one that holds more.
ForeignContent other_than(const Format& format);

/// The same for text whose first line `is_ours` accepts. `kind` is for messages: "a table of hits".
ForeignContent other_than_text(std::string kind,
                               std::function<bool(std::string_view line)> is_ours);

} // namespace powertrain::io
