#include <algorithm>
#include <atomic>
#include <mutex>

#include "pipeline/isochrone/receipt.hpp"
#include "pipeline/isochrone/smooth_tile.hpp"
#include "support/job_files.hpp"
#include "support/parallel.hpp"
#include "support/pending_path.hpp"
#include "support/require.hpp"
#include "support/stopwatch.hpp"

namespace powertrain::io {
namespace {

namespace fs = std::filesystem;

/// A run that was killed just after it moved a file into place left its workspace behind.
void clear_workspaces(const IsochroneTile& tile) {
    for (const fs::path& output : {tile.output, tile.preview, isochrone::Receipts::path_of(tile)}) {
        if (!output.empty()) {
            clear_abandoned_work(fs::absolute(output));
        }
    }
}

/// One thread inflates a tile's lists, so more cores help only by taking more tiles.
std::size_t tiles_at_once(std::optional<std::size_t> wanted) {
    require(wanted.value_or(1) > 0, "isochrone: the number of jobs must be at least 1");
    return wanted.value_or(std::clamp<std::size_t>(host_threads() / 4, 1, 4));
}

class TileBatch {
public:
    TileBatch(const Context& context, const IsochroneBatchOptions& options,
              const std::vector<IsochroneTile>& tiles)
        : context_(context), options_(options), tiles_(tiles), outcomes_(tiles.size()),
          receipts_(options.tile) {}

    /// Takes tiles until none is left. Several threads may.
    void work() {
        for (std::size_t index = next_++; index < tiles_.size() && !cancelled_; index = next_++) {
            outcomes_[index] = process(tiles_[index]);
            tell([&] {
                if (options_.on_tile) {
                    options_.on_tile(outcomes_[index]);
                }
                if (options_.progress) {
                    options_.progress(++ended_, tiles_.size());
                }
            });
        }
    }

    [[nodiscard]] const std::vector<IsochroneTileOutcome>& outcomes() const { return outcomes_; }

private:
    /// Calls the caller's callbacks, whose exceptions end the whole batch.
    template <class Call> void tell(const Call& call) {
        const std::lock_guard lock(telling_);
        try {
            call();
        } catch (...) {
            cancelled_ = true;
            throw;
        }
    }

    IsochroneTileOutcome process(const IsochroneTile& tile) {
        using Status = IsochroneTileOutcome::Status;
        bool telling = false;
        IsochroneOptions options = options_.tile;
        if (options.progress) {
            options.progress = [&](std::size_t done, std::size_t total) {
                telling = true;
                tell([&] { options_.tile.progress(done, total); });
                telling = false;
            };
        }
        const Stopwatch watch;
        IsochroneTileOutcome outcome{tile};
        try {
            const std::string sources = receipts_.sources_of(tile);
            if (!options_.overwrite && isochrone::Receipts::vouches_for(tile, sources)) {
                clear_workspaces(tile);
                return {tile, Status::skipped};
            }
            std::error_code reported_on_writing;
            fs::create_directories(tile.output.parent_path(), reported_on_writing);
            fs::create_directories(tile.preview.parent_path(), reported_on_writing);
            outcome.report = smooth_tile(context_, tile, options, travel_);
            isochrone::Receipts::write(tile, sources);
        } catch (const std::exception& error) {
            if (telling) {
                throw;
            }
            outcome.status = Status::failed;
            outcome.error = error.what();
        }
        outcome.seconds = watch.milliseconds() / 1000;
        return outcome;
    }

    const Context& context_;
    const IsochroneBatchOptions& options_;
    const std::vector<IsochroneTile>& tiles_;
    std::vector<IsochroneTileOutcome> outcomes_;
    isochrone::Receipts receipts_;
    isochrone::LastTravel travel_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> cancelled_ = false;
    std::mutex telling_;
    std::size_t ended_ = 0;
};

} // namespace

bool is_finished(const IsochroneTile& tile, const IsochroneOptions& options) {
    try {
        return isochrone::Receipts::vouches_for(tile,
                                                isochrone::Receipts(options).sources_of(tile));
    } catch (const FileError&) {
        return false;
    }
}

std::vector<IsochroneTileOutcome> smooth_listed_tiles(const Context& context,
                                                      const std::vector<IsochroneTile>& tiles,
                                                      const IsochroneBatchOptions& options) {
    const JobFiles job(options.overwrite);
    const std::size_t jobs = tiles_at_once(options.jobs);
    TileBatch batch(context, options, tiles);
    parallel_for(std::min(jobs, tiles.size()), [&](std::size_t /*job*/) { batch.work(); });
    return batch.outcomes();
}

std::vector<IsochroneTileOutcome>
smooth_isochrone_tiles(const Context& context, const fs::path& rasters, const fs::path& catchments,
                       const fs::path& outputs, const IsochroneBatchOptions& options) {
    isochrone::check_request(outputs, options.tile);
    return smooth_listed_tiles(
        context, find_isochrone_tiles(rasters, catchments, outputs, options.tile.preview), options);
}

} // namespace powertrain::io
