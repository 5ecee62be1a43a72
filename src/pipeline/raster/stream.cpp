#include "pipeline/raster/stream.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "imaging/raster_batch.hpp"
#include "io/formats.hpp"
#include "support/pending_path.hpp"
#include "support/text.hpp"

namespace powertrain::pipeline::raster {
namespace {

/// Hands out a job's progress in shares, one step after another.
class ProgressShares {
public:
    explicit ProgressShares(const Progress& whole) : whole_(whole) {}

    /// For a step that takes `share` of what is left before `end`.
    Progress next(double share, double end) {
        const double begin = done_;
        done_ += share * (end - begin);
        return [this, begin, length = done_ - begin](std::size_t done, std::size_t total) {
            report(begin + length * static_cast<double>(done) / static_cast<double>(total));
        };
    }

    void report(double share) const {
        constexpr std::size_t steps = 10'000;
        if (whole_) {
            whole_(static_cast<std::size_t>(std::lround(share * steps)), steps);
        }
    }

private:
    const Progress& whole_;
    double done_ = 0;
};

/// A level that one pass writes and the next reads.
struct Spill {
    std::vector<Target> targets{};
    /// One for each target.
    std::vector<std::function<Reader()>> reopeners{};

    [[nodiscard]] Source reopen() const {
        return {reopeners[0](),
                reopeners.size() > 1 ? std::optional(reopeners[1]()) : std::nullopt};
    }
};

class LevelStream {
public:
    LevelStream(const Context& context, const Sink& sink, const StreamOptions& options)
        : context_(context), sink_(sink), options_(options), progress_(options.progress),
          budget_(runtime::memory_budget(context, options.memory)), spill_room_(budget_.total / 8) {
        budget_.total -= spill_room_ + spill_room_ / 3; // Each spill is a quarter of the last.
    }

    std::size_t run(const Source& source) {
        if (!sink_.targets.empty()) {
            run_from(rereads_rows(planned(source, 0)) ? unpacked(source) : source, 0);
        }
        sink_.commit(progress_.next(1, 1));
        progress_.report(1);
        return chunks_;
    }

private:
    [[nodiscard]] Pass planned(const Source& source, std::size_t level) const {
        const auto is_base = [](const Target& target) { return target.level == 0; };
        Pass pass{.source = source,
                  .turn = level == 0 ? options_.turn : nullptr,
                  .arithmetic = options_.arithmetic,
                  .sizes = std::span(options_.sizes).subspan(level),
                  .stores_base = level == 0 &&
                                 std::any_of(sink_.targets.begin(), sink_.targets.end(), is_base)};
        pass.plan(context_, sink_, budget_);
        return pass;
    }

    void run_from(const Source& source, std::size_t base_level) {
        const Pass pass = planned(source, base_level);
        const std::size_t last = base_level + pass.halvings();
        const bool goes_on = last + 1 < options_.sizes.size();
        const Spill rest = goes_on ? spill(source, pass) : Spill{};
        std::vector<Target> targets = rest.targets;
        for (const auto& [level, layer, writer] : sink_.targets) {
            if ((level > base_level || base_level == 0) && level <= last) {
                targets.push_back({level - base_level, layer, writer});
            }
        }
        execute(pass, targets, goes_on ? 1 - std::pow(0.25, pass.halvings()) : 1);
        if (goes_on) {
            run_from(rest.reopen(), last);
        }
    }

    /// Whether the chunks would decode each row of the source many times over: because they are
    /// narrow or turned, or overlap in a file that can only be read from its top.
    static bool rereads_rows(const Pass& pass) {
        const std::size_t rows_read =
            pass.grid.along(1) * pass.grid.along(2) * pass.source_chunk()[1];
        const std::size_t rows = pass.source.pixels.extent(1);
        const bool restarts =
            pass.source.pixels.storage().strand != nullptr && pass.grid.count() > 4;
        return pass.source.decodes_whole_rows && rows_read > (restarts ? 1 : 4) * rows;
    }

    Source unpacked(const Source& source) {
        const Size size{source.pixels.extent(2), source.pixels.extent(1)};
        Pass pass{.source = source, .sizes = {&size, 1}};
        pass.plan(context_, {}, budget_);
        const Spill copy = spill(source, pass);
        execute(pass, copy.targets, 0.3);
        return copy.reopen();
    }

    /// For the pass's last level.
    Spill spill(const Source& source, const Pass& pass) {
        Spill spill;
        for (const Layer layer : {Layer::pixels, Layer::mask}) {
            if (layer == Layer::mask && !source.mask) {
                break;
            }
            const Reader& like = layer == Layer::mask ? *source.mask : source.pixels;
            const ArrayLayout layout(like.dtype(),
                                     imaging::with_size(like.shape(), pass.sizes.back()));
            if (layout.bytes() <= spill_room_ / (source.mask ? 2 : 1)) {
                HostArray held(layout.dtype(), layout.shape());
                spill.targets.push_back({pass.halvings(), layer, held});
                spill.reopeners.emplace_back([held] { return held; });
                continue;
            }
            if (!scratch_) {
                scratch_.emplace(PendingPath::Beside{options_.output});
            }
            const std::filesystem::path path = scratch_->scratch() / concat(spills_++, ".npy");
            const io::NewArray file = io::create_array(path, layout);
            spill.targets.push_back({pass.halvings(), layer, file.writer});
            spill.reopeners.emplace_back([path, commit = file.commit] {
                commit();
                return io::open_array(path).reader;
            });
        }
        return spill;
    }

    void execute(const Pass& pass, std::span<const Target> targets, double share) {
        const std::size_t bytes = pass.bytes(context_);
        if (chunks_ == 0 && options_.memory > 0 && bytes > options_.memory) {
            context_.warn(concat("the smallest chunks take ", format_bytes(bytes),
                                 ", more than the ", format_bytes(options_.memory), " allowed"));
        }
        constexpr double before_commit = 0.95;
        pass.run(context_, targets, progress_.next(share, before_commit));
        chunks_ += pass.grid.count();
    }

    const Context& context_;
    const Sink& sink_;
    const StreamOptions& options_;
    ProgressShares progress_;
    runtime::MemoryBudget budget_;
    /// The most that a spill may take of host memory.
    std::size_t spill_room_;
    std::optional<PendingPath> scratch_;
    std::size_t spills_ = 0;
    std::size_t chunks_ = 0;
};

} // namespace

std::size_t stream_levels(const Context& context, const Source& source, const Sink& sink,
                          const StreamOptions& options) {
    return LevelStream(context, sink, options).run(source);
}

} // namespace powertrain::pipeline::raster
