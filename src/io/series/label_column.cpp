#include "io/series/label_column.hpp"

#include <algorithm>
#include <cmath>

#include "io/csv_cells.hpp"
#include "support/text.hpp"

namespace powertrain::io {

std::string as_known(const std::string& label, const std::vector<std::string>& known) {
    if (std::find(known.begin(), known.end(), label) != known.end()) {
        return label;
    }
    const std::optional<double> number = cell_number(label);
    // A single letter in another case may well be another gesture.
    const auto equal = std::find_if(known.begin(), known.end(), [&](const std::string& other) {
        return number ? cell_number(other) == number
                      : label.size() > 1 && lower_case(other) == lower_case(label);
    });
    return equal == known.end() ? label : *equal;
}

std::string label_text(std::string_view cell) {
    const bool escaped = cell.starts_with('\'') && cell.find_first_of("=+-@") == 1;
    return cell_text(cell.substr(escaped ? 1 : 0));
}

std::string gesture_label(std::string_view cell, const DatasetOptions& options) {
    std::string label = as_known(label_text(cell), options.known_labels);
    const auto among = [](const std::vector<std::string>& labels, const std::string& one) {
        return std::find(labels.begin(), labels.end(), one) != labels.end();
    };
    const bool says_none = std::isnan(cell_number(cell).value_or(0)) || lower_case(cell) == "none";
    const bool background = among(options.null_labels, as_known(label, options.null_labels)) ||
                            (says_none && !among(options.known_labels, label));
    return background ? "" : label;
}

void LabelGuess::add_row(std::string_view first, std::string_view last) {
    ++rows_;
    add(first, first_);
    add(last, last_);
}

void LabelGuess::add(std::string_view cell, End& end) const {
    const std::optional<double> number = cell_number(cell);
    if (!number) {
        ++end.words;
    } else if (*number != std::floor(*number)) {
        ++end.fractions;
    } else {
        end.numbers.insert(*number);
    }
    if (!known_.empty()) {
        end.known += std::count(known_.begin(), known_.end(), as_known(cell_text(cell), known_));
    }
}

LabelColumn LabelGuess::column(const std::string& name) const {
    // A stray word among numbers is a bad cell, to be reported as one.
    if (4 * std::max(first_.words, last_.words) > rows_) {
        return first_.words >= last_.words ? LabelColumn::first : LabelColumn::last;
    }
    const auto could_be_labels = [&](const End& end) {
        return known_.empty()
                   ? end.fractions == 0
                   : end.known == rows_ || (end.fractions == 0 && 2 * end.known >= rows_);
    };
    if (!could_be_labels(first_)) {
        return could_be_labels(last_) ? LabelColumn::last : LabelColumn::none;
    }
    const std::size_t classes = first_.numbers.size();
    if (could_be_labels(last_) && 2 * classes > rows_ && last_.numbers.size() > 1 &&
        2 * last_.numbers.size() <= classes) {
        throw FileError(name, "the labels could be in the first column or in the last; say which "
                              "with --label first or --label last");
    }
    return LabelColumn::first;
}

} // namespace powertrain::io
