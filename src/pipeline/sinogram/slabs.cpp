#include "pipeline/sinogram/slabs.hpp"

#include <algorithm>

namespace powertrain::io {
namespace {

/// Reconstruction takes slices in groups of up to this many for the price of fewer.
constexpr std::size_t slice_group = 8;
/// Larger slabs gain nothing, and delay the overlap of reading with computing.
constexpr std::size_t ample_bytes = std::size_t{32} << 20U;
/// Where one group of slices needs more than the usual budget, it may take up to this.
constexpr std::size_t group_allowance = std::size_t{8} << 30U;

} // namespace

runtime::MemoryBudget scan_budget(const Context& context, std::size_t memory) {
    return runtime::memory_budget(context, memory > 0 ? memory : group_allowance);
}

bool fits_budget(const Context& context, const SlabCost& cost, std::size_t memory) {
    const runtime::MemoryBudget budget = scan_budget(context, memory);
    return runtime::held_copies(context) * (cost.inputs + cost.outputs) + cost.scratch <=
               budget.total &&
           cost.largest <= budget.largest;
}

std::size_t slices_per_slab(const Context& context, const CostOfSlab& cost_of, std::size_t slices,
                            std::size_t memory) {
    const SlabCost one = cost_of(1);
    const std::size_t ample = std::max(slice_group, ample_bytes / (one.inputs + one.outputs));
    std::size_t count = 1;
    for (std::size_t too_many = std::min(ample, slices) + 1; too_many - count > 1;) {
        const std::size_t trial = (count + too_many) / 2;
        (fits_budget(context, cost_of(trial), memory) ? count : too_many) = trial;
    }
    return count < slice_group || count == slices ? count : count - count % slice_group;
}

Progress PassProgress::next() {
    return [progress = progress_, slices = slices_, passes = passes_,
            before = begun_++](std::size_t done, std::size_t total) {
        if (progress) {
            progress(before * slices + slices * done / total, passes * slices);
        }
    };
}

Progress PassProgress::standing_still() const {
    return [progress = progress_, done = begun_ * slices_, total = passes_ * slices_](std::size_t,
                                                                                      std::size_t) {
        if (progress) {
            progress(done, total);
        }
    };
}

} // namespace powertrain::io
