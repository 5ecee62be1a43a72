#include "io/gdal/tiff_assembly.hpp"

#include <algorithm>
#include <cstring>

#include "support/input_file.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::io::gdal {
namespace {

/// Tells GDAL, which then needs one request for a tile and its mask, how a COG is laid out.
std::string cog_preamble(bool masks) {
    // The space leaves room for an editor to make it YES.
    const std::string layout =
        concat("LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n",
               "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ",
               masks ? "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" : "");
    return concat("GDAL_STRUCTURAL_METADATA_SIZE=000", layout.size(), " bytes\n", layout);
}

/// The user knows the output, and not its scratch file.
void blaming(const std::filesystem::path& output, FunctionRef<void()> work) {
    try {
        work();
    } catch (const FileError& error) {
        const std::string_view message = error.what();
        const std::size_t problem = message.rfind(": cannot ");
        throw FileError(output.string(),
                        std::string(message.substr(problem < message.size() ? problem + 2 : 0)));
    }
}

} // namespace

TiffAssembly::TiffAssembly(const std::filesystem::path& path, const ForeignContent& foreign,
                           std::vector<TiffImage> images, Form form)
    : path_(path), file_(path, foreign), images_(std::move(images)), form_(form) {
    bool sizes_known = true;
    for (const TiffImage& image : images_) {
        std::vector<Placed>& blocks = placed_.emplace_back(image.blocks);
        for (std::size_t block = 0; block < image.blocks; ++block) {
            blocks[block].stored = image.copied_from != nullptr ? image.copied_from->blocks()[block]
                                                                : StoredBlock{0, image.fixed_bytes};
        }
        sizes_known &= image.copied_from != nullptr || image.fixed_bytes > 0;
    }
    if (sizes_known) {
        lay_out();
    } else {
        spool_.emplace(scratch_.emplace(PendingPath::Beside{path}).scratch() / "tiles");
    }
}

void TiffAssembly::store(std::size_t image, std::size_t block, std::string_view bytes) {
    Placed& placed = placed_[image][block];
    if (spool_) {
        const std::lock_guard lock(spool_mutex_);
        blaming(path_, [&] { spool_->write(bytes); });
        placed.stored = {spooled_, bytes.size()};
        spooled_ += bytes.size();
    } else if (form_.cog) {
        std::string framed = std::string(margin(), '\0').append(bytes).append(margin(), '\0');
        fill_margins(framed.data() + margin(), bytes.size());
        file_.write_at(placed.position - margin(), framed.data(), framed.size());
    } else {
        file_.write_at(placed.position, bytes.data(), bytes.size());
    }
}

void TiffAssembly::replace_directory(TiffDirectory directory) {
    require(spool_.has_value(), path_.string(), ": an uncompressed TIFF takes its tags first");
    images_.front().directory = std::move(directory);
}

std::vector<TiffAssembly::BlockIndex> TiffAssembly::file_order() const {
    std::vector<BlockIndex> order;
    // A COG starts with its smallest level, and has each tile's mask right behind it.
    const std::size_t together = form_.cog && form_.masks ? 2 : 1;
    for (std::size_t done = 0; done < images_.size(); done += together) {
        const std::size_t first = form_.cog ? images_.size() - together - done : done;
        for (std::size_t block = 0; block < images_[first].blocks; ++block) {
            for (std::size_t image = first; image < first + together; ++image) {
                if (placed_[image][block].stored.bytes > 0) {
                    order.push_back({image, block});
                }
            }
        }
    }
    return order;
}

