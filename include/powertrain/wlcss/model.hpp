#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <powertrain/wlcss/score.hpp>

namespace powertrain::wlcss {

inline constexpr std::size_t max_levels = 65536;

/// Maps each channel's values from `low` to `high` onto the levels 0 to `levels - 1`:
/// `floor((value - low) / (high - low) * (levels - 1) + 0.5)`, clamped. If `low == high`, 0.
struct Quantiser {
    std::size_t levels = 64;
    /// One for each channel.
    std::vector<double> low{};
    std::vector<double> high{};

    bool operator==(const Quantiser&) const = default;
};

/// Spans the range of each channel of `series`.
POWERTRAIN_API Quantiser fit_quantiser(const RealSeries& series, std::size_t levels = 64);

/// Refuses NaN and infinity.
POWERTRAIN_API IntegerSeries quantise(const Quantiser& quantiser, const RealSeries& series);

/// How spotting did on the training events, each with its own template left out.
struct SpotValidation {
    std::size_t events = 0;
    /// The samples between them; 0 if they were cut examples, joined by made-up rest.
    std::size_t background = 0;
    double precision = 0;
    double recall = 0;
    double f1 = 0;

    bool operator==(const SpotValidation&) const = default;
};

/// How a model makes frames of samples, and finds gestures among them. A frame has two features for
/// each channel: first the means, then the mean absolute changes from sample to sample.
struct Frames {
    /// The samples in a frame.
    std::size_t step = 1;
    /// For each feature, ascending. A value's level is the number of cuts below it.
    std::vector<std::vector<double>> cuts{};
    /// For spotting, in all classes.
    Parameters parameters{};
    /// A frame within this distance of each of the 4 before it is quiet, and earns a hit nothing.
    std::int32_t quiet = 0;
    /// The least gain of a hit.
    std::int32_t threshold = 1;
    SpotValidation validation{};

    bool operator==(const Frames&) const = default;
};

/// Each series as frames of levels. A short last frame repeats its last sample.
POWERTRAIN_API IntegerSeries frame_levels(const Frames& frames, const RealSeries& series);

/// One class of a model. The *similarity* of a series of S samples to a template of T is
/// `score / (reward * max(T, S))`, which is at most 1.
struct Gesture {
    std::string label{};
    /// For classifying, and in a model without frames for spotting too.
    Parameters parameters{};
    /// The similarity below which classify can reject a series.
    double threshold = 0;
    /// Levels of frames if the model has frames, else of samples.
    IntegerSeries templates{};
    /// Without frames: for each template, the least trace value that spot reports.
    std::vector<std::int32_t> spot_thresholds{};
    /// With frames: as many templates of samples, if classify is to compare those.
    IntegerSeries raw_templates{};

    bool operator==(const Gesture&) const = default;
};

/// How a model did on its training examples, each with its own template left out. The parameters
/// were chosen on these too, so new data will do a little worse.
struct Validation {
    std::size_t examples = 0;
    double accuracy = 0;
    /// The mean over the classes.
    double f1 = 0;

    bool operator==(const Validation&) const = default;
};

/// Plain data, which train makes, or you can. <powertrain/io/wlcss.hpp> saves it as JSON.
struct Model {
    Quantiser quantiser{};
    /// With a table, samples are symbols, and the quantiser leaves them as they are.
    DistanceTable table{};
    std::vector<Gesture> classes{};
    Validation validation{};
    std::optional<Frames> frames{};
    /// The channels' names and the samples in a second, if the training file gave them.
    std::vector<std::string> columns{};
    std::optional<double> rate{};
    /// With raw templates: classify also compares the frames, under this set, and a class's
    /// similarity is the mean of the two.
    std::optional<Parameters> blend{};

    [[nodiscard]] std::size_t channels() const noexcept { return quantiser.low.size(); }

    bool operator==(const Model&) const = default;
};

/// Throws InvalidArgument if the parts do not fit together, or if any input could overflow a score.
POWERTRAIN_API void check_model(const Model& model);

/// The classes' labels, in order.
POWERTRAIN_API std::vector<std::string> labels_of(const Model& model);

} // namespace powertrain::wlcss
