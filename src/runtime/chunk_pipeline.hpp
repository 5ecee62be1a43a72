#pragma once

#include <cstddef>
#include <functional>

#include <powertrain/context.hpp>
#include <powertrain/progress.hpp>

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

/// What a streamed job may hold when it is given `memory` bytes; 0 asks for the default.
struct ChunkBudget {
    /// For all host buffers plus all device arrays together, since a CPU device has one memory.
    std::size_t total;
    /// For any one array.
    std::size_t largest;
};

ChunkBudget chunk_budget(const Context& context, std::size_t memory);

} // namespace powertrain::runtime
