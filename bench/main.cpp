#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/command.hpp"
#include "cuda/card.hpp"
#include "harness/ceilings.hpp"
#include "harness/comparison.hpp"
#include "harness/measure.hpp"
#include "harness/report_html.hpp"
#include "harness/report_json.hpp"
#include "harness/table.hpp"
#include "harness/tuner.hpp"
#include "runtime/profiling.hpp"
#include "runtime/tuning.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

struct Request {
    bool quick = false;
    bool sweep = false;
    bool all_devices = false;
    bool no_baselines = false;
    bool tune = false;
    bool list = false;
    std::vector<std::string> filters;
    std::vector<std::string> trials;
    std::vector<std::filesystem::path> compared;
    std::filesystem::path json;
    std::filesystem::path html;
    std::filesystem::path chart;
    std::filesystem::path share;
};

std::vector<Workload> chosen_workloads(const Request& request) {
    std::vector<Workload> all;
    for (const auto family :
         {picture_jobs, raster_jobs, scan_jobs, resize_workloads, raster_workloads,
          sinogram_workloads, wlcss_workloads, isochrone_workloads}) {
        const std::vector<Workload> workloads = family();
        all.insert(all.end(), workloads.begin(), workloads.end());
    }
    const auto is_wanted = [&](const Workload& workload) {
        const auto matches = [&](const std::string& filter) {
            return (workload.name + '$').find(filter) != std::string::npos;
        };
        return (request.sweep || workload.neighbour.empty()) &&
               (request.filters.empty() ||
                std::any_of(request.filters.begin(), request.filters.end(), matches));
    };
    std::vector<Workload> chosen;
    std::copy_if(all.begin(), all.end(), std::back_inserter(chosen), [&](const Workload& workload) {
        // An awkward case is judged against its neighbour, so that one runs too.
        return is_wanted(workload) ||
               std::any_of(all.begin(), all.end(), [&](const Workload& other) {
                   return request.trials.empty() && other.neighbour == workload.name &&
                          is_wanted(other);
               });
    });
    require(!chosen.empty(), "no workload has '", join(request.filters, "' or '"),
            "' in its name; see --list");
    std::stable_partition(chosen.begin(), chosen.end(),
                          [](auto& workload) { return workload.neighbour.empty(); });
    return chosen;
}

Setting setting_for(const Device& device, const Request& request) {
    const bool on_cpu = device.kind == DeviceKind::cpu;
    Setting setting{runtime::profiling_context(device),
                    request.quick || (on_cpu && (request.all_devices || request.tune))};
    if constexpr (features::cuda) {
        setting.cuda = !on_cpu && !request.no_baselines && cuda::select_card(device.name);
    }
    return setting;
}

SelftestOutcome run_selftest(const Context& context) {
    SelftestOutcome outcome;
    for (const reference::Case& operation : reference::all_cases()) {
        for (const reference::Variant& variant : operation.to_test) {
            try {
                reference::check_variant(context, variant);
                ++outcome.passed;
            } catch (const std::exception& error) {
                outcome.failures.push_back(
                    concat(operation.operation, ' ', variant.name, ": ", error.what()));
            }
        }
    }
    std::printf("\nself-test: %zu passed, %zu failed\n", outcome.passed, outcome.failures.size());
    return outcome;
}

Report run_on(const Device& device, const std::vector<Workload>& workloads,
              const Request& request) {
    const Setting setting = setting_for(device, request);
    Report report = measure_ceilings(setting);
    setting.context.trim();
    print_heading(report);
    if (!request.trials.empty()) {
        try_combinations(setting, workloads, request.trials);
        return report;
    }
    if (request.tune) {
        // Some rows are judged by an awkward case.
        Request with_sweep = request;
        with_sweep.sweep = true;
        tune(setting, chosen_workloads(with_sweep));
    }
    const auto add = [&](Result result) {
        print_result(report, result);
        report.results.push_back(std::move(result));
    };
    for (const Workload& workload : workloads) {
        if (workload.neighbour.empty()) {
            add(measure(setting, workload, !request.no_baselines));
        }
    }
    for (const Workload& workload : workloads) {
        measure_awkward(setting, workload, workloads, add);
    }
    if (!request.share.empty()) {
        report.selftest = run_selftest(setting.context);
        for (const runtime::TuningRow& row : runtime::tuning_table()) {
            report.tuning.emplace(row.name, runtime::tuned(setting.context, row.name));
        }
    }
    return report;
}

