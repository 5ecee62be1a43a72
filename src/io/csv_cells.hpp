#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace powertrain::io {

inline constexpr const char* missing_inside_series =
    "a value is missing (NaN) inside the series; only its end may be padded";

using Cells = std::vector<std::string_view>;

/// The cells of a line, without outer spaces, quotes or the empty cells at its end. The separator
/// ' ' stands for any run of spaces. False if a quote is never closed.
bool split_cells(std::string_view line, char separator, Cells& cells);

/// A cell with its doubled quotes made single.
std::string cell_text(std::string_view cell);

/// A number with a decimal point or comma. A cell that is empty or says NaN, NA or ? gives NaN.
std::optional<double> cell_number(std::string_view cell);

/// The seconds in `12:30:05.25` since midnight, or in `2026-03-01 12:30:05.25` since 1970. A T may
/// stand for the space, and a time zone is passed over.
std::optional<double> cell_time(std::string_view cell);

/// A cell in quotes for a message, cut short if it is long.
std::string quote_cell(std::string_view cell);

/// Whether a column's name is one of `words`, in any letter case and with any unit in brackets.
bool is_named(std::string_view name, std::initializer_list<std::string_view> words);

/// Whether a column's name is one that people give to times or row numbers, to labels, to remarks,
/// or to what tells one series from the next.
bool names_time(std::string_view name);
bool names_label(std::string_view name);
bool names_remarks(std::string_view name);
bool names_series(std::string_view name);

/// Throws a FileError: "NAME: line 3, column 2: PROBLEM". Column 0 is left out.
[[noreturn]] void fail_at(const std::string& name, std::size_t line, std::size_t column,
                          const std::string& problem);

} // namespace powertrain::io
