#include "harness/comparison.hpp"

#include <algorithm>
#include <cstdio>

#include "harness/table.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

/// Above 1 when `second` is faster. Runs of different sizes are compared by their rates.
double speed_ratio(const Result& first, const Result& second) {
    const auto amount = first.updates > 0 ? &Result::updates : &Result::bytes;
    const double work_ratio =
        first.*amount > 0 && second.*amount > 0 ? second.*amount / first.*amount : 1;
    return work_ratio * first.device.median / second.device.median;
}

std::string describe_difference(const Result* first, const Result* second) {
    if (first == nullptr || second == nullptr) {
        return first == nullptr ? "only in B" : "only in A";
    }
    if (!first->verified || !second->verified) {
        return "not verified";
    }
    // Samples within a run agree better than two runs do, hence the floor.
    constexpr double least_noise = 0.03;
    const double noise = std::max(least_noise, first->device.spread + second->device.spread);
    const double ratio = speed_ratio(*first, *second);
    const double factor = std::max(ratio, 1 / ratio);
    const bool same_work = first->bytes == second->bytes && first->updates == second->updates;
    return concat(factor <= 1 + noise
                      ? concat("same (noise ", fixed(100 * noise, 0), "%)")
                      : concat("B is ", fixed(factor, 2), ratio > 1 ? "x faster" : "x slower"),
                  same_work ? "" : ", by rate: the sizes differ");
}

void print_pair(const std::string& name, const Result* first, const Result* second) {
    const auto time = [](const Result* result) {
        return result != nullptr && result->verified ? format_time(result->device.median) : "-";
    };
    std::printf("%-28s %9s %9s  %s\n", name.c_str(), time(first).c_str(), time(second).c_str(),
                describe_difference(first, second).c_str());
}

} // namespace

void print_comparison(const Report& first, const Report& second) {
    std::printf("A: %s; %s\nB: %s; %s\n\n%-28s %9s %9s\n", first.device.c_str(),
                describe_ceilings(first).c_str(), second.device.c_str(),
                describe_ceilings(second).c_str(), "workload", "A ms", "B ms");
    for (const Result& result : first.results) {
        print_pair(result.name, &result, second.find(result.name));
    }
    for (const Result& result : second.results) {
        if (first.find(result.name) == nullptr) {
            print_pair(result.name, nullptr, &result);
        }
    }
}

} // namespace powertrain::bench
