#include "io/gdal/tiff_frame.hpp"

#include <powertrain/error.hpp>

#include "io/gdal/api.hpp"
#include "support/escape.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::io::gdal {
namespace {

/// The patched file, as GDAL's /vsisparse/ describes one.
std::string sparse_description(const TiffFrame& frame, const TiffPage& page) {
    const auto region = [](const char* kind, std::uint64_t begin, std::uint64_t end,
                           const std::string& content) {
        return concat('<', kind, "><DestinationOffset>", begin,
                      "</DestinationOffset><RegionLength>", end - begin, "</RegionLength>", content,
                      "</", kind, '>');
    };
    const auto original = [&](std::uint64_t begin, std::uint64_t end) {
        return region("SubfileRegion", begin, end,
                      concat("<Filename>", escape_markup(frame.file), "</Filename><SourceOffset>",
                             begin, "</SourceOffset>"));
    };
    std::string text = concat("<VSISparseFile><Length>", frame.file_bytes, "</Length>");
    std::uint64_t done = 0;
    for (const BytePatch& patch : page) {
        text += original(done, patch.position);
        done = patch.position;
        for (const unsigned char byte : patch.bytes) {
            text +=
                region("ConstantRegion", done, done + 1, concat("<Value>", int{byte}, "</Value>"));
            ++done;
        }
    }
    return concat(text, original(done, frame.file_bytes), "</VSISparseFile>");
}

/// Shows GDAL some text as a file while it lives.
class MemoryFile {
public:
    explicit MemoryFile(std::string text)
        : text_(std::move(text)),
          path_(concat("/vsimem/powertrain-", reinterpret_cast<std::uintptr_t>(this), ".xml")) {
        VSIFCloseL(VSIFileFromMemBuffer(path_.c_str(), reinterpret_cast<GByte*>(text_.data()),
                                        text_.size(), FALSE));
    }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { VSIUnlink(path_.c_str()); }

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string text_;
    std::string path_;
};

} // namespace

void TiffFrame::open(FunctionRef<void(const RasterReader&)> use) const {
    const ErrorTrap registered(name);
    // GDAL would list the folder for side files each time it opens one of its thousands of frames.
    const ThreadSetting no_listing("GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR");
    std::optional<MemoryFile> description;
    const std::string path =
        page ? "/vsisparse/" + description.emplace(sparse_description(*this, *page)).path() : file;
    try {
        const RasterReader reader(path);
        if (reader.shape()[2] != 1) {
            throw FileError(path, concat("has ", reader.shape()[2], " bands, but a frame has one"));
        }
        use(reader);
    } catch (const FileError& error) {
        if (const std::string message = error.what(); message.starts_with(path + ": ")) {
            throw FileError(name, message.substr(path.size() + 2));
        }
        throw;
    }
}

std::vector<TiffFrame> frames_of_tiff(const std::string& path) {
    const InputFile file(path);
    const std::vector<TiffPage> pages =
        tiff_pages(path, file.size(), [&](std::uint64_t position, void* data, std::size_t bytes) {
            file.read_at(position, data, bytes);
        });
    const std::string whole = std::filesystem::absolute(path).string();
    if (pages.size() == 1) {
        return {{path, whole, file.size(), std::nullopt}};
    }
    std::vector<TiffFrame> frames;
    frames.reserve(pages.size());
    for (const TiffPage& page : pages) {
        frames.push_back({concat(path, ", page ", frames.size() + 1), whole, file.size(), page});
    }
    return frames;
}

} // namespace powertrain::io::gdal
