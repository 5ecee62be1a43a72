#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/wlcss/score.hpp>

/// Time series from CSV or TSV as people save it, `.ts` (aeon, sktime), ARFF and `.npy`, each known
/// by its content. The path `-` is text on standard input. NaN at the end of a series is padding.
/// A bad cell is a FileError that gives its line and column.
namespace powertrain::io {

struct SeriesOptions {
    /// The values in a sample, which follow one another where a line is a whole series. Left out:
    /// what the file shows, else 1. Of the last two axes of a 3-D `.npy`, the shorter one.
    std::optional<std::size_t> channels{};
    /// Between the cells of a CSV file.
    std::optional<char> separator{};
    /// Of text without a byte order mark, such as "windows-1252". Empty is UTF-8.
    std::string encoding{};
};

enum class LabelColumn { first, last, none };

/// What a line of a CSV file is. Samples make up a series until the label, or a column named `id`,
/// changes.
enum class Rows { series, samples };

/// What is left out is worked out from the file.
struct DatasetOptions {
    SeriesOptions series{};
    std::optional<LabelColumn> label{};
    std::optional<Rows> rows{};
    /// A text file with one label a line, or a 1-D `.npy`, for series that have none.
    std::filesystem::path label_file{};
    /// The labels of a model. They tell a column of numeric labels from a column of samples.
    std::vector<std::string> known_labels{};
    /// The channels among the columns of samples, by name or by number from 1. Empty takes
    /// `known_columns`, else all but clocks, labels and text.
    std::vector<std::string> columns{};
    /// Those of a model, which may come in any order.
    std::vector<std::string> known_columns{};
    /// Labels that mean background, as an empty one, null, none and NaN do among samples.
    std::vector<std::string> null_labels{};
    /// Resamples linearly to so many samples a second, by the file's clock.
    std::optional<double> rate{};
    /// Hears of what was mended or left out. Empty prints it on standard error; in a job, it goes
    /// to the Context.
    std::function<void(const std::string& message)> on_warning{};
};

/// One series of whole numbers a line, or a row of a `.npy`.
POWERTRAIN_API wlcss::IntegerSeries read_integer_series(const std::filesystem::path& path,
                                                        const SeriesOptions& options = {});

/// One `R,P,E` a line.
POWERTRAIN_API std::vector<wlcss::Parameters> read_parameters(const std::filesystem::path& path,
                                                              const SeriesOptions& options = {});

/// As many lines as each has distances.
POWERTRAIN_API wlcss::DistanceTable read_distance_table(const std::filesystem::path& path,
                                                        const SeriesOptions& options = {});

/// Up to 10 missing samples in a row are interpolated. Of a recording, the labelled stretches.
POWERTRAIN_API wlcss::Dataset read_dataset(const std::filesystem::path& path,
                                           const DatasetOptions& options = {});

} // namespace powertrain::io
