#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/csv_parser.hpp"
#include "io/series/clock.hpp"

namespace powertrain::io {

/// What the columns of a table with a sample on each line are for.
struct SampleColumns {
    /// Empty if each line is a run of many samples.
    std::vector<std::size_t> channels{};
    /// Theirs, if there is a header.
    std::vector<std::string> names{};
    std::optional<std::size_t> label{};
    /// Those that tell one series from the next.
    std::vector<std::size_t> keys{};
    std::size_t time = 0;
    Clock clock{};
    /// The cells that a line may have.
    std::size_t width = 0;
};

/// What is made of a table.
enum class TableUse {
    /// All of it is surveyed, and it should have labels.
    examples,
    /// Its first lines are surveyed, and only a header can make a column the labels.
    stream,
};

/// Where a header has these names, whatever their order, letter case, spaces and units.
std::vector<std::optional<std::size_t>> find_columns(const std::vector<std::string>& header,
                                                     const std::vector<std::string>& names);

/// CsvParser::parse, which also takes a decimal comma for what it is in a single named column.
bool parse_sample_row(CsvParser& parser, std::string_view line, std::size_t number,
                      const DatasetOptions& options);

/// Learns what a table's columns are from its header and from how their values behave.
class ColumnSurvey {
public:
    /// `options` must outlive it.
    ColumnSurvey(const std::string& name, const DatasetOptions& options, TableUse use)
        : parser_(name, options.series.separator.value_or(0)), options_(options), use_(use) {}

    void add_line(std::string_view line, std::size_t number);

    /// For a stream: whether more lines would change nothing worth waiting for.
    [[nodiscard]] bool has_seen_enough() const;
    /// Warns of what it leaves out or has to guess. A FileError if the channels are not there.
    [[nodiscard]] SampleColumns choose() const;

    struct Column {
        std::string name;
        /// The first that is a number or a time.
        std::string first_cell;
        std::size_t numbers = 0;
        std::size_t words = 0;
        std::size_t fractions = 0;
        /// Of the steps from one number to the next; `even` ones rise as much as the one before.
        std::size_t rises = 0;
        std::size_t falls = 0;
        std::size_t even = 0;
        double last = 0;
        double last_step = 0;
        /// Of the cells' text: how often it changes, and a hash of the rows in which it does.
        std::string last_cell;
        std::size_t changes = 0;
        std::uint64_t change_rows = 0;

        void add(std::string_view cell, std::size_t row);
        [[nodiscard]] bool is_text() const { return words > numbers; }
        [[nodiscard]] bool only_rises() const;
        [[nodiscard]] bool only_falls() const { return falls >= 8 && rises == 0; }
        [[nodiscard]] bool times_each_sample() const;
        /// Whether it is whole numbers that change exactly where `other` does.
        [[nodiscard]] bool encodes(const Column& other) const;
    };

private:
    [[nodiscard]] std::size_t column_called(const std::string& wanted) const;
    [[nodiscard]] std::vector<std::size_t> named_channels() const;
    [[nodiscard]] std::optional<std::size_t> label_among(const std::vector<std::size_t>& spare,
                                                         bool channels_are_named) const;
    [[nodiscard]] std::vector<std::size_t> channels_among(std::vector<std::size_t> spare,
                                                          std::optional<std::size_t> label) const;
    void check_by_position(const SampleColumns& chosen) const;
    void choose_clock(SampleColumns& chosen) const;
    void check_unused_clocks(const SampleColumns& chosen) const;
    [[nodiscard]] std::string title_of(std::size_t column) const;

    CsvParser parser_;
    const DatasetOptions& options_;
    TableUse use_;
    bool named_ = false;
    std::size_t first_width_ = 0;
    std::size_t first_line_ = 0;
    std::size_t rows_ = 0;
    std::vector<Column> columns_;
};

/// For a message: the model has so many channels, and a line `count` values.
std::string channels_differ(std::size_t channels, std::size_t count, char separator);

} // namespace powertrain::io
