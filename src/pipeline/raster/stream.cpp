#include "pipeline/raster/stream.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "imaging/raster_batch.hpp"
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

/// An image that one pass writes and the next reads.
struct Spill {
    Sink sink;
    std::function<Source()> reopen;
};

class LevelStream {
public:
    LevelStream(const Context& context, const Sink& sink, const StreamOptions& options)
        : context_(context), sink_(sink), options_(options), progress_(options.progress),
          budget_(runtime::memory_budget(context, options.memory)), spill_room_(budget_.total / 8) {
        budget_.total -= spill_room_ + spill_room_ / 3; // Each spill is a quarter of the last.
    }

    std::size_t run(Source source) {
        if (sink_.first_level < options_.levels) {
            if (rereads_rows(planned(source, 0))) {
                source = unpacked(source);
            }
            run_from(source, 0);
        }
        sink_.commit(progress_.next(1, 1));
        progress_.report(1);
        return chunks_;
    }

private:
    [[nodiscard]] Pass planned(const Source& source, std::size_t level) const {
        Pass pass{.source = source,
                  .turn = level == 0 ? options_.turn : nullptr,
                  .halving = options_.halving,
                  .halvings = options_.levels - 1 - level,
                  .base_level = level,
                  .stores_base = level == 0 && sink_.first_level == 0};
        pass.plan(sink_.alignment, budget_);
        return pass;
    }

    void run_from(const Source& source, std::size_t base_level) {
        const Pass pass = planned(source, base_level);
        const std::size_t level = base_level + pass.halvings;
        if (level + 1 == options_.levels) {
            execute(pass, sink_, 1);
            return;
        }
        const Spill rest = spill(source.dtype, halved(pass.grid.whole, pass.halvings), level);
        const Sink both{[&](std::size_t number, const Shape& origin, const HostView& block) {
            sink_.write(number, origin, block);
            if (number == level) {
                rest.sink.write(0, origin, block);
            }
        }};
        execute(pass, both, 1 - std::pow(0.25, pass.halvings));
        rest.sink.commit({});
        run_from(rest.reopen(), level);
    }

    /// Whether narrow or turned chunks would decode each row of the source many times over.
    static bool rereads_rows(const Pass& pass) {
        const Shape whole = imaging::nhwc_shape(pass.source.shape);
        const std::size_t rows_read =
            pass.grid.along(1) * pass.grid.along(2) * pass.source_chunk()[1];
        return pass.source.decodes_whole_rows && rows_read > 4 * whole[1];
    }

    Source unpacked(const Source& source) {
        Pass pass{.source = source};
        pass.plan(1, budget_);
        const Spill copy = spill(source.dtype, pass.grid.whole, 0);
        execute(pass, copy.sink, 0.3);
        copy.sink.commit({});
        return copy.reopen();
    }

    Spill spill(DType dtype, const Shape& shape, std::size_t level) {
        if (shape.size() * size_of(dtype) <= spill_room_) {
            const HostArray pixels(dtype, shape);
            return {memory_sink(pixels), [pixels] { return memory_source(pixels); }};
        }
        if (!scratch_) {
            scratch_.emplace(PendingPath::Beside{options_.output});
        }
        const std::filesystem::path path = scratch_->scratch() / concat("level_", level, ".npy");
        return {npy_sink(path, dtype, shape), [path] { return npy_source(path); }};
    }

    void execute(const Pass& pass, const Sink& sink, double share) {
        if (chunks_ == 0 && options_.memory > 0 && pass.bytes() > options_.memory) {
            context_.warn(concat("the smallest chunks take ", format_bytes(pass.bytes()),
                                 ", more than the ", format_bytes(options_.memory), " allowed"));
        }
        pass.run(context_, sink, progress_.next(share, 1 - options_.commit_share));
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
    std::size_t chunks_ = 0;
};

} // namespace

std::size_t stream_levels(const Context& context, const Source& source, const Sink& sink,
                          const StreamOptions& options) {
    return LevelStream(context, sink, options).run(source);
}

} // namespace powertrain::pipeline::raster
