#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "wlcss/model.hpp"
#include "wlcss/peak_finder.hpp"

// Deciding between the peaks of different templates. A peak's fate depends only on those that end
// within `reach` of it and on the hits before it, so it can be settled while samples still come.
namespace powertrain::wlcss {

/// Says that every peak has entered.
inline constexpr std::uint64_t all_judged = ~std::uint64_t{0};

/// For a model without frames: of peaks that overlap, the most similar wins.
class SimilarityContest {
public:
    explicit SimilarityContest(const Model& model)
        : model_(model), standing_(model), reach_(longest_template(model)) {}

    [[nodiscard]] std::size_t reach() const noexcept { return reach_; }

    /// Takes the peaks that end before `judged`, and appends the hits that are then certain.
    void settle(std::span<const Peak> peaks, std::uint64_t judged, std::vector<Hit>& hits);

private:
    struct Entry {
        Peak peak;
        double standing;
    };

    [[nodiscard]] bool is_beaten(std::size_t index) const;

    const Model& model_;
    Standing standing_;
    std::size_t reach_;
    std::deque<Entry> entries_;
    std::size_t next_ = 0;
    std::uint64_t first_free_ = 0;
};

/// For a model with frames: peaks earn nothing for quiet frames, and of those whose cores overlap,
/// the highest gain wins.
class GainContest {
public:
    /// Spots under `frames`, which need not be the model's own.
    GainContest(const Model& model, const Frames& frames);

    [[nodiscard]] std::size_t reach() const noexcept { return reach_; }

    /// Frames come before their peaks. `samples` is how many all the frames so far stand for.
    void add_frames(std::span<const std::int32_t> levels, std::uint64_t samples);
    /// As SimilarityContest::settle.
    void settle(std::span<const Peak> peaks, std::uint64_t judged, std::vector<Hit>& hits);

private:
    struct Frame {
        bool quiet = false;
        /// The best candidate so far whose core holds this frame.
        std::int32_t gain = 0;
        std::uint64_t owner = 0;
    };

    void enter(const Peak& peak);
    [[nodiscard]] bool holds_its_core(const Peak& candidate, std::uint64_t number) const;

    const Model& model_;
    std::size_t step_;
    std::int64_t reward_;
    std::int32_t quiet_;
    std::size_t reach_;
    /// The levels of the latest few frames.
    std::vector<std::int32_t> recent_;
    std::deque<Frame> frames_;
    std::uint64_t first_frame_ = 0;
    /// In order of end, with their gains as scores.
    std::deque<Peak> candidates_;
    std::uint64_t first_candidate_ = 0;
    std::uint64_t samples_ = 0;
    std::uint64_t first_free_ = 0;
};

} // namespace powertrain::wlcss
