#pragma once

#include <cstddef>
#include <filesystem>

#include "pipeline/raster/pass.hpp"

namespace powertrain::pipeline::raster {

struct StreamOptions {
    const imaging::TransformPlan* turn = nullptr;
    DownsampleOptions halving{};
    std::size_t levels = 1;
    /// Scratch files go beside it.
    std::filesystem::path output{};
    std::size_t memory = 0;
    Progress progress{};
    /// The share of the job that the sink's commit takes.
    double commit_share = 0;
};

/// Takes the source to the sink and commits that. A pass makes the few levels that its chunks can
/// give, and keeps the last for the next pass to start from. Returns the number of chunks.
std::size_t stream_levels(const Context& context, const Source& source, const Sink& sink,
                          const StreamOptions& options);

} // namespace powertrain::pipeline::raster
