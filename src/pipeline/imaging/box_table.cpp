#include "pipeline/imaging/box_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "io/csv_cells.hpp"
#include "io/text_lines.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t no_column = SIZE_MAX;

/// Those of frame, left, top, right and bottom.
using BoxColumns = std::array<std::size_t, 5>;

BoxColumns named_box_columns(const Cells& header) {
    const auto find = [&](std::initializer_list<std::string_view> words) {
        for (const std::string_view word : words) {
            const auto cell =
                std::find_if(header.begin(), header.end(),
                             [&](std::string_view name) { return is_named(name, {word}); });
            if (cell != header.end()) {
                return static_cast<std::size_t>(cell - header.begin());
            }
        }
        return no_column;
    };
    const bool from_zero = find({"x0"}) != no_column;
    return {find({"frame", "file", "filename", "file_name", "image", "picture", "path"}),
            find({"left", "xmin", "x_min", "x0", "x1"}), find({"top", "ymin", "y_min", "y0", "y1"}),
            find({"right", "xmax", "x_max", from_zero ? "x1" : "x2"}),
            find({"bottom", "ymax", "y_max", from_zero ? "y1" : "y2"})};
}

class BoxTable {
public:
    BoxTable(std::string name, std::span<const std::filesystem::path> frames)
        : name_(std::move(name)), frames_(frames.size()) {
        for (std::size_t index = 0; index < frames.size(); ++index) {
            std::filesystem::path tail;
            for (auto part = frames[index].end(); part != frames[index].begin();) {
                --part;
                tail = tail.empty() ? *part : *part / tail;
                const auto [known, fresh] = by_name_.emplace(tail.string(), index);
                known->second = fresh ? index : no_column;
            }
        }
    }

    void add(std::string_view line, std::size_t number) {
        line_ = number;
        if (trim(line).starts_with('#')) {
            return;
        }
        if (!columns_) {
            choose_separator(line);
        }
        split_cells(line, separator_, cells_);
        if (cells_.empty() || (!columns_ && !find_columns())) {
            return;
        }
        boxes.push_back({frame(), {corner(1), corner(2), corner(3), corner(4)}});
    }

    std::vector<FrameBox> boxes;

private:
    void choose_separator(std::string_view line) {
        for (const char separator : {'\t', ';', ',', ' '}) {
            separator_ = separator;
            if (split_cells(line, separator, cells_) && cells_.size() >= 4) {
                return;
            }
        }
    }

    /// Returns whether the line is already a box, and no title or header.
    bool find_columns() {
        const auto numbers = std::count_if(cells_.begin(), cells_.end(), [](std::string_view cell) {
            return !cell.empty() && cell_number(cell);
        });
        if (numbers < 3) {
            const BoxColumns named = named_box_columns(cells_);
            if (std::count(named.begin() + 1, named.end(), no_column) == 0) {
                columns_ = named;
            }
            unknown_header_ = separator_ != ' ' && cells_.size() >= 4;
            return false;
        }
        if (unknown_header_ || cells_.size() < 4 || cells_.size() > 5) {
            fail_at(name_, line_, 0,
                    "expected the columns frame, left, top, right, bottom: in that order, or under "
                    "those names");
        }
        columns_ =
            cells_.size() == 5 ? BoxColumns{0, 1, 2, 3, 4} : BoxColumns{no_column, 0, 1, 2, 3};
        return true;
    }

    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column < cells_.size() ? cells_[column] : "";
    }

    [[nodiscard]] double corner(std::size_t which) const {
        const std::size_t column = (*columns_)[which];
        const std::optional<double> value = cell_number(cell(column));
        if (!value || std::isnan(*value)) {
            fail_at(name_, line_, column + 1,
                    "expected a number of pixels, got " + quote_cell(cell(column)));
        }
        return *value;
    }

    [[nodiscard]] std::size_t frame() const {
        const std::size_t column = (*columns_)[0];
        if (column == no_column) {
            if (frames_ > 1) {
                fail_at(name_, line_, 0,
                        concat("a column must say which of the ", frames_, " frames a box is in"));
            }
            return 0;
        }
        if (const double index = cell_number(cell(column)).value_or(-1);
            index >= 0 && index < static_cast<double>(frames_) && index == std::floor(index)) {
            return static_cast<std::size_t>(index);
        }
        const auto named = by_name_.find(cell_text(cell(column)));
        if (named == by_name_.end() || named->second == no_column) {
            fail_at(name_, line_, column + 1,
                    concat("the frame ", quote_cell(cell(column)),
                           " is neither a number from 0 to ", frames_ - 1,
                           " nor the name of one input"));
        }
        return named->second;
    }

    std::string name_;
    std::size_t frames_;
    /// Each path, and each of its tails. One that several share has no index.
    std::map<std::string, std::size_t> by_name_;
    char separator_ = ',';
    std::optional<BoxColumns> columns_;
    bool unknown_header_ = false;
    std::size_t line_ = 0;
    Cells cells_;
};

} // namespace

std::vector<FrameBox> read_box_table(const std::filesystem::path& table,
                                     std::span<const std::filesystem::path> frames,
                                     const std::string& encoding) {
    BoxTable rows(input_name(table), frames);
    read_lines(
        table, [&](std::string_view line, std::size_t number) { rows.add(line, number); },
        encoding);
    return std::move(rows.boxes);
}

} // namespace powertrain::io
