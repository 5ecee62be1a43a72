#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv_cells.hpp"
#include "support/function_ref.hpp"

namespace powertrain::io {

struct Specimen;

bool names_csv(const std::filesystem::path& output);

using ColumnNames = std::initializer_list<std::string_view>;

/// The line of a CSV file that names its columns. Titles may stand above it.
struct TableHeader {
    std::vector<std::string> names;
    char separator = ',';
    std::size_t line = 0;

    /// The column with the first of these names that there is, in any letter case.
    [[nodiscard]] std::optional<std::size_t> find(ColumnNames wanted) const;
};

/// The first line that has one name out of each list, under any usual separator.
std::optional<TableHeader> find_header(const Specimen& specimen, ColumnNames first,
                                       ColumnNames second);

/// The rows below a header, held in memory. Blank ones are left out.
class NamedTable {
public:
    class Row {
    public:
        Row(const NamedTable& table, std::size_t line, const Cells& cells)
            : table_(table), line_(line), cells_(cells) {}

        [[nodiscard]] std::string_view cell(std::size_t column) const {
            return column < cells_.size() ? cells_[column] : "";
        }
        /// NaN if it is missing; a FileError if it is no number.
        [[nodiscard]] double number(std::size_t column) const;
        /// Throws a FileError that names the line and the column.
        [[noreturn]] void fail(std::size_t column, std::string_view problem) const;

    private:
        const NamedTable& table_;
        std::size_t line_;
        const Cells& cells_;
    };

    NamedTable(const std::filesystem::path& path, TableHeader header, const std::string& encoding);

    [[nodiscard]] const TableHeader& header() const noexcept { return header_; }
    [[nodiscard]] std::size_t size() const noexcept { return lines_.size(); }
    /// Throws a FileError that lists the columns, if there is none of this name.
    [[nodiscard]] std::size_t column(const std::string& name) const;

    /// On all cores.
    void for_each_row(FunctionRef<void(std::size_t index, const Row& row)> visit) const;

private:
    void split_row(std::size_t index, Cells& cells) const;

    std::string name_;
    TableHeader header_;
    std::string text_;
    /// For each row, where it ends in the text, and its line in the file.
    std::vector<std::size_t> ends_;
    std::vector<std::size_t> lines_;
    /// What the first rows have for certain. The other mark may then group thousands.
    bool decimal_points_ = false;
    bool decimal_commas_ = false;
};

} // namespace powertrain::io
