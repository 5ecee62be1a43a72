#include "pipeline/sinogram/scratch_stack.hpp"

#include <atomic>
#include <deque>

#include "io/file_runs.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"
#include "support/pending_path.hpp"
#include "support/task_queue.hpp"

namespace powertrain::io {

/// The frames take turns among several files, since the system lets one thread at a time write
/// each.
struct ScratchStack::Files {
    Files(const std::filesystem::path& near, const ArrayLayout& whole)
        : place(PendingPath::Beside{near}), layout(whole),
          count(std::min<std::size_t>({whole.extent(0), 2 * host_threads(), 32})) {
        while (written.size() < count) {
            written.emplace_back(path_of(written.size()));
        }
    }

    Files(const Files&) = delete;
    Files& operator=(const Files&) = delete;

    // Freeing gigabytes takes one thread a while.
    ~Files() {
        written.clear();
        read.clear();
        parallel_for(count, [&](std::size_t index) {
            std::error_code ignored;
            std::filesystem::remove(path_of(index), ignored);
        });
    }

    [[nodiscard]] std::filesystem::path path_of(std::size_t index) const {
        return place.scratch() / concat("frames-", index);
    }

    /// Calls `move(file, position, data, bytes)` for each run of a contiguous part.
    template <class Move>
    void for_each_run(const Shape& origin, const HostView& part, const Move& move) const {
        const ArrayLayout frame(layout.dtype(), {layout.extent(1), layout.extent(2)});
        for (std::size_t index = origin[0]; index < origin[0] + part.extent(0); ++index) {
            const HostView own = part.select(0, index - origin[0]);
            auto* const data = static_cast<std::byte*>(const_cast<void*>(own.data()));
            for_each_file_run(frame, {origin[1], origin[2]}, own.shape(),
                              [&](std::size_t in_frame, std::size_t in_part, std::size_t bytes) {
                                  move(index % count, index / count * frame.bytes() + in_frame,
                                       data + in_part, bytes);
                              });
        }
    }

    PendingPath place;
    ArrayLayout layout;
    std::size_t count;
    std::deque<OutputFile> written;
    std::deque<InputFile> read;
};

ScratchStack::ScratchStack(const std::filesystem::path& near, const ArrayLayout& layout)
    : files_(std::make_shared<Files>(near, layout)) {}

Writer ScratchStack::writer() const {
    const auto write = [files = files_](const Shape& origin, const HostView& part) {
        files->for_each_run(origin, part, [&](std::size_t file, auto... run) {
            files->written[file].write_at(run...);
        });
    };
    return {files_->layout.dtype(), files_->layout.shape(), write};
}

Reader ScratchStack::reader() const {
    const UnnotedReads unnoted;
    for (OutputFile& file : files_->written) {
        file.commit();
        files_->read.emplace_back(files_->path_of(files_->read.size()));
    }
    files_->written.clear();
    const auto read = [files = files_](const Shape& origin, const MutableHostView& out) {
        files->for_each_run(
            origin, out, [&](std::size_t file, auto... run) { files->read[file].read_at(run...); });
    };
    return {files_->layout.dtype(), files_->layout.shape(), read};
}

namespace {

/// Some rows of the frames, and where they start in the scratch stack.
struct KeptRows {
    Slab rows;
    std::size_t place;
};

std::vector<KeptRows> joined_rows(std::vector<Slab> rows) {
    std::sort(rows.begin(), rows.end(),
              [](auto one, auto other) { return one.begin < other.begin; });
    std::vector<KeptRows> kept{{rows.front(), 0}};
    for (const Slab& next : rows) {
        const KeptRows last = kept.back();
        if (next.begin <= last.rows.end()) {
            kept.back().rows.count = std::max(last.rows.end(), next.end()) - last.rows.begin;
        } else {
            kept.push_back({next, last.place + last.rows.count});
        }
    }
    return kept;
}

/// The part of `rows` that lies in `within`; it may be empty.
Slab common_rows(const Slab& rows, const Slab& within) {
    const std::size_t begin = std::max(rows.begin, within.begin);
    return {begin, std::max(std::min(rows.end(), within.end()), begin) - begin};
}

/// Copies the kept rows of some frames, decoding `band` rows at a time.
void copy_kept_rows(const Reader& frames, const Writer& out, const std::vector<KeptRows>& kept,
                    std::size_t band, const MutableHostView& buffer) {
    for (std::size_t top = 0; top < frames.extent(1); top += band) {
        std::vector<KeptRows> parts;
        for (const auto& [rows, place] : kept) {
            if (const Slab part = common_rows(rows, {top, band}); part.count > 0) {
                parts.push_back({part, place + part.begin - rows.begin});
            }
        }
        if (parts.empty()) {
            continue;
        }
        const std::size_t first = parts.front().rows.begin;
        const Shape shape{frames.extent(0), parts.back().rows.end() - first, frames.extent(2)};
        const MutableHostView block(buffer.data(), {frames.dtype(), shape});
        frames.read({0, first, 0}, block);
        for (const auto& [rows, place] : parts) {
            out.write({0, place, 0}, block.slice(1, rows.begin - first, rows.end() - first));
        }
    }
}

} // namespace

Reader unpacked(const Reader& frames, std::vector<Slab> rows, const std::filesystem::path& near,
                std::size_t memory, const Progress& progress) {
    const std::vector<KeptRows> kept = joined_rows(std::move(rows));
    const std::size_t count = frames.extent(0);
    const ScratchStack scratch(
        near,
        {frames.dtype(), {count, kept.back().place + kept.back().rows.count, frames.extent(2)}});
    const Writer out = scratch.writer();
    const Shape block{std::min(frames.storage().block[0], count),
                      std::min(frames.storage().block[1], frames.extent(1)), frames.extent(2)};
    const std::size_t steps = ceil_div(count, block[0]);
    // Each holds a block, and about two more while it decodes one.
    const std::size_t workers = std::clamp<std::size_t>(
        memory / (3 * block.size() * size_of(frames.dtype())), 1, std::min(host_threads(), steps));
    std::vector<HostArray> buffers;
    while (buffers.size() < workers) {
        buffers.emplace_back(frames.dtype(), block);
    }

    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> done = 0;
    std::function<void(std::size_t)> work;
    TaskQueue tasks(workers);
    const auto add_task = [&tasks, &work](std::size_t worker) {
        tasks.add({{[&work, worker] { work(worker); }}});
    };
    // A task for each step lets this thread report, and cancel, between them.
    work = [&, add_task](std::size_t worker) {
        if (const std::size_t step = next++; step < steps) {
            const std::size_t first = step * block[0];
            const std::size_t end = std::min(first + block[0], count);
            copy_kept_rows(frames.slice(0, first, end), out.slice(0, first, end), kept, block[1],
                           buffers[worker]);
            done += end - first;
            add_task(worker);
        }
    };
    for (std::size_t worker = 0; worker < workers; ++worker) {
        add_task(worker);
    }
    for (std::size_t told = 0; told < count; told = done) {
        progress(told, count);
        tasks.wait_until([&] { return done >= std::min(told + ceil_div(count, 50), count); });
    }

    const auto read = [frames, kept, copy = scratch.reader()](const Shape& origin,
                                                              const MutableHostView& part) {
        for (const auto& [held, place] : kept) {
            if (held.holds({origin[1], part.extent(1)})) {
                copy.read({origin[0], place + origin[1] - held.begin, origin[2]}, part);
                return;
            }
        }
        frames.read(origin, part);
    };
    return {frames.dtype(), frames.shape(), read};
}

} // namespace powertrain::io
