#include "io/csv_parser.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/text.hpp"

namespace powertrain::io {
namespace {

struct CellCounts {
    std::size_t numbers = 0;
    std::size_t words = 0;
};

CellCounts count_cells(const Cells& cells) {
    CellCounts counts;
    for (const std::string_view cell : cells) {
        const std::optional<double> value = cell_number(cell);
        const bool time = !value && cell_time(cell);
        counts.words += value || time ? 0 : 1;
        counts.numbers += time || (value && !std::isnan(*value)) ? 1 : 0;
    }
    return counts;
}

bool is_missing(std::string_view cell) {
    const bool ends_in_digit = !cell.empty() && cell.back() >= '0' && cell.back() <= '9';
    return !ends_in_digit && std::isnan(cell_number(cell).value_or(0));
}

/// A header such as pandas writes: ",0,1,2" or "label,0,1,2".
bool numbers_its_columns(const Cells& cells) {
    const auto is_name = [](std::string_view cell) {
        return names_label(cell) || names_time(cell);
    };
    const auto first = std::find_if_not(cells.begin(), cells.end(), is_name);
    const auto last = cells.end() - (first != cells.end() && is_name(cells.back()) ? 1 : 0);
    if (first == last || (first == cells.begin() && last == cells.end())) {
        return false;
    }
    long long next = *first == "1" ? 1 : 0;
    return std::all_of(first, last,
                       [&](std::string_view cell) { return parse_integer(cell) == next++; });
}

/// Whether a row under a row of `names` gives their units rather than better names.
bool gives_units(const Cells& row, const Cells& names) {
    const auto is_unit = [&](std::string_view cell) {
        const std::string_view bare = cell.substr(0, cell.find_first_of("(["));
        return bare.empty() || bare.find_first_of("/%^") != std::string_view::npos ||
               bare.starts_with("\xc2\xb0") || std::count(row.begin(), row.end(), cell) > 1 ||
               is_named(bare,
                        {"-", "s", "sec", "ms", "us", "g", "mg", "v", "mv", "deg", "dps", "rad"});
    };
    const auto labelled = [](const Cells& cells) {
        return std::any_of(cells.begin(), cells.end(), names_label);
    };
    return names.size() >= row.size() && !labelled(row) &&
           (labelled(names) ||
            2 * std::count_if(row.begin(), row.end(), is_unit) > std::ssize(row));
}

} // namespace

bool CsvParser::parse(std::string_view line, std::size_t number) {
    line_ = number;
    const std::string_view text = trim(line);
    if (!in_data_ && text.starts_with('#')) {
        comment_line_ = text.substr(1);
    }
    if (text.empty() || text == "#" || text.starts_with("# ") ||
        (in_data_ && (line == header_line_ || line == line_above_))) {
        return false;
    }
    if (!in_data_ && line.size() == 5 && line.starts_with("sep=")) {
        separator_ = separator_ == 0 ? line.back() : separator_;
        return false;
    }
    const char separator = separator_ != 0 ? separator_ : likeliest_separator(line);
    if (!split_cells(line, separator, cells_)) {
        fail("a quote is not closed; a cell cannot run over several lines");
    }
    if (cells_.empty() || (text.starts_with('#') && count_cells(cells_).numbers == 0 &&
                           !is_missing(cells_.front()))) {
        return false;
    }
    if (!in_data_) {
        if (!begins_data(separator)) {
            line_above_ = std::exchange(header_line_, line);
            return false;
        }
        in_data_ = true;
        read_header(separator);
    }
    // A row of one cell tells nothing about the separator, unless it is followed by one.
    if (cells_.size() > 1 || (separator != ' ' && line.ends_with(separator))) {
        separator_ = separator;
    }
    return true;
}

void CsvParser::read_header(char separator) {
    const auto cells_of = [separator](const std::string& line) {
        Cells cells;
        return split_cells(line, separator, cells) ? cells : Cells();
    };
    Cells names = cells_of(header_line_);
    if (const Cells above = cells_of(line_above_);
        above.size() >= cells_.size() && gives_units(names, above)) {
        std::transform(names.begin(), names.end(), std::back_inserter(units_), cell_text);
        names = above;
    } else if (const Cells comment = cells_of(comment_line_);
               names.empty() && separator != ' ' &&
               comment.size() >= std::max<std::size_t>(cells_.size(), 2) &&
               comment.size() <= cells_.size() + 1 &&
               count_cells(comment).words == comment.size()) {
        names = comment; // As NumPy writes a header.
    }
    std::transform(names.begin(), names.end(), std::back_inserter(header_), cell_text);
}

void CsvParser::use_one_column(std::string_view line) {
    separator_ = ';';
    split_cells(line, separator_, cells_);
}

char CsvParser::likeliest_separator(std::string_view line) {
    char best = ',';
    double best_share = -1;
    // Commas come late, since beside any other separator they are decimal marks.
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
        const std::string_view inner = separator == ' ' ? trim(line) : line;
        if (inner.find(separator) != std::string_view::npos &&
            split_cells(line, separator, cells_)) {
            const CellCounts counts = count_cells(cells_);
            const double share = static_cast<double>(counts.numbers) /
                                 std::max(static_cast<double>(counts.numbers + counts.words), 1.0);
            if (share > best_share) {
                best = separator;
                best_share = share;
            }
        }
    }
    return best;
}

