#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <powertrain/progress.hpp>

#include "pipeline/sinogram/scan_source.hpp"
#include "runtime/driver.hpp"

namespace powertrain::io {

/// What one pass holds for a slab of so many slices, in bytes.
struct SlabCost {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    /// On the device, besides those.
    std::size_t scratch = 0;
    /// Of any one array.
    std::size_t largest = 0;
};

using CostOfSlab = std::function<SlabCost(std::size_t slices)>;

/// What a job on a scan may hold when it is given `memory`. The default allows for eight slices.
runtime::MemoryBudget scan_budget(const Context& context, std::size_t memory);

/// Whether a slab of this cost is within the budget.
bool fits_budget(const Context& context, const SlabCost& cost, std::size_t memory);

/// How many of the slices to take at a time: at least one.
std::size_t slices_per_slab(const Context& context, const CostOfSlab& cost_of, std::size_t slices,
                            std::size_t memory);

/// Makes one count of the passes of a job, each of which stands for its number of slices.
class PassProgress {
public:
    PassProgress(Progress progress, std::size_t slices)
        : progress_(std::move(progress)), slices_(slices) {}

    /// Before the first begins.
    void add_passes(std::size_t count) { passes_ += count; }
    /// For the next pass.
    [[nodiscard]] Progress next();
    /// For work between passes, which can then be cancelled.
    [[nodiscard]] Progress standing_still() const;

private:
    Progress progress_;
    std::size_t slices_;
    std::size_t passes_ = 0;
    std::size_t begun_ = 0;
};

} // namespace powertrain::io
