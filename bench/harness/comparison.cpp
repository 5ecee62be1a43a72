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

std::string describe_difference(const Result* first, const Result* second, char letter) {
    if (first == nullptr || second == nullptr) {
        return concat("not in ", second == nullptr ? letter : 'A');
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
    return concat(factor <= 1 + noise ? concat("same (noise ", fixed(100 * noise, 0), "%)")
                                      : concat(letter, " is ", fixed(factor, 2),
                                               ratio > 1 ? "x faster" : "x slower"),
                  same_work ? "" : ", by rate: the sizes differ");
}

char letter_of(std::size_t index) {
    return static_cast<char>('A' + index);
}

} // namespace

void print_comparison(const std::vector<Report>& reports) {
    for (std::size_t index = 0; index < reports.size(); ++index) {
        const Report& report = reports[index];
        const std::string selftest =
            report.selftest ? concat("; self-test: ", report.selftest->failures.size(), " failed")
                            : "";
        std::printf("%c: %s; %s%s\n", letter_of(index), report.device.c_str(),
                    describe_ceilings(report).c_str(), selftest.c_str());
    }
    std::printf("\n%-28s", "workload");
    for (std::size_t index = 0; index < reports.size(); ++index) {
        std::printf(" %6c ms", letter_of(index));
    }
    for (const std::string& name : workload_names(reports)) {
        std::printf("\n%-28s", name.c_str());
        std::vector<std::string> differences;
        for (std::size_t index = 0; index < reports.size(); ++index) {
            const Result* const result = reports[index].find(name);
            const bool timed = result != nullptr && result->verified;
            std::printf(" %9s", timed ? format_time(result->device.median).c_str() : "-");
            if (index > 0) {
                differences.push_back(
                    describe_difference(reports[0].find(name), result, letter_of(index)));
            }
        }
        std::printf("  %s", join(differences, "; ").c_str());
    }
    std::puts("");
}

} // namespace powertrain::bench