std::vector<Report> run_all(const Request& request) {
    const std::vector<Workload> workloads = chosen_workloads(request);
    std::vector<Report> reports;
    for (const Device& device : request.all_devices ? list_devices() : std::vector{find_device()}) {
        std::fputs(reports.empty() ? "" : "\n", stdout);
        reports.push_back(run_on(device, workloads, request));
    }
    return reports;
}

std::vector<Report> compare_files(const Request& request) {
    std::vector<Report> reports;
    for (const std::filesystem::path& path : request.compared) {
        const std::vector<Report> devices = read_reports(path);
        reports.insert(reports.end(), devices.begin(), devices.end());
    }
    require(reports.size() >= 2 && reports.size() <= 26, "--compare takes 2 to 26 reports");
    print_comparison(reports);
    return reports;
}

struct ReportFile {
    std::filesystem::path path;
    /// What an earlier report of this kind holds.
    std::string mark;
    std::function<std::string(const std::vector<Report>&)> content;

    [[nodiscard]] ForeignContent foreign() const {
        return [this](const std::filesystem::path& existing) {
            const bool ours =
                read_file(existing, std::size_t{16} << 20U).find(mark) != std::string::npos;
            return ours ? "" : "is not such a report";
        };
    }
};

void serve(const Request& request) {
    if (request.list) {
        for (const Workload& workload : chosen_workloads(request)) {
            std::puts(workload.name.c_str());
        }
        return;
    }
    const std::array<ReportFile, 4> files{{
        {request.json, "\"powertrain\":", to_json},
        {request.share, "\"powertrain\":", to_json},
        {request.html, "<title>powertrain", to_html},
        {request.chart, "role='img'",
         [](const auto& reports) { return speedup_chart(reports.front()); }},
    }};
    for (const ReportFile& file : files) {
        if (!file.path.empty()) {
            check_output(file.path, file.foreign());
        }
    }
    const std::vector<Report> reports =
        request.compared.empty() ? run_all(request) : compare_files(request);
    for (const ReportFile& file : files) {
        if (!file.path.empty()) {
            write_file(file.path, file.content(reports), file.foreign());
        }
    }
    for (const Report& report : reports) {
        require(!report.selftest || report.selftest->failures.empty() || !request.compared.empty(),
                "the self-test failed on ", report.device);
        for (const Result& result : report.results) {
            require(result.verified || !request.compared.empty(), result.name, " failed on ",
                    report.device);
        }
    }
}

void declare_options(cli::Command root) {
    const auto request = std::make_shared<Request>();
    const auto collect = [](auto& list) {
        return [&list](const std::string& text) { list.emplace_back(text); };
    };
    root.flag("--quick", request->quick, "Small sizes: under a minute on two CPU cores");
    root.flag("--sweep", request->sweep, "Add the awkward shapes next to each workload");
    root.parsed("--filter", "TEXT", collect(request->filters),
                "Only workloads with this in their name; $ marks its end")
        .repeated();
    root.flag("--list", request->list, "Print the workloads' names");
    root.flag("--all-devices", request->all_devices,
              "Every device in turn; CPUs take the quick sizes");
    root.flag("--no-baselines", request->no_baselines, "Skip the originals and the peers");
    root.output("--json", request->json, "Write the results as JSON");
    root.output("--html", request->html, "Write a self-contained report with charts");
    root.output("--chart", request->chart, "Write the ratios to the strongest baselines as SVG");
    root.output("--share", request->share,
                "Write one JSON file to send us: figures, self-test and tuning");
    root.flag("--tune", request->tune, "First find and save this device's best tuning values");
    root.parsed("--try", "ROW=A,B,..", collect(request->trials),
                "Time every combination of these tuning values")
        .repeated();
    root.parsed("--compare", "REPORT", collect(request->compared), "Set JSON reports side by side")
        .takes_several();
    root.on_run([request] { serve(*request); });
}

} // namespace
} // namespace powertrain::bench

int main(int argc, char** argv) {
    return powertrain::cli::run_program(
        "powertrain-bench",
        "Checks and times powertrain's workloads on the device in POWERTRAIN_DEVICE.", argc, argv,
        powertrain::bench::declare_options);
}