bool CsvParser::begins_data(char separator) const {
    const CellCounts counts = count_cells(cells_);
    if (counts.numbers == 0 || numbers_its_columns(cells_)) {
        return counts.words == 0 && counts.numbers == 0;
    }
    if (counts.numbers > counts.words || separator == ' ') {
        return counts.numbers > counts.words;
    }
    // Few numbers may be a bad first row, or a row with a label and a time stamp, or a title.
    Cells names;
    split_cells(header_line_, separator, names);
    return cell_number(cells_.front()) || cell_time(cells_.front()) ||
           (names.size() >= cells_.size() && names.size() <= cells_.size() + 1 &&
            (std::any_of(names.begin(), names.end(), names_label) || names_time(names.front())));
}

double CsvParser::number(std::size_t index) {
    const std::string_view cell = index < cells_.size() ? cells_[index] : "";
    const std::optional<double> value = cell_number(cell);
    if (!value || std::isinf(*value)) {
        fail(index,
             concat("expected a ", value ? "finite " : "", "number, got ", quote_cell(cell)));
    }
    const auto* mark = std::find_if(cell.begin(), cell.end(),
                                    [](char byte) { return byte == '.' || byte == ','; });
    if (mark != cell.end()) {
        if (decimal_mark_ != 0 && *mark != decimal_mark_) {
            fail(index, concat(quote_cell(cell), " is ambiguous, since earlier numbers use '",
                               decimal_mark_, "'; save the file without thousands separators"));
        }
        decimal_mark_ = *mark;
    }
    return *value;
}

std::int32_t CsvParser::integer(std::size_t index) {
    const double value = number(index);
    const std::string_view cell = index < cells_.size() ? cells_[index] : "";
    if (cell.size() >= 5 && cell.size() <= 8 && cell.ends_with(",000") && value != 0) {
        fail(index, quote_cell(cell) + " is ambiguous; save the file without thousands separators");
    }
    if (value != std::floor(value)) {
        fail(index, "expected a whole number, got " + quote_cell(cell));
    }
    using Limits = std::numeric_limits<std::int32_t>;
    if (value < Limits::min() || value > Limits::max()) {
        fail(index, quote_cell(cell) + " does not fit in int32");
    }
    return static_cast<std::int32_t>(value);
}

std::size_t CsvParser::unpadded_end(std::size_t begin, std::size_t end) const {
    while (end > begin && is_missing(cells_[end - 1])) {
        --end;
    }
    if (end <= begin) {
        fail("the series is empty");
    }
    for (std::size_t index = begin; index < end; ++index) {
        if (is_missing(cells_[index])) {
            fail(index, missing_inside_series);
        }
    }
    return end;
}

void CsvParser::fail(std::size_t index, const std::string& problem) const {
    fail_at(name_, line_, index + 1, problem);
}

void CsvParser::fail(const std::string& problem) const {
    fail_at(name_, line_, 0, problem);
}

} // namespace powertrain::io
