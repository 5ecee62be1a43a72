#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv_cells.hpp"

namespace powertrain::io {

/// Reads a table of numbers as people save it, a line at a time. It works out the separator, and
/// passes over titles, the header, comments and blank lines.
class CsvParser {
public:
    /// `name` is the file's, for messages. The separator 0 is worked out.
    CsvParser(std::string name, char separator) : name_(std::move(name)), separator_(separator) {}

    /// Whether the line is a row of data. If so, its cells last as long as `line` does.
    bool parse(std::string_view line, std::size_t number);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] std::size_t line() const noexcept { return line_; }
    [[nodiscard]] char separator() const noexcept { return separator_; }
    [[nodiscard]] const Cells& cells() const noexcept { return cells_; }
    /// The cells of the last line of text before the data, which may be only a title.
    [[nodiscard]] const std::vector<std::string>& header() const noexcept { return header_; }
    /// Those of a row of units between the header and the data, if there is one.
    [[nodiscard]] const std::vector<std::string>& units() const noexcept { return units_; }

    /// Reads the line again, and all later ones, as one number with a decimal comma.
    void use_one_column(std::string_view line);

    /// Cells by index from 0. One that is missing is NaN; one that is bad is a FileError.
    double number(std::size_t index);
    std::int32_t integer(std::size_t index);

    /// `end` moved back over missing cells, which are padding. A gap before that is a FileError.
    [[nodiscard]] std::size_t unpadded_end(std::size_t begin, std::size_t end) const;

    [[noreturn]] void fail(std::size_t index, const std::string& problem) const;
    [[noreturn]] void fail(const std::string& problem) const;

private:
    void read_header(char separator);
    char likeliest_separator(std::string_view line);
    [[nodiscard]] bool begins_data(char separator) const;

    std::string name_;
    char separator_;
    char decimal_mark_ = 0;
    std::size_t line_ = 0;
    bool in_data_ = false;
    /// The last two lines of text before the data, and the last comment.
    std::string header_line_;
    std::string line_above_;
    std::string comment_line_;
    std::vector<std::string> header_;
    std::vector<std::string> units_;
    Cells cells_;
};

} // namespace powertrain::io
