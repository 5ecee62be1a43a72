#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <powertrain/io/series.hpp>
#include <powertrain/io/write_options.hpp>
#include <powertrain/wlcss.hpp>

/// Gesture models as JSON, and whole jobs on files. An output appears whole or not at all, and
/// may not be one of the job's inputs.
namespace powertrain::io {

/// Text that reads back as an equal model. Equal models give equal text.
POWERTRAIN_API std::string model_to_json(const wlcss::Model& model);
POWERTRAIN_API wlcss::Model model_from_json(std::string_view text);

POWERTRAIN_API void write_model(const std::filesystem::path& path, const wlcss::Model& model,
                                const WriteOptions& options = {});
POWERTRAIN_API wlcss::Model read_model(const std::filesystem::path& path);

struct ExportModelOptions {
    /// Begins every name in the header. Empty takes the file's name.
    std::string prefix{};
    WriteOptions write{};
};

struct ExportModelReport {
    std::string prefix{};
    /// What a spotter takes of RAM, and what the model's tables take of flash.
    std::size_t state_bytes = 0;
    std::size_t constant_bytes = 0;
};

/// Writes one C99 header, with no heap and no dependency, that takes a sample at a time and gives
/// the hits that wlcss::Spotter does.
POWERTRAIN_API ExportModelReport export_model(const std::filesystem::path& path,
                                              const wlcss::Model& model,
                                              const ExportModelOptions& options = {});

struct ScoreSeriesOptions {
    std::vector<wlcss::Parameters> sets{};
    wlcss::ScoreOptions score{};
    /// Writes wlcss::trace in place of wlcss::score.
    bool trace = false;
    SeriesOptions series{};
    std::size_t memory = 0;
    Progress progress{};
    WriteOptions write{};
};

struct ScoreSeriesReport {
    Shape shape{};
};

/// Scores two files of integer series into a `.npy`, which may be larger than memory.
POWERTRAIN_API ScoreSeriesReport score_series(const Context& context,
                                              const std::filesystem::path& templates,
                                              const std::filesystem::path& streams,
                                              const std::filesystem::path& output,
                                              const ScoreSeriesOptions& options);

/// What the starts and ends in a table of events are. Left out, they are times on the recording's
/// clock if one has a fraction or the header says so.
enum class TruthUnit { samples, time };

struct TrainGesturesOptions {
    wlcss::TrainOptions train{};
    DatasetOptions dataset{};
    /// A CSV file of `start,end,label`: the data is then a recording, and these are its events.
    std::filesystem::path truth{};
    std::optional<TruthUnit> truth_unit{};
    WriteOptions write{};
};

struct TrainGesturesReport {
    wlcss::Model model{};
    std::size_t examples = 0;
    std::size_t sets = 0;
};

/// Trains on a labelled recording or a file of labelled series, and writes the model.
POWERTRAIN_API TrainGesturesReport train_gestures(const Context& context,
                                                  const std::filesystem::path& data,
                                                  const std::filesystem::path& model,
                                                  const TrainGesturesOptions& options = {});

struct ClassifyGesturesOptions {
    wlcss::ClassifyOptions classify{};
    /// The channels, known labels and known columns come from the model.
    DatasetOptions dataset{};
    WriteOptions write{};
};

struct ClassifyGesturesReport {
    /// The model's labels, which predictions index.
    std::vector<std::string> labels{};
    std::vector<wlcss::Prediction> predictions{};
    /// If the data has labels.
    std::optional<wlcss::Evaluation> evaluation{};
};

/// Classifies a file of series. `output`, unless empty, gets to_csv's text; `-` is standard output.
POWERTRAIN_API ClassifyGesturesReport classify_gestures(
    const Context& context, const std::filesystem::path& model, const std::filesystem::path& data,
    const std::filesystem::path& output = {}, const ClassifyGesturesOptions& options = {});

/// The columns `label`, which is empty for a rejected series, and `similarity`.
POWERTRAIN_API std::string to_csv(const ClassifyGesturesReport& report);

/// One JSON object, with the evaluation's members where there is one.
POWERTRAIN_API std::string to_json(const ClassifyGesturesReport& report);

struct SpotGesturesOptions {
    wlcss::SpotOptions spot{};
    /// These two, and `encoding`, `null_labels` and `rate`, are as in DatasetOptions.
    std::vector<std::string> columns{};
    std::optional<char> separator{};
    /// Where to draw the signal, the traces and the hits as SVG.
    std::filesystem::path plot{};
    /// A CSV file of the true gestures, `start,end,label`, to measure the hits against. Without
    /// one, a column of labels serves.
    std::filesystem::path truth{};
    /// Hears of each hit as soon as it is certain.
    std::function<void(const wlcss::Hit& hit, const std::string& label)> on_hit{};
    /// A recording from a pipe has no total, and cancelling it still writes the hits so far.
    Progress progress{};
    std::optional<TruthUnit> truth_unit{};
    std::string encoding{};
    std::vector<std::string> null_labels{};
    std::optional<double> rate{};
    WriteOptions write{};
};

struct SpotGesturesReport {
    std::uint64_t samples = 0;
    std::size_t hits = 0;
    /// If the true gestures are known.
    std::optional<wlcss::SpotEvaluation> evaluation{};
};

/// Finds gestures in a recording of any length, as it is read, and writes a CSV file with the
/// columns `start`, `end`, `label` and `score`, and if the recording has a clock `start_time`
/// and `end_time`. Either path may be `-`.
POWERTRAIN_API SpotGesturesReport spot_gestures(const Context& context,
                                                const std::filesystem::path& model,
                                                const std::filesystem::path& recording,
                                                const std::filesystem::path& output,
                                                const SpotGesturesOptions& options = {});

/// One JSON object. Without an evaluation, its members are null.
POWERTRAIN_API std::string to_json(const SpotGesturesReport& report);

} // namespace powertrain::io
