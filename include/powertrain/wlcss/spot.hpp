#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <powertrain/wlcss/model.hpp>

namespace powertrain::wlcss {

inline constexpr std::size_t max_window = 1'000'000;

/// A gesture in a continuous recording.
struct Hit {
    /// Its first and last sample, counted from 0.
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    /// Indices into Model::classes, and into that class's templates.
    std::size_t gesture = 0;
    std::size_t template_index = 0;
    /// Its gain; in a model without frames, the template's trace at `end`.
    std::int32_t score = 0;
    std::string label{};

    bool operator==(const Hit&) const = default;
};

struct SpotOptions {
    /// A hit is the first maximum of its trace within so many samples either way. Left out: the
    /// template's length.
    std::optional<std::size_t> window{};
    /// Replaces the model's thresholds: below 1 by this share of each template's highest possible
    /// score, and from 1 on by this gain, which only a model with frames has.
    std::optional<double> threshold{};
    /// Sees the traces block by block, to draw them: i32 (all classes' templates, frames or
    /// samples).
    std::function<void(const HostView& traces)> on_traces{};
};

/// Finds gestures in samples that arrive in pieces, in memory that does not grow with their
/// number. The hits are the same for any pieces, come in order and never overlap.
/// Use one Spotter from one thread at a time.
class POWERTRAIN_API Spotter {
public:
    Spotter(const Context& context, const Model& model, const SpotOptions& options = {});
    Spotter(Spotter&&) noexcept;
    Spotter& operator=(Spotter&&) noexcept;
    ~Spotter();

    /// Takes whole samples, and returns the hits that later ones can no longer change. Samples
    /// that it refuses leave it as it was.
    std::vector<Hit> push(std::span<const double> values);

    /// Ends the recording and returns its last hits. The next push begins a new one.
    std::vector<Hit> finish();

    /// How many samples follow a hit's end before push returns it.
    [[nodiscard]] std::size_t delay() const noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// All the hits in a recording, whose samples are `model.channels()` values in a row.
POWERTRAIN_API std::vector<Hit> spot(const Context& context, const Model& model,
                                     std::span<const double> values,
                                     const SpotOptions& options = {});

/// A share is 0 where there is nothing to divide by.
struct HitCounts {
    std::string label{};
    std::size_t hits = 0;
    std::size_t events = 0;
    std::size_t correct = 0;
    double precision = 0;
    double recall = 0;
    double f1 = 0;
};

struct SpotEvaluation {
    std::size_t hits = 0;
    std::size_t events = 0;
    std::size_t correct = 0;
    double precision = 0;
    double recall = 0;
    double f1 = 0;
    /// For each label that occurs, sorted as a model's are.
    std::vector<HitCounts> classes{};
};

/// In order of start, a hit claims the first free event of its label with which it shares half or
/// more of their union. It is then correct.
POWERTRAIN_API SpotEvaluation evaluate_hits(std::span<const Hit> hits,
                                            std::span<const Event> events);

} // namespace powertrain::wlcss
