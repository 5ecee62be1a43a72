#include "pipeline/isochrone/table_writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "io/formats.hpp"
#include "io/npy_header.hpp"
#include "isochrone/table.hpp"
#include "support/arithmetic.hpp"
#include "support/escape.hpp"
#include "support/parallel.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::size_t values_per_block = std::size_t{1} << 16U;
/// "-1.23456789e-38" and a separator.
constexpr std::size_t longest_csv_number = 16;

ForeignContent other_than_table(bool csv) {
    return csv ? io::other_than_text(
                     "a table of smoothed bands",
                     [](std::string_view line) { return line.starts_with("index,"); })
               : io::other_than(io::npy_format());
}

void write_blocks(OutputFile& file, std::size_t begin, std::size_t end, std::size_t block_rows,
                  FunctionRef<std::string(std::size_t begin, std::size_t end)> format) {
    std::vector<std::string> blocks(4 * host_threads());
    for (; begin < end; begin += blocks.size() * block_rows) {
        const std::size_t count = std::min(blocks.size(), ceil_div(end - begin, block_rows));
        parallel_for(count, [&](std::size_t block) {
            const std::size_t first = begin + block * block_rows;
            blocks[block] = format(first, std::min(first + block_rows, end));
        });
        for (std::size_t block = 0; block < count; ++block) {
            file.write(blocks[block]);
        }
    }
}

} // namespace

void write_lines(OutputFile& file, std::size_t count,
                 FunctionRef<void(std::size_t line, std::string& text)> format) {
    write_blocks(file, 0, count, 8192, [&](std::size_t begin, std::size_t end) {
        std::string text;
        for (std::size_t line = begin; line < end; ++line) {
            format(line, text);
            text += '\n';
        }
        return text;
    });
}

bool names_npy(const std::filesystem::path& output) {
    return io::find_output_format(output, io::Role::image) == &io::npy_format();
}

TableWriter::TableWriter(const std::filesystem::path& path, Grid grid, const HostView& results,
                         const std::vector<std::string>& names)
    : csv_(!names_npy(path)), file_(path, other_than_table(csv_)), grid_(std::move(grid)),
      results_(results) {
    if (!csv_) {
        file_.write(
            io::format_npy_header(DType::f32, {grid_.height() * grid_.width(), names.size() + 1}));
        return;
    }
    std::string header = "index";
    for (const std::string& name : names) {
        header += ',' + csv_cell(to_utf8(name));
    }
    file_.write(header + '\n');
}

void TableWriter::write_until(std::size_t end) {
    end = std::min(end, grid_.height() * grid_.width());
    const auto write = [this, begin = std::exchange(started_, end), end] {
        write_rows(begin, end);
        written_ = end;
    };
    writing_.add({{write, this}});
}

void TableWriter::finish() {
    write_until(grid_.height() * grid_.width());
    writing_.wait_until([this] { return written_ == started_; });
}

void TableWriter::write_rows(std::size_t begin, std::size_t end) {
    write_blocks(file_, begin, end, ceil_div(values_per_block, results_.extent(0) + 1),
                 [this](std::size_t first, std::size_t last) { return format_rows(first, last); });
}

std::string TableWriter::format_rows(std::size_t begin, std::size_t end) const {
    const std::size_t columns = results_.extent(0) + 1;
    const HostArray rows(DType::f32, {end - begin, columns});
    fill_table(grid_, results_, begin, rows);
    if (!csv_) {
        return {static_cast<const char*>(rows.data()), rows.bytes()};
    }
    std::string text(rows.size() * longest_csv_number, '\0');
    char* cursor = text.data();
    const float* values = rows.values<float>().data();
    for (std::size_t row = begin; row < end; ++row, values += columns) {
        // The index is written from the integer, which stays exact past 2^24.
        cursor = std::to_chars(cursor, cursor + longest_csv_number, values[0] == 0 ? 0 : row).ptr;
        for (std::size_t column = 1; column < columns; ++column) {
            *cursor++ = ',';
            const float value = std::isnan(values[column]) ? NAN : values[column]; // Not "-nan".
            cursor = std::to_chars(cursor, cursor + longest_csv_number - 1, value).ptr;
        }
        *cursor++ = '\n';
    }
    text.resize(cursor - text.data());
    return text;
}

} // namespace powertrain::isochrone
