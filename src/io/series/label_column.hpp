#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <powertrain/io/series.hpp>

namespace powertrain::io {

/// The known label that `label` is, or equals as a number ("1.0" and "1") or but for letter case;
/// else `label` itself.
std::string as_known(const std::string& label, const std::vector<std::string>& known);

/// A cell as a label, without the apostrophe that keeps a spreadsheet from running it.
std::string label_text(std::string_view cell);

/// The label of a sample or an event as the model knows it, or "" for background.
std::string gesture_label(std::string_view cell, const DatasetOptions& options);

/// Works out where a table without column names keeps its labels, from both ends of its rows.
class LabelGuess {
public:
    explicit LabelGuess(const std::vector<std::string>& known) : known_(known) {}

    void add_row(std::string_view first, std::string_view last);

    /// A FileError about `name` where it is ambiguous.
    [[nodiscard]] LabelColumn column(const std::string& name) const;

private:
    struct End {
        std::size_t words = 0;
        std::size_t fractions = 0;
        std::size_t known = 0;
        std::set<double> numbers;
    };

    void add(std::string_view cell, End& end) const;

    const std::vector<std::string>& known_;
    std::size_t rows_ = 0;
    End first_;
    End last_;
};

} // namespace powertrain::io