std::string TiffAssembly::head(bool big) const {
    // As GDAL writes them: level 0 with its mask, the overviews, and last their masks.
    std::vector<TiffDirectory> chain;
    std::vector<TiffDirectory> overview_masks;
    for (std::size_t image = 0; image < images_.size(); ++image) {
        std::vector<std::uint64_t> positions;
        std::vector<std::uint64_t> sizes;
        for (const Placed& placed : placed_[image]) {
            positions.push_back(placed.position);
            sizes.push_back(placed.stored.bytes);
        }
        TiffDirectory& directory =
            (form_.masks && image > 1 && image % 2 == 1 ? overview_masks : chain)
                .emplace_back(images_[image].directory);
        directory.set(directory.offsets_tag(), positions, big ? 8 : 4);
        directory.set(directory.bytes_tag(), sizes, big ? 8 : 4);
    }
    chain.insert(chain.end(), overview_masks.begin(), overview_masks.end());
    return format_tiff_head(chain, big, form_.cog ? cog_preamble(form_.masks) : "");
}

void TiffAssembly::lay_out() {
    const std::vector<BlockIndex> order = file_order();
    std::uint64_t data_bytes = 0;
    for (const auto [image, block] : order) {
        data_bytes += placed_[image][block].stored.bytes + 2 * margin();
    }
    const bool big = form_.big || head(false).size() + data_bytes > UINT32_MAX;
    std::uint64_t end = head(big).size();
    for (const auto [image, block] : order) {
        placed_[image][block].position = end + margin();
        end += placed_[image][block].stored.bytes + 2 * margin();
    }
    file_.reserve(end);
    const std::string text = head(big);
    file_.write_at(0, text.data(), text.size());
}

void TiffAssembly::fill_margins(char* block, std::size_t bytes) const {
    for (std::size_t index = 0; index < margin(); ++index) {
        (block - margin())[index] = static_cast<char>(bytes >> (8 * index));
    }
    std::memcpy(block + bytes, block + bytes - margin(), margin());
}

void TiffAssembly::move_in(std::span<const BlockIndex> run, const TiffParser::ReadAt& read_spool) {
    const Placed& last = placed_[run.back().image][run.back().block];
    const std::uint64_t begin = placed_[run.front().image][run.front().block].position - margin();
    const HostArray buffer(DType::u8, {last.position + last.stored.bytes + margin() - begin});
    for (const auto [image, block] : run) {
        const Placed& placed = placed_[image][block];
        char* const to = static_cast<char*>(buffer.data()) + (placed.position - begin);
        if (const StoredTiff* const original = images_[image].copied_from) {
            original->read_block(placed.stored, to);
        } else {
            read_spool(placed.stored.position, to, placed.stored.bytes);
        }
        fill_margins(to, placed.stored.bytes);
    }
    file_.write_at(begin, buffer.data(), buffer.bytes());
}

void TiffAssembly::finish(const Progress& progress) {
    std::optional<InputFile> spool;
    if (spool_ && scratch_) {
        blaming(path_, [&] { spool_->commit(); });
        const UnnotedReads unnoted;
        spool.emplace(scratch_->scratch() / "tiles");
        lay_out();
    }
    constexpr std::uint64_t run_bytes = std::uint64_t{1} << 20U;
    std::vector<std::vector<BlockIndex>> runs;
    std::uint64_t run_begin = 0;
    std::uint64_t run_end = 0;
    for (const BlockIndex index : file_order()) {
        const Placed& placed = placed_[index.image][index.block];
        if (spool || images_[index.image].copied_from != nullptr) {
            if (placed.position != run_end || run_end - run_begin >= run_bytes) {
                runs.emplace_back();
                run_begin = placed.position;
            }
            runs.back().push_back(index);
            run_end = placed.position + placed.stored.bytes + 2 * margin();
        }
    }
    const TiffParser::ReadAt read_spool = [&](std::uint64_t position, void* data,
                                              std::size_t bytes) {
        spool.value().read_at(position, data, bytes);
    };
    // Progress is heard on this thread alone.
    const std::size_t batch = 16 * host_threads();
    for (std::size_t first = 0; first < runs.size(); first += batch) {
        if (progress) {
            progress(first, runs.size());
        }
        parallel_for(std::min(batch, runs.size() - first),
                     [&](std::size_t run) { move_in(runs[first + run], read_spool); });
    }
    spool_.reset();
    scratch_.reset();
}

} // namespace powertrain::io::gdal
