#include "cli/wlcss/reports.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace powertrain::cli {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

/// In characters, not bytes.
std::size_t shown_width(const std::string& text) {
    return static_cast<std::size_t>(std::count_if(
        text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; }));
}

/// The first column to the left, the others to the right.
std::string aligned(const TextRows& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], shown_width(row[column]));
        }
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            std::string cell = row[column];
            std::replace_if(
                cell.begin(), cell.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
            const std::string gap(widths[column] - shown_width(cell), ' ');
            text += column == 0 ? cell + gap : concat("  ", gap, cell);
        }
        text += '\n';
    }
    return text;
}

std::string counted(std::size_t count, const char* noun, const char* plural = "s") {
    return concat(count, ' ', noun, count == 1 ? "" : plural);
}

std::string confusion_table(const io::ClassifyGesturesReport& report,
                            const wlcss::Evaluation& evaluation, bool rejections) {
    TextRows rows{{"true \\ predicted"}};
    rows[0].insert(rows[0].end(), report.labels.begin(), report.labels.end());
    if (rejections) {
        rows[0].emplace_back("rejected");
    }
    const std::size_t counts = rows[0].size() - 1;
    rows[0].insert(rows[0].end(), {"precision", "recall", "F1"});
    for (const wlcss::ClassResult& result : evaluation.classes) {
        std::vector<std::string>& row = rows.emplace_back(1, result.label);
        for (std::size_t column = 0; column < counts; ++column) {
            row.push_back(concat(result.confusion[column]));
        }
        row.insert(row.end(),
                   {fixed(result.precision, 3), fixed(result.recall, 3), fixed(result.f1, 3)});
    }
    return aligned(rows);
}

} // namespace

std::string describe(const io::TrainGesturesReport& report) {
    const wlcss::Model& model = report.model;
    TextRows rows{{"class", "templates", "length", "R", "P", "E", "threshold"}};
    for (const auto& [label, set, threshold, templates, spot_thresholds] : model.classes) {
        rows.push_back({label, concat(templates.size()),
                        concat(templates.offset(templates.size()) / templates.size()),
                        concat(set.reward), concat(set.penalty), concat(set.accepted),
                        fixed(threshold, 3)});
    }
    const auto& [judged, accuracy, f1] = model.validation;
    return concat(
        "tried ", counted(report.sets, "parameter set"), " on ",
        counted(report.examples, "example"), " of ", counted(model.classes.size(), "class", "es"),
        " with ", counted(model.channels(), "channel"), "\n\n", aligned(rows),
        judged == 0 ? ""
                    : concat("\nleave-one-out on ", counted(judged, "example"), ": accuracy ",
                             fixed(accuracy, 3), ", F1 ", fixed(f1, 3), '\n'));
}

std::string describe(const io::ClassifyGesturesReport& report) {
    const std::size_t count = report.predictions.size();
    const auto rejected = static_cast<std::size_t>(
        std::count_if(report.predictions.begin(), report.predictions.end(),
                      [](const wlcss::Prediction& prediction) { return prediction.rejected; }));
    if (!report.evaluation) {
        return concat("classified ", count, " series without labels",
                      rejected == 0 ? "" : concat(", and rejected ", rejected), '\n');
    }
    const wlcss::Evaluation& evaluation = *report.evaluation;
    return concat("accuracy ", fixed(evaluation.accuracy, 3), " (", evaluation.correct, " of ",
                  count, "), F1 ", fixed(evaluation.f1, 3), "\n\n",
                  confusion_table(report, evaluation, rejected != 0));
}

std::string describe(const io::SpotGesturesReport& report) {
    std::string text =
        concat(counted(report.hits, "hit"), " in ", counted(report.samples, "sample"), '\n');
    if (report.evaluation) {
        const auto& [gestures, correct, precision, recall] = *report.evaluation;
        text += concat("precision ", fixed(precision, 3), ", recall ", fixed(recall, 3), " (found ",
                       correct, " of ", counted(gestures, "gesture"), ")\n");
    }
    return text;
}

} // namespace powertrain::cli
