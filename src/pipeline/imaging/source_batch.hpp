#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "pipeline/imaging/resize_source.hpp"
#include "support/function_ref.hpp"

namespace powertrain::io {

/// The files of a batch, of which some may be bad: by their headers, or only once they are decoded.
class SourceBatch {
public:
    /// Reads every header.
    SourceBatch(const Context& context, std::span<const std::filesystem::path> paths,
                const ResizeFileOptions& job);

    /// Runs `work` on the good sources, and adds those skipped to its report. If it meets a bad
    /// one, all others are tried. Then one error names them, or `work` starts again without them.
    ResizeReport run(FunctionRef<ResizeReport(std::span<const PictureSource>)> work);

    /// `work` reads its source `index` through this.
    [[nodiscard]] Reader watched(std::size_t index, const Reader& picture);

private:
    struct Entry {
        std::filesystem::path path;
        /// Empty while it is good.
        std::string problem{};
        bool decoded = false;
    };

    void decode_the_rest();
    /// Returns whether there were any.
    bool drop_bad_sources();
    [[noreturn]] void fail() const;

    const Context& context_;
    const ResizeFileOptions& job_;
    /// Of the same length and order.
    std::vector<Entry> entries_;
    std::vector<PictureSource> sources_;
    std::vector<Entry> bad_;
};

} // namespace powertrain::io
