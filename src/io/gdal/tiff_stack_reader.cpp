#include <algorithm>
#include <string>
#include <vector>

#include <powertrain/error.hpp>

#include "io/gdal/raster_api.hpp"
#include "io/gdal/tiff_frame.hpp"
#include "io/gdal/tiff_stack.hpp"
#include "support/input_file.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

/// Opening a frame takes about as long as reading this many bytes of it.
constexpr std::size_t opening_bytes = std::size_t{1} << 20U;

/// ImageJ saves a stack of over 4 GiB with a directory for the first frame only.
void refuse_hidden_frames(const RasterReader& first, std::size_t frames) {
    const ErrorTrap quiet(first.path().string());
    const char* text =
        GDALGetMetadataItem(first.dataset().get(), "TIFFTAG_IMAGEDESCRIPTION", nullptr);
    for (const std::string_view line : split(text != nullptr ? text : "", '\n')) {
        if (frames == 1 && line.starts_with("images=") && parse_integer(line.substr(7)) > 1) {
            throw FileError(
                first.path().string(),
                concat("is an ImageJ stack of ", line.substr(7),
                       " frames with only one TIFF page: save it as an image sequence"));
        }
    }
}

FrameStack stack_of_frames(const std::string& name, const std::vector<TiffFrame>& frames) {
    FrameStack stack{.name = name, .single_image = frames.size() == 1};
    frames.front().open([&](const RasterReader& first) {
        refuse_hidden_frames(first, frames.size());
        stack.dtype = first.dtype();
        stack.shape = frame_stack_shape(name, {frames.size(), first.shape()[0], first.shape()[1]});
        stack.rows_at_once = std::max(first.storage().block_height,
                                      opening_bytes / (stack.shape[2] * size_of(stack.dtype)));
    });
    stack.read = [frames, dtype = stack.dtype, shape = Shape{stack.shape[1], stack.shape[2], 1}](
                     std::size_t frame, std::size_t row, const MutableHostView& out) {
        parallel_for(out.extent(0), [&](std::size_t index) {
            frames[frame + index].open([&](const RasterReader& reader) {
                if (reader.shape() != shape || reader.dtype() != dtype) {
                    throw FileError(reader.path().string(),
                                    concat("is ", reader.shape()[1], 'x', reader.shape()[0], ' ',
                                           reader.dtype(), ", but the first frame is ", shape[1],
                                           'x', shape[0], ' ', dtype));
                }
                reader.read({row, 0, 0},
                            out.select(0, index).reshape({out.extent(1), shape[1], 1}));
            });
        });
    };
    return stack;
}

std::vector<std::string> tiffs_in(const std::filesystem::path& folder) {
    std::vector<std::pair<std::string, std::string>> keyed;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        const std::string extension = extension_of(name);
        if ((extension == ".tif" || extension == ".tiff") && !name.starts_with('.')) {
            keyed.emplace_back(lower_case(natural_key(name)) + name, entry->path().string());
        }
    }
    if (error || keyed.empty()) {
        throw FileError(folder.string(), error ? error.message() : "holds no .tif or .tiff files");
    }
    std::sort(keyed.begin(), keyed.end());
    std::vector<std::string> files(keyed.size());
    std::transform(keyed.begin(), keyed.end(), files.begin(),
                   [](const auto& file) { return file.second; });
    return files;
}

FrameStack stack_of_pages(const std::string& name, const std::vector<std::string>& files) {
    std::vector<TiffFrame> frames;
    for (const std::string& file : files) {
        const std::vector<TiffFrame> pages = frames_of_tiff(file);
        frames.insert(frames.end(), pages.begin(), pages.end());
    }
    return stack_of_frames(name, frames);
}

/// Removes the files whose names hold one of the words, unless all do: then it names the sample.
std::optional<FrameStack> take_named(std::vector<std::string>& files, const std::string& name,
                                     std::initializer_list<std::string_view> words) {
    const auto named = std::stable_partition(files.begin(), files.end(), [&](const auto& file) {
        const std::string stem = lower_case(std::filesystem::path(file).stem().string());
        return std::none_of(words.begin(), words.end(),
                            [&](auto word) { return stem.find(word) != std::string::npos; });
    });
    if (named == files.begin() || named == files.end()) {
        return std::nullopt;
    }
    FrameStack stack = stack_of_pages(name, {named, files.end()});
    files.erase(named, files.end());
    return stack;
}

bool is_folder(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

} // namespace

FrameStack open_tiff_frames(const std::filesystem::path& path) {
    return stack_of_pages(path.string(),
                          is_folder(path) ? tiffs_in(path) : std::vector{path.string()});
}

ScanFile open_tiff_scan(const std::filesystem::path& path) {
    if (!is_folder(path)) {
        return {.format = "TIFF", .data = open_tiff_frames(path)};
    }
    std::vector<std::string> files = tiffs_in(path);
    ScanFile scan{.format = "TIFF"};
    scan.darks = take_named(files, path.string() + ": the darks", {"dark"});
    scan.flats = take_named(files, path.string() + ": the flats", {"flat", "white"});
    scan.data = stack_of_pages(path.string(), files);
    return scan;
}

} // namespace powertrain::io::gdal
