#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "pipeline/raster/pass.hpp"

namespace powertrain::pipeline::raster {

struct StreamOptions {
    const imaging::TransformPlan* turn = nullptr;
    Arithmetic arithmetic{};
    /// Of each level.
    std::vector<Size> sizes{};
    /// Scratch files go beside it.
    std::filesystem::path output{};
    std::size_t memory = 0;
    Progress progress{};
};

/// Takes the source to the sink and commits that. A pass makes the few levels that its chunks can
/// give, and keeps the last for the next pass to start from. Returns the number of chunks.
std::size_t stream_levels(const Context& context, const Source& source, const Sink& sink,
                          const StreamOptions& options);

} // namespace powertrain::pipeline::raster
