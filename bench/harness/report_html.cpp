#include "harness/report_html.hpp"

#include <functional>

#include "harness/bar_chart.hpp"
#include "harness/table.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>powertrain benchmark</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
body { font: 14px/1.4 sans-serif; color: #222; max-width: 1100px; margin: 2em auto; padding: 0 1em;
       overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% } svg { display: block; max-width: 100%; margin: 1.5em 0 }
th, td { padding: 4px 8px; border-bottom: 1px solid #ddd; text-align: right; vertical-align: top;
         overflow-wrap: normal }
th:first-child, td:first-child { text-align: left } summary { margin: 1.5em 0 .5em; cursor: pointer }
small { color: #666 } .bad { color: #c53030; font-weight: bold }
</style></head><body><h1>powertrain benchmark</h1>
<p>Each result was checked before it was timed. Times are medians in milliseconds. A whole job runs
from file to file, with its start-up. A kernel's time has the data on the device, and host to host
adds the way there and back. A ratio above 1 means that powertrain is faster.</p>
)";

struct Cell {
    std::string text;
    bool bad = false;
};

struct ReportColumn {
    std::string_view title;
    std::function<Cell(const Result&)> cell;
};

std::string format_ratio(double ratio) {
    return fixed(ratio, ratio < 10 ? 2 : 0) + 'x';
}

Cell time_cell(double milliseconds) {
    return {milliseconds > 0 ? format_time(milliseconds) : ""};
}

Cell verdict_cell(const std::optional<Verdict>& verdict) {
    return {describe_verdict(verdict), verdict && verdict->ratio < 1};
}

Cell strongest_cell(const Result& result) {
    const std::optional<Rival> rival = strongest_baseline(result);
    return {rival ? concat(format_ratio(rival->ratio), ' ', rival->name) : ""};
}

std::string html_table(const Report& report, const std::function<bool(const Result&)>& belongs,
                       const std::vector<ReportColumn>& columns) {
    std::string rows;
    for (const Result& result : report.results) {
        if (!belongs(result)) {
            continue;
        }
        rows += concat("<tr><td>", escape_markup(result.name), "<br><small>",
                       escape_markup(result.description), "</small></td>");
        if (!result.verified) {
            rows += concat("<td colspan='", columns.size(),
                           "' class='bad'>failed: ", escape_markup(join(result.notes, "; ")),
                           "</td></tr>\n");
            continue;
        }
        for (const ReportColumn& column : columns) {
            const Cell cell = column.cell(result);
            rows +=
                concat(cell.bad ? "<td class='bad'>" : "<td>", escape_markup(cell.text), "</td>");
        }
        rows += "</tr>\n";
    }
    std::string table = "<table><tr><th>Workload";
    for (const ReportColumn& column : columns) {
        table += concat("<th>", column.title);
    }
    return rows.empty() ? "" : concat(table, "</tr>\n", rows, "</table>\n");
}

std::string titled(std::string_view opening, const std::string& content, std::string_view closing) {
    return content.empty() ? "" : concat(opening, content, closing);
}

bool is_whole_job(const Result& result) {
    return result.clock == Clock::whole_job;
}

bool is_main_kernel(const Result& result) {
    return !is_whole_job(result) && result.neighbour.empty();
}

std::string describe_selftest(const Report& report) {
    if (!report.selftest) {
        return "";
    }
    const std::vector<std::string>& failures = report.selftest->failures;
    return concat(failures.empty() ? "<p>" : "<p class='bad'>",
                  "Self-test: ", report.selftest->passed, " passed, ", failures.size(), " failed. ",
                  escape_markup(join(failures, "; ")), "</p>\n");
}

std::string device_section(const Report& report) {
    const ReportColumn time{"ms",
                            [](const Result& result) { return time_cell(result.device.median); }};
    const ReportColumn strongest{"Against the strongest baseline", strongest_cell};
    const ReportColumn target{
        "Target", [&](const Result& result) { return verdict_cell(judge(report, result)); }};
    const std::vector<ReportColumn> kernel_columns{
        time,
        {"Share of the copy rate, or updates",
         [&](const Result& result) {
             return Cell{result.updates > 0 ? fixed(giga_rate(result.updates, result), 1) + " G/s"
                                            : fixed(100 * share_of_copy(report, result), 0) + '%'};
         }},
        strongest,
        {"Host to host, ms", [](const Result& result) { return time_cell(result.end_to_end); }}};
    const std::vector<ReportColumn> detail_columns{
        {"Spread",
         [](const Result& result) { return Cell{fixed(100 * result.device.spread, 1) + '%'}; }},
        {"First call", [](const Result& result) { return time_cell(result.first_call); }},
        target,
        {"Host to host",
         [&](const Result& result) { return verdict_cell(judge_end_to_end(report, result)); }},
        {"Every baseline", [](const Result& result) {
             return Cell{concat(describe_baselines(result), ' ', join(result.notes, "; "))};
         }}};
    return concat(
        "<h2>", escape_markup(report.device), "</h2>\n<p>",
        escape_markup(concat(report.platform, ", driver ", report.driver, ", powertrain ",
                             report.version, "; ", describe_ceilings(report))),
        "</p>\n", describe_selftest(report),
        titled("<h3>Whole jobs</h3>\n", html_table(report, is_whole_job, {time, strongest}), ""),
        titled("<h3>Kernels</h3>\n", html_table(report, is_main_kernel, kernel_columns), ""),
        speedup_chart(report),
        titled("<details><summary>Targets, first calls and every baseline</summary>\n",
               html_table(
                   report, [](const Result& result) { return result.neighbour.empty(); },
                   detail_columns),
               "</details>\n"),
        titled("<details><summary>Awkward shapes</summary>\n",
               html_table(report, [](const Result& result) { return !result.neighbour.empty(); },
                          {time, target}),
               "</details>\n"));
}

std::string side_by_side(const std::vector<Report>& reports) {
    std::string table = "<h2>Side by side, in ms</h2>\n<table><tr><th>Workload";
    for (const Report& report : reports) {
        table += concat("<th>", escape_markup(report.device), report.quick ? " (quick sizes)" : "");
    }
    for (const std::string& name : workload_names(reports)) {
        table += concat("</tr>\n<tr><td>", escape_markup(name), "</td>");
        for (const Report& report : reports) {
            const Result* const result = report.find(name);
            table += concat("<td>", time_cell(result != nullptr ? result->device.median : 0).text,
                            "</td>");
        }
    }
    return table + "</tr>\n</table>\n";
}

} // namespace

std::string speedup_chart(const Report& report) {
    std::vector<ChartBar> bars;
    for (const Result& result : report.results) {
        if (const std::optional<Rival> rival = strongest_baseline(result)) {
            bars.push_back({concat(result.name, " vs ", rival->name), rival->ratio,
                            format_ratio(rival->ratio)});
        }
    }
    return bar_chart("Speed against the strongest baseline on " + report.device, bars);
}

std::string to_html(const std::vector<Report>& reports) {
    std::string page = concat(page_head, reports.size() > 1 ? side_by_side(reports) : "");
    for (const Report& report : reports) {
        page += device_section(report);
    }
    return page + "</body></html>\n";
}

} // namespace powertrain::bench
