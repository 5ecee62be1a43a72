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

template <class Shares> std::string shares_of(const Shares& shares) {
    return concat("precision ", fixed(shares.precision, 3), ", recall ", fixed(shares.recall, 3),
                  ", F1 ", fixed(shares.f1, 3));
}

std::string describe_spotting(const wlcss::Frames& frames) {
    const auto& [reward, penalty, accepted] = frames.parameters;
    const wlcss::SpotValidation& result = frames.validation;
    return concat("\nspotting in frames of ", counted(frames.step, "sample"), ": R ", reward,
                  ", P ", penalty, ", E ", accepted, ", quiet ", frames.quiet, ", threshold ",
                  frames.threshold, "\nleave-one-out on ", counted(result.events, "event"),
                  result.background == 0
                      ? " joined by rest"
                      : " with " + counted(result.background, "sample") + " of background",
                  ": ", shares_of(result), '\n');
}

} // namespace

std::string describe(const io::TrainGesturesReport& report) {
    const wlcss::Model& model = report.model;
    const bool has_raw = !model.classes[0].raw_templates.empty();
    TextRows rows{{"class", "templates", "length", "R", "P", "E", "threshold"}};
    for (const wlcss::Gesture& gesture : model.classes) {
        const wlcss::IntegerSeries& templates = has_raw ? gesture.raw_templates : gesture.templates;
        const wlcss::Parameters& set = gesture.parameters;
        rows.push_back({gesture.label, concat(templates.size()),
                        concat(templates.offset(templates.size()) / templates.size()),
                        concat(set.reward), concat(set.penalty), concat(set.accepted),
                        fixed(gesture.threshold, 3)});
    }
    const auto& [judged, accuracy, f1] = model.validation;
    return concat(
        "tried ", counted(report.sets, "parameter set"), " on ",
        counted(report.examples, "example"), " of ", counted(model.classes.size(), "class", "es"),
        " with ", counted(model.channels(), "channel"),
        model.columns.empty() ? "" : ": " + join(model.columns, ", "),
        model.rate ? concat(" at ", *model.rate, " Hz") : "", "\n\nclassifying by ",
        model.blend                ? "samples and frames\n"
        : model.frames && !has_raw ? "frames\n"
                                   : "samples\n",
        aligned(rows),
        judged == 0 ? ""
                    : concat("leave-one-out on ", counted(judged, "example"), ": accuracy ",
                             fixed(accuracy, 3), ", F1 ", fixed(f1, 3), '\n'),
        model.frames ? describe_spotting(*model.frames) : "");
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
    if (!report.evaluation) {
        return text;
    }
    const wlcss::SpotEvaluation& all = *report.evaluation;
    TextRows rows{{"class", "events", "hits", "correct", "precision", "recall", "F1"}};
    for (const wlcss::HitCounts& own : all.classes) {
        rows.push_back({own.label, concat(own.events), concat(own.hits), concat(own.correct),
                        fixed(own.precision, 3), fixed(own.recall, 3), fixed(own.f1, 3)});
    }
    return concat(text, '\n', aligned(rows), '\n', shares_of(all), " (found ", all.correct, " of ",
                  counted(all.events, "gesture"), ")\n");
}

std::string describe(const io::ExportModelReport& report) {
    return concat(report.prefix, "_state takes ", report.state_bytes,
                  " bytes of RAM, and the model ", report.constant_bytes, " bytes of constants\n");
}

} // namespace powertrain::cli
