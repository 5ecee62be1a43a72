#include "io/csv_cells.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <limits>

#include <powertrain/error.hpp>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string_view trim_cell(std::string_view cell) {
    constexpr std::string_view no_break_space = "\xc2\xa0";
    for (cell = trim(cell); cell.starts_with(no_break_space);) {
        cell = trim(cell.substr(no_break_space.size()));
    }
    while (cell.ends_with(no_break_space)) {
        cell = trim(cell.substr(0, cell.size() - no_break_space.size()));
    }
    return cell;
}

std::size_t closing_quote(std::string_view line, std::size_t opening) {
    std::size_t at = line.find('"', opening + 1);
    while (at != nowhere && line.substr(at).starts_with("\"\"")) {
        at = line.find('"', at + 2);
    }
    return at;
}

std::optional<double> plain_number(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

} // namespace

bool split_cells(std::string_view line, char separator, Cells& cells) {
    cells.clear();
    for (std::size_t at = line.find_first_not_of(' '); at != nowhere;) {
        const std::size_t closing = line[at] == '"' ? closing_quote(line, at) : at;
        if (closing == nowhere) {
            return false;
        }
        const std::size_t end = line.find(separator, closing);
        const std::string_view cell = trim_cell(line.substr(at, end - at));
        const bool quoted = closing != at && cell.size() == closing + 1 - at;
        cells.push_back(quoted ? trim_cell(cell.substr(1, cell.size() - 2)) : cell);
        at = end == nowhere ? end : line.find_first_not_of(' ', end + 1);
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return true;
}

std::string cell_text(std::string_view cell) {
    std::string text;
    for (std::size_t at = 0; at < cell.size(); ++at) {
        text += cell[at];
        at += cell.substr(at).starts_with("\"\"") ? 1 : 0;
    }
    return text;
}

std::optional<double> cell_number(std::string_view cell) {
    if (const std::optional<double> value = plain_number(cell)) {
        return value;
    }
    std::string text = lower_case(cell);
    for (const std::string_view missing : {"", "?", "na", "n/a", "#n/a", "null"}) {
        if (text == missing) {
            return std::numeric_limits<double>::quiet_NaN();
        }
    }
    constexpr std::string_view minus_sign = "\xe2\x88\x92";
    if (text.starts_with(minus_sign)) {
        text.replace(0, minus_sign.size(), 1, '-');
    } else if (text.starts_with('+') && !text.starts_with("+-")) {
        text.erase(0, 1);
    }
    std::replace(text.begin(), text.end(), ',', '.');
    return plain_number(text);
}

std::optional<double> cell_time(std::string_view cell) {
    // Takes digits and the mark after them off the front, or gives -1.
    const auto field = [&cell](std::string_view marks) {
        int value = -1;
        const char* const end = std::from_chars(cell.data(), cell.data() + cell.size(), value).ptr;
        const auto digits = static_cast<std::size_t>(end - cell.data());
        if (value < 0 || digits > 4 || digits == cell.size() || marks.find(*end) == nowhere) {
            return -1;
        }
        cell.remove_prefix(digits + 1);
        return value;
    };
    double days = 0;
    if (const int year = field("-/"); year >= 0) {
        using namespace std::chrono;
        const int month_number = field("-/");
        const int day_number = field(" T");
        const year_month_day date{std::chrono::year(year), month(std::clamp(month_number, 0, 99)),
                                  day(std::clamp(day_number, 0, 99))};
        if (year < 1000 || !date.ok()) {
            return {};
        }
        days = static_cast<double>(sys_days(date).time_since_epoch().count());
    }
    const int hours = field(":");
    const int minutes = field(":");
    const std::size_t zone = std::min(cell.find_first_not_of("0123456789.,"), cell.size());
    if (hours < 0 || minutes < 0 || zone == 0 ||
        cell.find_first_not_of("ZUTC +-:0123456789", zone) != nowhere ||
        cell.substr(zone).starts_with(':')) {
        return {};
    }
    const std::optional<double> seconds = cell_number(cell.substr(0, zone));
    return seconds ? std::optional(((days * 24 + hours) * 60 + minutes) * 60 + *seconds) : seconds;
}

std::string quote_cell(std::string_view cell) {
    constexpr std::size_t longest = 40;
    std::string text = to_utf8(cell.substr(0, longest));
    std::replace_if(
        text.begin(), text.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
    return concat('"', text, cell.size() > longest ? "...\"" : "\"");
}

bool is_named(std::string_view name, std::initializer_list<std::string_view> words) {
    std::string bare = lower_case(trim(name.substr(0, name.find_first_of("(["))));
    std::replace(bare.begin(), bare.end(), ' ', '_');
    return std::find(words.begin(), words.end(), bare) != words.end();
}

bool names_time(std::string_view name) {
    return is_named(name, {"", "unnamed:_0", "index", "t", "time", "timestamp", "time_stamp",
                           "time_s", "time_ms", "seconds", "ms", "date", "datetime", "frame"});
}

bool names_label(std::string_view name) {
    return is_named(name, {"label", "labels", "class", "class_label", "gesture", "activity",
                           "target", "category"});
}

bool names_remarks(std::string_view name) {
    return is_named(name, {"note", "notes", "comment", "comments", "remark", "remarks"});
}

bool names_series(std::string_view name) {
    return is_named(name, {"id", "name", "series", "series_id", "instance", "case", "trial",
                           "recording", "repetition", "subject", "user"});
}

void fail_at(const std::string& name, std::size_t line, std::size_t column,
             const std::string& problem) {
    throw FileError(
        name, concat("line ", line, column == 0 ? "" : concat(", column ", column), ": ", problem));
}

} // namespace powertrain::io
