#include "harness/tuner.hpp"

#include <algorithm>
#include <cstdio>

#include "cli/command.hpp"
#include "harness/measure.hpp"
#include "runtime/tuning.hpp"
#include "runtime/tuning_file.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

/// Nothing if the output is wrong or the launch fails.
std::optional<Timing> try_candidate(const Setting& setting, const Job& job,
                                    const std::string& label) {
    std::optional<Timing> timing;
    try {
        run_checked(setting, job);
        timing = time_job(setting, job);
        std::printf("  %10.4f ms +-%4.1f%% %8.1f GB/s %8.1f G/s  %s\n", timing->median,
                    50 * timing->spread, job.bytes / timing->median * 1e-6,
                    job.updates / timing->median * 1e-6, label.c_str());
    } catch (const std::exception& error) {
        std::printf("  rejected: %s: %s\n", label.c_str(), error.what());
    }
    std::fflush(stdout);
    return timing;
}

bool clearly_faster(const Setting& setting, const Job& job, std::string_view row,
                    std::size_t candidate, std::size_t holder) {
    constexpr double least_gain = 0.01;
    const auto time_with = [&](std::size_t value) {
        runtime::set_tuned(setting.context, row, value);
        return time_briefly(setting, job);
    };
    const Timing ratio =
        sample_in_turns([&] { return time_with(candidate); }, [&] { return time_with(holder); })
            .ratio;
    return ratio.median < 1 - std::max(least_gain, ratio.spread);
}

/// Returns whether the row changed. `best` is empty while no setting has given a right result.
bool tune_row(const Setting& setting, const Job& job, const runtime::TuningRow& row,
              std::optional<Timing>& best) {
    const Context& context = setting.context;
    const std::size_t before = runtime::tuned(context, row.name);
    std::size_t winner = before;
    for (const std::size_t value :
         runtime::takes_cpu_tuning(context.device()) ? row.cpu : row.gpu) {
        if (value == before) {
            continue;
        }
        runtime::set_tuned(context, row.name, value);
        const auto timing = try_candidate(setting, job, concat(row.name, '=', value));
        // No drift explains one that takes twice as long.
        if (timing && (!best || (timing->median < 2 * best->median &&
                                 clearly_faster(setting, job, row.name, value, winner)))) {
            best = timing;
            winner = value;
        }
    }
    runtime::set_tuned(context, row.name, winner);
    return winner != before;
}

void tune_workload(const Setting& setting, const Workload& workload) {
    std::vector<runtime::TuningRow> rows;
    std::copy_if(runtime::tuning_table().begin(), runtime::tuning_table().end(),
                 std::back_inserter(rows),
                 [&](const runtime::TuningRow& row) { return row.workload == workload.name; });
    if (rows.empty()) {
        return;
    }
    std::puts(workload.name.c_str());
    const Job job = workload.make(setting);
    std::optional<Timing> best = try_candidate(setting, job, "present values");
    // Rows interact, so a change sends the search round the others again, twice at most.
    std::size_t settled = 0;
    for (std::size_t step = 0; settled < rows.size() && step < 2 * rows.size(); ++step) {
        settled = tune_row(setting, job, rows[step % rows.size()], best) ? 1 : settled + 1;
    }
    require(best.has_value(), workload.name, " is wrong with every candidate; nothing was saved");
    std::string winners;
    for (const runtime::TuningRow& row : rows) {
        winners += concat(' ', row.name, '=', runtime::tuned(setting.context, row.name));
    }
    std::printf("  best: %.4f ms with%s\n", best->median, winners.c_str());
}

void try_from(const Setting& setting, const Job& job, std::span<const std::string> trials,
              const std::string& label) {
    if (trials.empty()) {
        try_candidate(setting, job, label);
        return;
    }
    const std::vector<std::string_view> sides = split(trials.front(), '=');
    require(sides.size() == 2, "--try: expected ROW=VALUE,VALUE..., got '", trials.front(), '\'');
    std::vector<std::size_t> values;
    cli::parse_into(std::string(sides[1]), values);
    for (const std::size_t value : values) {
        runtime::set_tuned(setting.context, sides[0], value);
        try_from(setting, job, trials.subspan(1), concat(label, ' ', sides[0], '=', value));
    }
}

} // namespace

void tune(const Setting& setting, const std::vector<Workload>& workloads) {
    for (const Workload& workload : workloads) {
        tune_workload(setting, workload);
        setting.context.trim();
    }
    runtime::TuningValues winners;
    for (const runtime::TuningRow& row : runtime::tuning_table()) {
        winners[row.name] = runtime::tuned(setting.context, row.name);
    }
    std::printf("Saved in %s\n", runtime::save_tuning(setting.context.device(), winners).c_str());
}

void try_combinations(const Setting& setting, const std::vector<Workload>& workloads,
                      const std::vector<std::string>& trials) {
    for (const Workload& workload : workloads) {
        std::puts(workload.name.c_str());
        try_from(setting, workload.make(setting), trials, "");
        setting.context.trim();
    }
}

} // namespace powertrain::bench
