#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>

#include "support/arithmetic.hpp"
#include "wlcss/training_set.hpp"

namespace powertrain::wlcss {
namespace {

/// Whole numbers from `first` to `last`, with so many steps to each doubling once there is room.
std::vector<std::int32_t> ladder(std::int64_t first, std::int64_t last, std::int64_t steps) {
    std::vector<std::int32_t> rungs;
    for (std::int64_t value = 0, step = 1; value <= last; value += step) {
        if (value >= first) {
            rungs.push_back(static_cast<std::int32_t>(value));
        }
        step *= value >= 2 * steps * step ? 2 : 1;
    }
    return rungs;
}

std::int64_t rungs_apart(const std::vector<std::int32_t>& rungs, std::int32_t first,
                         std::int32_t second) {
    return std::abs(std::lower_bound(rungs.begin(), rungs.end(), first) -
                    std::lower_bound(rungs.begin(), rungs.end(), second));
}

} // namespace

std::vector<Parameters> default_grid(const TrainingSet& training) {
    // The penalty is 1 throughout, since only its ratio to the reward matters. With none, or a
    // reward above the largest distance, a trace does not fall between gestures.
    const std::int64_t distance = training.largest_distance();
    const Parameters ordinary = training.ordinary_parameters();
    const std::int32_t penalty = 1;
    const auto affordable = [&](std::size_t sets) {
        return static_cast<double>(sets) * training.cells_per_set() <= work_budget;
    };
    std::vector<std::int32_t> rewards;
    std::vector<std::int32_t> accepted;
    // The accepted distance matters far more than the reward, so it gets the finer steps.
    for (const std::int64_t steps : {8, 4, 2}) {
        rewards = ladder(distance / 32 + 1, distance + 1, steps / 2);
        accepted = ladder(std::max<std::int64_t>(distance / 512, 1), (distance + 1) / 2, steps);
        accepted.insert(accepted.begin(), 0);
        if (affordable(rewards.size() * accepted.size())) {
            break;
        }
    }
    if (!affordable(rewards.size() * accepted.size())) {
        rewards = {ordinary.reward, 4 * ordinary.reward};
    }
    std::vector<Parameters> grid = make_grid(rewards, {&penalty, 1}, accepted);
    const auto strangeness = [&](const Parameters& set) {
        return rungs_apart(rewards, set.reward, ordinary.reward) +
               rungs_apart(accepted, set.accepted, ordinary.accepted);
    };
    std::stable_sort(grid.begin(), grid.end(), [&](const Parameters& a, const Parameters& b) {
        return strangeness(a) < strangeness(b);
    });
    return grid;
}

std::vector<Parameters> default_frame_grid(const TrainingSet& training) {
    const std::int32_t unit = training.unit_distance();
    std::vector<Parameters> grid;
    for (const auto& [reward, percent] :
         {std::pair{2, 35}, {2, 45}, {1, 45}, {1, 35}, {2, 25}, {2, 60}, {1, 60}, {1, 25}}) {
        grid.push_back({reward * unit, 1, percent * unit / 100});
    }
    return grid;
}

std::vector<Parameters> make_grid(std::span<const std::int32_t> rewards,
                                  std::span<const std::int32_t> penalties,
                                  std::span<const std::int32_t> accepted) {
    const std::size_t size =
        checked_product(checked_product(rewards.size(), penalties.size()), accepted.size());
    require(size >= 1 && size <= max_grid, "wlcss: a grid has 1 to ", max_grid, " sets, not ",
            size);
    std::vector<Parameters> grid;
    std::set<std::pair<std::int32_t, std::int32_t>> ratios;
    for (const std::int32_t reward : rewards) {
        for (const std::int32_t penalty : penalties) {
            require(reward > 0 && penalty >= 0, "wlcss: a grid needs rewards from 1 and penalties ",
                    "from 0, got ", reward, " and ", penalty);
            const std::int32_t common = std::gcd(reward, penalty);
            if (ratios.emplace(reward / common, penalty / common).second) {
                for (const std::int32_t distance : accepted) {
                    grid.push_back({reward, penalty, distance});
                }
            }
        }
    }
    return grid;
}

std::vector<Parameters> make_grid(std::size_t size) {
    require(size >= 1 && size <= 256, "wlcss: a grid has 1 to 256 values a parameter, not ", size);
    std::vector<std::int32_t> values(size + 1);
    std::iota(values.begin(), values.end(), 0);
    const std::span<const std::int32_t> all = values;
    return make_grid(all.last(size), all.first(size), all.first(size));
}

} // namespace powertrain::wlcss
