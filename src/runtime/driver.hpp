#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <powertrain/context.hpp>
#include <powertrain/progress.hpp>

// The one way between files, host memory and the device. It overlaps reading, upload, kernels,
// download and writing, and shares the first and the last among the pool's threads.
namespace powertrain::runtime {

/// What one launch reads and writes: usually slices of the job's Readers and Writers.
struct Piece {
    std::vector<Reader> inputs{};
    std::vector<Writer> outputs{};
};

/// The functions run on the caller's thread, each for one piece after another.
struct DrivenJob {
    std::size_t pieces = 0;
    /// Called a few pieces ahead of `launch`. It should read nothing itself.
    std::function<Piece(std::size_t index)> piece{};
    /// Enqueues kernels. The arrays are contiguous, but for those that were on the device already,
    /// and last only for this call. It may overwrite only inputs that a function reads.
    std::function<void(std::size_t index, std::span<const Array> inputs,
                       std::span<const Array> outputs)>
        launch{};
    /// Counts pieces.
    Progress progress{};
    /// A piece's inputs share one buffer, if they fit in one, even at the price of a copy.
    bool pack_inputs = false;
};

/// Returns once all is written. The first error stops everything and is rethrown.
void drive(const Context& context, const DrivenJob& job);

/// How many times over the driver holds a piece's inputs and outputs, on host and device together.
std::size_t held_copies(const Context& context);

/// What a streamed job may hold when it is given `memory` bytes; 0 asks for the default.
struct MemoryBudget {
    /// For all host buffers plus all device arrays together, since a CPU device has one memory.
    std::size_t total;
    /// For any one array.
    std::size_t largest;
};

MemoryBudget memory_budget(const Context& context, std::size_t memory);

/// The inputs plus the outputs of a piece, in a job of `bytes` in all: large enough to keep every
/// thread busy, and small enough to overlap. The budget may call for less.
std::size_t preferred_piece_bytes(std::size_t bytes);

} // namespace powertrain::runtime
