#include "harness/report_html.hpp"

#include "harness/bar_chart.hpp"
#include "harness/table.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>powertrain benchmark</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
body { font: 14px/1.4 sans-serif; color: #222; max-width: 1200px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; width: 100% } svg { display: block; max-width: 100%; margin: 1.5em 0 }
th, td { padding: 4px 8px; border-bottom: 1px solid #ddd; text-align: right; vertical-align: top }
th:first-child, td:first-child, th:nth-last-child(-n+2), td:nth-last-child(-n+2) { text-align: left }
small { color: #666 } .bad { color: #c53030; font-weight: bold }
</style></head><body><h1>powertrain benchmark</h1>
<p>Each result was checked against a scalar reference before it was timed. Times are medians in
milliseconds; spread is the distance between the quartiles. Device time has the data on the device;
the first call includes building kernels. GB are 10<sup>9</sup> bytes, read and written.</p>
)";

std::string table_cell(const std::string& text, bool bad = false) {
    return concat(bad ? "<td class='bad'>" : "<td>", escape_markup(text), "</td>");
}

std::string table_row(const Report& report, const Result& result) {
    std::string row = concat("<tr><td>", escape_markup(result.name), "<br><small>",
                             escape_markup(result.description), "</small></td>");
    const std::string notes = escape_markup(join(result.notes, "; "));
    if (!result.verified) {
        return concat(row, "<td colspan='9' class='bad'>failed: ", notes, "</td></tr>\n");
    }
    row += table_cell(format_time(result.device.median));
    row += table_cell(fixed(100 * result.device.spread, 1) + '%');
    row += table_cell(fixed(100 * share_of_copy(report, result), 0) + '%');
    row += table_cell(result.updates > 0 ? fixed(giga_rate(result.updates, result), 1) : "");
    for (const double time : {result.first_call, result.warm_call, result.end_to_end}) {
        row += table_cell(time > 0 ? format_time(time) : "");
    }
    const std::optional<Verdict> verdict = judge(report, result);
    row += verdict ? table_cell(concat(verdict->ratio >= 1 ? "met: " : "missed: ", verdict->reached,
                                       " (", verdict->wanted, ')'),
                                verdict->ratio < 1)
                   : table_cell("");
    return concat(row, "<td>", escape_markup(describe_baselines(result)), " <small>", notes,
                  "</small></td></tr>\n");
}

std::string target_chart(const Report& report, bool of_sweep) {
    std::vector<ChartBar> bars;
    for (const Result& result : report.results) {
        const std::optional<Verdict> verdict = judge(report, result);
        if (verdict && result.neighbour.empty() != of_sweep) {
            bars.push_back({result.name, verdict->ratio, verdict->reached});
        }
    }
    return bar_chart(of_sweep ? "Awkward cases, against 70% of their neighbour's speed"
                              : "Speed against each workload's target",
                     bars);
}

} // namespace

std::string speedup_chart(const Report& report) {
    std::vector<ChartBar> bars;
    for (const Result& result : report.results) {
        for (const auto& [name, milliseconds] : result.baselines) {
            const double ratio = milliseconds / result.device.median;
            bars.push_back(
                {concat(result.name, " vs ", name), ratio, fixed(ratio, ratio < 10 ? 2 : 0) + 'x'});
        }
    }
    return bar_chart("Speed-up over each baseline on " + report.device, bars);
}

std::string to_html(const std::vector<Report>& reports) {
    std::string page(page_head);
    for (const Report& report : reports) {
        page += concat(
            "<h2>", escape_markup(report.device), "</h2>\n<p>",
            escape_markup(concat(report.platform, ", driver ", report.driver, ", powertrain ",
                                 report.version, "; ", describe_ceilings(report))),
            "</p>\n", target_chart(report, false), speedup_chart(report),
            target_chart(report, true),
            "<table><tr><th>Workload<th>Device time<th>Spread<th>Of copy<th>G updates/s"
            "<th>First call<th>Warm call<th>With transfers<th>Target<th>Baselines</tr>\n");
        for (const Result& result : report.results) {
            page += table_row(report, result);
        }
        page += "</table>\n";
    }
    return page + "</body></html>\n";
}

} // namespace powertrain::bench
