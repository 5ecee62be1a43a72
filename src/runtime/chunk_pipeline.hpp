#pragma once

#include <cstddef>
#include <functional>

#include <powertrain/context.hpp>
#include <powertrain/progress.hpp>

#include "runtime/driver.hpp"

namespace powertrain::runtime {

/// The caller keeps this many input buffers, and as many output buffers (Context::pinned).
inline constexpr std::size_t pipeline_slots = 2;

/// `slot` is `chunk % pipeline_slots`. Each stage sees the chunks in order, on one thread.
struct ChunkStages {
    using Stage = std::function<void(std::size_t chunk, std::size_t slot)>;

    /// Fills the slot's input buffer. Runs on a thread of its own.
    Stage read{};
    /// Uploads that, launches, and downloads to the slot's output buffer. Runs on the caller's.
    Stage compute{};
    /// Stores the slot's output buffer. Runs on a thread of its own. May be empty, as may `read`.
    Stage write{};
};

/// Overlaps the three stages over `chunks` chunks. The first error stops all and is rethrown.
/// `progress` is called on the caller's thread.
void run_chunks(std::size_t chunks, const ChunkStages& stages, const Progress& progress = {});

} // namespace powertrain::runtime
