#include "io/named_table.hpp"

#include <algorithm>

#include "io/formats.hpp"
#include "io/text_lines.hpp"
#include "support/arithmetic.hpp"
#include "support/input_file.hpp"
#include "support/parallel.hpp"

namespace powertrain::io {
namespace {

std::vector<std::string> header_names(std::string_view line, char separator) {
    Cells cells;
    split_cells(line, separator, cells);
    std::vector<std::string> names(cells.size());
    std::transform(cells.begin(), cells.end(), names.begin(), cell_text);
    return names;
}

/// "1,234" is a thousand times more in English than in German, and "1.234" the other way round.
bool may_group_thousands(std::string_view cell, char mark) {
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    return cell.size() >= 5 && cell.size() <= 7 && cell[cell.size() - 4] == mark && cell[0] != '0';
}

bool has_decimal_mark(const Cells& cells, char mark) {
    return std::any_of(cells.begin(), cells.end(), [&](std::string_view cell) {
        return cell.find(mark) != std::string_view::npos && !may_group_thousands(cell, mark) &&
               cell_number(cell);
    });
}

} // namespace

bool names_csv(const std::filesystem::path& output) {
    return extension_of(output) == ".csv";
}

std::optional<std::size_t> TableHeader::find(ColumnNames wanted) const {
    for (const std::string_view name : wanted) {
        const auto found = std::find_if(names.begin(), names.end(), [&](const std::string& own) {
            return lower_case(own) == lower_case(name);
        });
        if (found != names.end()) {
            return found - names.begin();
        }
    }
    return std::nullopt;
}

std::optional<TableHeader> find_header(const Specimen& specimen, ColumnNames first,
                                       ColumnNames second) {
    const std::string_view head = trim(specimen.head);
    const bool wide = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
    if (head.starts_with('{') || head.starts_with('<') ||
        (!wide && head.find('\0') != std::string_view::npos)) {
        return std::nullopt;
    }
    std::optional<TableHeader> found;
    const auto look = [&](std::string_view line, std::size_t number) {
        for (const char separator : {',', ';', '\t', '|'}) {
            TableHeader header{header_names(line, separator), separator, number};
            if (!found && header.find(first) && header.find(second)) {
                found = std::move(header);
            }
        }
    };
    // Any bytes are Latin-1. The names are read again, in the right encoding, with the rows.
    LineSplitter lines(specimen.path.string(), "ISO-8859-1");
    lines.feed(specimen.head, look);
    lines.feed(wide ? "" : "\n", look);
    return found;
}

NamedTable::NamedTable(const std::filesystem::path& path, TableHeader header,
                       const std::string& encoding)
    : name_(path.string()), header_(std::move(header)) {
    const std::string blank{header_.separator, ' ', '\t'};
    Cells cells;
    bool in_quotes = false;
    const auto take = [&](std::string_view line, std::size_t number) {
        if (number == header_.line) {
            header_.names = header_names(line, header_.separator);
        }
        if (number <= header_.line || line.find_first_not_of(blank) == std::string_view::npos) {
            return;
        }
        const bool has_quote = line.find('"') != std::string_view::npos;
        text_.append(in_quotes ? "\n" : "").append(line);
        if (!in_quotes) {
            lines_.push_back(number);
        }
        if (has_quote) {
            in_quotes = in_quotes ? std::count(line.begin(), line.end(), '"') % 2 == 0
                                  : !split_cells(line, header_.separator, cells);
        }
        if (!in_quotes) {
            ends_.push_back(text_.size());
        }
    };
    read_lines(path, take, encoding);
    if (in_quotes) {
        fail_at(name_, lines_.back(), 0, "a quote is never closed");
    }
    decimal_points_ = header_.separator == ',';
    for (std::size_t index = 0; index < std::min<std::size_t>(size(), 1000); ++index) {
        split_row(index, cells);
        decimal_points_ = decimal_points_ || has_decimal_mark(cells, '.');
        decimal_commas_ = decimal_commas_ || has_decimal_mark(cells, ',');
    }
}

void NamedTable::split_row(std::size_t index, Cells& cells) const {
    const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
    split_cells(std::string_view(text_).substr(begin, ends_[index] - begin), header_.separator,
                cells);
}

std::size_t NamedTable::column(const std::string& name) const {
    if (const std::optional<std::size_t> found = header_.find({name})) {
        return *found;
    }
    throw FileError(name_, concat("has no column '", name, "', only ", join(header_.names, ", ")));
}

void NamedTable::for_each_row(FunctionRef<void(std::size_t index, const Row& row)> visit) const {
    constexpr std::size_t run = 4096;
    parallel_for(ceil_div(size(), run), [&](std::size_t task) {
        Cells cells;
        for (std::size_t index = task * run; index < std::min(size(), (task + 1) * run); ++index) {
            split_row(index, cells);
            if (cells.size() > header_.names.size()) {
                fail_at(
                    name_, lines_[index], 0,
                    concat("has ", cells.size(), " cells under ", header_.names.size(), " names"));
            }
            visit(index, {*this, lines_[index], cells});
        }
    });
}

double NamedTable::Row::number(std::size_t column) const {
    if ((table_.decimal_points_ && may_group_thousands(cell(column), ',')) ||
        (table_.decimal_commas_ && table_.header_.separator != ',' &&
         may_group_thousands(cell(column), '.'))) {
        fail(column, "may group thousands; save the table without such marks");
    }
    const std::optional<double> value = cell_number(cell(column));
    if (!value) {
        fail(column, "is not a number");
    }
    return *value;
}

void NamedTable::Row::fail(std::size_t column, std::string_view problem) const {
    fail_at(table_.name_, line_, 0,
            concat(quote_cell(cell(column)), " in the column '", table_.header_.names[column], "' ",
                   problem));
}

} // namespace powertrain::io
