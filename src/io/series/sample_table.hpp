#pragma once

#include "io/series/columns.hpp"
#include "io/series/mender.hpp"

namespace powertrain::io {

/// Turns the lines of a table whose columns are known into samples.
class SampleTable {
public:
    /// `options` and `mender` must outlive it.
    SampleTable(const std::string& name, const DatasetOptions& options, SampleColumns columns,
                SampleMender& mender);

    [[nodiscard]] const SampleColumns& columns() const noexcept { return columns_; }

    void add_line(std::string_view line, std::size_t number);
    /// For a last line without an ending. If a logger stopped in the middle of it, it is dropped.
    void add_open_line(std::string_view line, std::size_t number);

private:
    /// Tells 1,048 beside 970 in a channel from 1,048 beside 0,970.
    struct NumberMarks {
        bool show_thousands(std::string_view cell, double value);

        /// A cell has shown that marks are decimal, or that thousands have none.
        bool is_plain = false;
        std::size_t hundreds = 0;
        std::string grouped;
    };

    void read_sample();
    void add_run();

    CsvParser parser_;
    const DatasetOptions& options_;
    SampleColumns columns_;
    SampleMender& mender_;
    Sample sample_;
    std::vector<NumberMarks> marks_;
    /// Of the latest row.
    std::string label_cell_;
    std::string key_;
    std::ptrdiff_t separators_ = -1;
};

} // namespace powertrain::io
