#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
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
    /// The template's trace at `end`.
    std::int32_t score = 0;

    bool operator==(const Hit&) const = default;
};

struct SpotOptions {
    /// A hit is the first maximum of its trace within so many samples either way. Left out: the
    /// template's length.
    std::optional<std::size_t> window{};
    /// Replaces the model's thresholds by this share of each template's highest possible score.
    std::optional<double> threshold{};
    /// Sees the traces block by block, to draw them: i32 (all classes' templates, samples).
    std::function<void(const HostView& traces)> on_traces{};
};

/// Finds gestures in samples that arrive in pieces, in memory that does not grow with their
/// number. The hits are the same for any pieces, come in order and never overlap: of peaks that
/// do, and end within the longest template's length of each other, the most similar wins.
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

} // namespace powertrain::wlcss
