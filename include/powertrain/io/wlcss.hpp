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

POWERTRAIN_API void write_model(const std::filesystem::path& path, const wlcss::Model& model);
POWERTRAIN_API wlcss::Model read_model(const std::filesystem::path& path);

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

struct TrainGesturesOptions {
    wlcss::TrainOptions train{};
    DatasetOptions dataset{};
};

struct TrainGesturesReport {
    wlcss::Model model{};
    std::size_t examples = 0;
    std::size_t sets = 0;
};

/// Trains on a file of labelled series, and writes the model.
POWERTRAIN_API TrainGesturesReport train_gestures(const Context& context,
                                                  const std::filesystem::path& data,
                                                  const std::filesystem::path& model,
                                                  const TrainGesturesOptions& options = {});

struct ClassifyGesturesOptions {
    wlcss::ClassifyOptions classify{};
    /// The channels and known labels come from the model.
    DatasetOptions dataset{};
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
    /// The CSV columns that are the model's channels, by name or by number from 1. Empty takes
    /// all but those that the header shows to be times or labels.
    std::vector<std::string> columns{};
    std::optional<char> separator{};
    /// Where to draw the signal, the traces and the hits as SVG.
    std::filesystem::path plot{};
    /// A CSV file of the true gestures, `start,end,label`, to measure the hits against.
    std::filesystem::path truth{};
    /// Hears of each hit as soon as it is certain.
    std::function<void(const wlcss::Hit& hit, const std::string& label)> on_hit{};
    Progress progress{};
};

/// A hit is correct if it shares half of its samples, or half of the gesture's, with a true
/// gesture of its label that no other hit has claimed.
struct SpotEvaluation {
    std::size_t gestures = 0;
    std::size_t correct = 0;
    double precision = 0;
    double recall = 0;
};

struct SpotGesturesReport {
    std::uint64_t samples = 0;
    std::size_t hits = 0;
    /// With `truth`.
    std::optional<SpotEvaluation> evaluation{};
};

/// Finds gestures in a recording of any length, as it is read, and writes a CSV file with the
/// columns `start`, `end`, `label` and `score`. Either path may be `-`.
POWERTRAIN_API SpotGesturesReport spot_gestures(const Context& context,
                                                const std::filesystem::path& model,
                                                const std::filesystem::path& recording,
                                                const std::filesystem::path& output,
                                                const SpotGesturesOptions& options = {});

} // namespace powertrain::io
