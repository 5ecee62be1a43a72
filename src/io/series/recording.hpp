#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <powertrain/progress.hpp>

#include "io/csv_parser.hpp"
#include "support/function_ref.hpp"

namespace powertrain::io {

struct RecordingFormat {
    std::size_t channels = 1;
    /// As in SpotGesturesOptions.
    std::vector<std::string> columns{};
    char separator = 0;
};

/// One continuous recording as CSV: a sample a line, or many samples end to end.
class RecordingParser {
public:
    RecordingParser(const std::string& name, RecordingFormat format)
        : parser_(name, format.separator), format_(std::move(format)) {}

    /// Appends the line's samples.
    void parse(std::string_view line, std::size_t number, std::vector<double>& values);
    /// Refuses a recording without samples.
    void finish() const;

private:
    void choose_columns();
    [[nodiscard]] std::size_t find_column(const std::string& wanted) const;
    void parse_sample(std::vector<double>& values);
    void parse_run(std::vector<double>& values);
    [[noreturn]] void fail_on_count(std::size_t count) const;

    CsvParser parser_;
    RecordingFormat format_;
    /// Empty if lines are runs of samples.
    std::vector<std::size_t> columns_;
    /// The cells in the first line, or in the header.
    std::size_t width_ = 0;
    std::size_t rows_ = 0;
    /// The first line of padding, or 0.
    std::size_t padding_line_ = 0;
};

/// Hands over a CSV, `.npy` or `.ts` recording (whose series are joined) in blocks of whole
/// samples; from a pipe, whenever it pauses.
void read_recording(const std::filesystem::path& path, const RecordingFormat& format,
                    FunctionRef<void(std::span<const double>)> sink, const Progress& progress = {});

} // namespace powertrain::io
