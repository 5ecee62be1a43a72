#pragma once

#include <cstddef>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <powertrain/progress.hpp>

#include "io/gdal/stored_tiff.hpp"
#include "support/output_file.hpp"
#include "support/pending_path.hpp"

namespace powertrain::io::gdal {

/// The pixels or the mask of one level.
struct TiffImage {
    TiffDirectory directory{};
    std::size_t blocks = 0;
    /// The size of each block, if that is known beforehand.
    std::size_t fixed_bytes = 0;
    /// The file whose blocks it takes as they are, or null.
    const StoredTiff* copied_from = nullptr;
};

/// Puts a TIFF together from encoded blocks that come in any order, from any thread. The file does
/// not depend on that order: blocks of unknown size wait in a scratch file until the commit.
class TiffAssembly {
public:
    struct Form {
        bool cog = false;
        /// Each level has two images: its pixels, then its mask.
        bool masks = false;
        /// A BigTIFF even below 4 GiB.
        bool big = false;
    };

    /// `images` start with the largest level.
    TiffAssembly(const std::filesystem::path& path, const ForeignContent& foreign,
                 std::vector<TiffImage> images, Form form);

    void store(std::size_t image, std::size_t block, std::string_view bytes);

    /// For the first image, and only if some are compressed.
    void replace_directory(TiffDirectory directory);

    /// Writes all that is left. After it, only `commit` can fail.
    void finish(const Progress& progress);
    void commit() { file_.commit(); }

private:
    struct Placed {
        /// In the scratch file, or the file that it is copied from.
        StoredBlock stored{};
        std::uint64_t position = 0;
    };
    struct BlockIndex {
        std::size_t image;
        std::size_t block;
    };

    [[nodiscard]] std::vector<BlockIndex> file_order() const;
    [[nodiscard]] std::string head(bool big) const;
    /// Gives each block its position, and writes the head.
    void lay_out();
    /// In a COG, a block has its size before it and its last four bytes again after it.
    [[nodiscard]] std::size_t margin() const { return form_.cog ? 4 : 0; }
    void fill_margins(char* block, std::size_t bytes) const;
    void move_in(std::span<const BlockIndex> run, const TiffParser::ReadAt& read_spool);

    std::filesystem::path path_;
    OutputFile file_;
    std::vector<TiffImage> images_;
    Form form_;
    std::vector<std::vector<Placed>> placed_;
    std::optional<PendingPath> scratch_;
    std::optional<OutputFile> spool_;
    std::uint64_t spooled_ = 0;
    std::mutex spool_mutex_;
};

} // namespace powertrain::io::gdal
