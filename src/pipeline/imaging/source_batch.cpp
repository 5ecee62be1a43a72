#include "pipeline/imaging/source_batch.hpp"

#include <algorithm>

#include "runtime/driver.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::io {

SourceBatch::SourceBatch(const Context& context, std::span<const std::filesystem::path> paths,
                         const ResizeFileOptions& job)
    : context_(context), job_(job), entries_(paths.size()), sources_(paths.size()) {
    require(!paths.empty(), "resize: the batch has no pictures");
    parallel_for(paths.size(), [&](std::size_t index) {
        const std::filesystem::path& path = entries_[index].path = paths[index];
        try {
            sources_[index] = with_file_closed(open_source(path, job.resize), job.resize);
            check_fit_for_batch(sources_[index], job);
        } catch (const FileError& problem) {
            entries_[index].problem = problem.what();
        }
    });
    drop_bad_sources();
}

Reader SourceBatch::watched(std::size_t index, const Reader& picture) {
    const auto read = [picture, &entry = entries_[index]](const Shape& origin,
                                                          const MutableHostView& out) {
        try {
            picture.read(origin, out);
            entry.decoded = true;
        } catch (const FileError& problem) {
            entry.problem = problem.what();
            throw;
        }
    };
    return {picture.dtype(), picture.shape(), read, {.block = picture.shape()}};
}

ResizeReport SourceBatch::run(FunctionRef<ResizeReport(std::span<const PictureSource>)> work) {
    while (!sources_.empty() && (bad_.empty() || job_.skip_bad)) {
        try {
            ResizeReport report = work(sources_);
            for (const Entry& entry : bad_) {
                context_.warn("left out " + entry.problem);
                report.skipped.push_back(entry.path);
            }
            return report;
        } catch (const FileError&) {
            if (!drop_bad_sources()) {
                throw;
            }
        }
        decode_the_rest();
    }
    decode_the_rest();
    fail();
}

void SourceBatch::decode_the_rest() {
    const std::size_t budget = runtime::memory_budget(context_, job_.memory).total;
    for (std::size_t first = 0, end = 0; first < sources_.size(); first = end) {
        for (std::size_t bytes = 0; end < sources_.size() && end - first < 16 * host_threads();
             ++end) {
            bytes += entries_[end].decoded ? 0 : sources_[end].stored.reader.bytes();
            if (bytes > budget && end > first) {
                break;
            }
        }
        parallel_for(end - first, [&](std::size_t offset) {
            try {
                if (const std::size_t index = first + offset; !entries_[index].decoded) {
                    static_cast<void>(watched(index, sources_[index].stored.reader).read_all());
                }
            } catch (const FileError&) { // The entry has it.
            }
        });
        if (job_.progress) {
            job_.progress(end, sources_.size());
        }
    }
    drop_bad_sources();
}

bool SourceBatch::drop_bad_sources() {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        if (!entries_[index].problem.empty()) {
            bad_.push_back(entries_[index]);
        } else if (kept++ != index) {
            entries_[kept - 1] = std::move(entries_[index]);
            sources_[kept - 1] = std::move(sources_[index]);
        }
    }
    const bool dropped = kept < entries_.size();
    entries_.resize(kept);
    sources_.resize(kept);
    std::sort(bad_.begin(), bad_.end(),
              [](const Entry& first, const Entry& second) { return first.path < second.path; });
    return dropped;
}

void SourceBatch::fail() const {
    std::string problems;
    for (const Entry& entry : bad_) {
        problems += "\n  " + entry.problem;
    }
    const bool may_skip = !sources_.empty() && job_.boxes.empty();
    throw FileError("resize", concat(bad_.size(), " of ", bad_.size() + sources_.size(),
                                     " files cannot be used",
                                     may_skip ? "; --skip-bad leaves them out:" : ":", problems));
}

} // namespace powertrain::io
