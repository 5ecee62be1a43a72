#include "harness/report_json.hpp"

#include <nlohmann/json.hpp>

#include "support/input_file.hpp"
#include "support/require.hpp"

namespace powertrain::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format_version = 1;
constexpr std::array unit_names{"none",         "share_of_copy",  "share_of_upload",
                                "giga_updates", "times_baseline", "milliseconds"};
constexpr std::array clock_names{"device", "host", "whole_job"};

Json result_to_json(const Report& report, const Result& result) {
    Json json{{"name", result.name},
              {"description", result.description},
              {"verified", result.verified},
              {"notes", result.notes}};
    if (!result.verified) {
        return json;
    }
    json.update({{"ms", result.device.median},
                 {"clock", clock_names[static_cast<std::size_t>(result.clock)]},
                 {"spread", result.device.spread},
                 {"samples", result.device.samples},
                 {"bytes", static_cast<std::uint64_t>(result.bytes)},
                 {"updates", static_cast<std::uint64_t>(result.updates)},
                 {"share_of_copy", share_of_copy(report, result)},
                 {"first_call_ms", result.first_call},
                 {"baselines", result.baselines}});
    if (result.neighbour.empty()) {
        json.update({{"warm_ms", result.warm_call},
                     {"enqueue_us", result.enqueue_us},
                     {"commands", result.commands},
                     {"kernels", result.kernels}});
    } else {
        json.update(
            {{"neighbour", result.neighbour}, {"share_of_neighbour", result.share_of_neighbour}});
    }
    if (result.overhead_us > 0) {
        json["overhead_us"] = result.overhead_us;
    }
    if (result.end_to_end > 0) {
        json.update({{"end_to_end_ms", result.end_to_end},
                     {"host_bytes_in", static_cast<std::uint64_t>(result.host_bytes_in)},
                     {"host_bytes_out", static_cast<std::uint64_t>(result.host_bytes_out)}});
    }
    if (const std::optional<Verdict> verdict = judge(report, result)) {
        json["target"] = {{"unit", unit_names[static_cast<std::size_t>(result.target.unit)]},
                          {"value", result.target.value},
                          {"baseline", result.target.baseline},
                          {"reached", verdict->reached},
                          {"met", verdict->ratio >= 1}};
    }
    return json;
}

Json report_to_json(const Report& report) {
    Json json{
        {"format", report_format_version},   {"powertrain", report.version},
        {"device", report.device},           {"platform", report.platform},
        {"driver", report.driver},           {"quick", report.quick},
        {"copy_gbps", report.copy_gbps},     {"upload_gbps", report.upload_gbps},
        {"launch_us", report.launch_us},     {"empty_kernel_us", report.empty_kernel_us},
        {"memcpy_gbps", report.memcpy_gbps}, {"shares_host_memory", report.shares_host_memory},
        {"results", Json::array()}};
    if (report.selftest) {
        json["selftest"] = {{"passed", report.selftest->passed},
                            {"failures", report.selftest->failures}};
        json["tuning"] = report.tuning;
    }
    for (const Result& result : report.results) {
        json["results"].push_back(result_to_json(report, result));
    }
    return json;
}

Target target_from_json(const Json& json) {
    const auto* const unit =
        std::find(unit_names.begin(), unit_names.end(), json.value("unit", "none"));
    require(unit != unit_names.end(), "a target has an unknown unit");
    return {static_cast<Target::Unit>(unit - unit_names.begin()), json.value("value", 0.0),
            json.value("baseline", "")};
}

Result result_from_json(const Json& json) {
    Result result;
    result.name = json.at("name");
    result.description = json.value("description", "");
    result.verified = json.at("verified");
    result.notes = json.value("notes", result.notes);
    result.device = {json.value("ms", 0.0), json.value("spread", 0.0), json.value("samples", 0U)};
    require(!result.verified || result.device.median > 0, result.name, " has no time");
    result.first_call = json.value("first_call_ms", 0.0);
    result.warm_call = json.value("warm_ms", 0.0);
    result.end_to_end = json.value("end_to_end_ms", 0.0);
    result.host_bytes_in = json.value("host_bytes_in", 0.0);
    result.host_bytes_out = json.value("host_bytes_out", 0.0);
    const auto* const clock =
        std::find(clock_names.begin(), clock_names.end(), json.value("clock", "device"));
    require(clock != clock_names.end(), result.name, " has an unknown clock");
    result.clock = static_cast<Clock>(clock - clock_names.begin());
    result.bytes = json.value("bytes", 0.0);
    result.updates = json.value("updates", 0.0);
    result.baselines = json.value("baselines", result.baselines);
    result.target = target_from_json(json.value("target", Json::object()));
    result.neighbour = json.value("neighbour", "");
    result.share_of_neighbour = json.value("share_of_neighbour", 0.0);
    return result;
}

Report report_from_json(const Json& json) {
    require(json.value("format", 1) <= report_format_version, "it is in a newer format");
    Report report;
    report.device = json.at("device");
    report.platform = json.value("platform", "");
    report.driver = json.value("driver", "");
    report.version = json.value("powertrain", "");
    report.quick = json.value("quick", false);
    report.copy_gbps = json.at("copy_gbps");
    report.upload_gbps = json.value("upload_gbps", 0.0);
    report.memcpy_gbps = json.value("memcpy_gbps", 0.0);
    report.shares_host_memory = json.value("shares_host_memory", false);
    report.launch_us = json.value("launch_us", 0.0);
    report.empty_kernel_us = json.value("empty_kernel_us", 0.0);
    if (json.contains("selftest")) {
        report.selftest = {json["selftest"].at("passed"), json["selftest"].at("failures")};
    }
    report.tuning = json.value("tuning", report.tuning);
    for (const Json& result : json.at("results")) {
        report.results.push_back(result_from_json(result));
    }
    return report;
}

} // namespace

std::string to_json(const std::vector<Report>& reports) {
    Json json = report_to_json(reports.front());
    for (const Report& other : std::span(reports).subspan(1)) {
        json["other_devices"].push_back(report_to_json(other));
    }
    return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::vector<Report> read_reports(const std::filesystem::path& path) {
    const std::string text = read_file(path, std::size_t{16} << 20U);
    try {
        const Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
            require(depth < 16, "it is nested too deeply");
            return true;
        });
        std::vector<Report> reports{report_from_json(json)};
        for (const Json& other : json.value("other_devices", Json::array())) {
            reports.push_back(report_from_json(other));
        }
        return reports;
    } catch (const std::exception& problem) {
        throw FileError(path.string(),
                        concat("is not a report of powertrain-bench: ", problem.what()));
    }
}

} // namespace powertrain::bench
