#include "wlcss/contests.hpp"

#include <algorithm>
#include <cstdlib>

namespace powertrain::wlcss {
namespace {

Hit hit_of(const Model& model, const Peak& peak, std::uint64_t start, std::uint64_t end) {
    return {start,        end,
            peak.gesture, peak.template_index,
            peak.score,   model.classes[peak.gesture].label};
}

/// The frames [first, end) of a candidate less an eighth at each end.
std::pair<std::uint64_t, std::uint64_t> core_of(const Peak& peak) {
    const std::uint64_t margin = (peak.end - peak.start + 1) / 8;
    return {peak.start + margin, peak.end + 1 - margin};
}

} // namespace

void SimilarityContest::settle(std::span<const Peak> peaks, std::uint64_t judged,
                               std::vector<Hit>& hits) {
    for (const Peak& peak : peaks) {
        // A path may enter from before the first sample at any row, and so skip the template.
        if (2 * (peak.end + 1) >= peak.length) {
            const auto longer = static_cast<double>(
                std::max<std::uint64_t>(peak.length, peak.end - peak.start + 1));
            const double similarity =
                peak.score / (longer * model_.classes[peak.gesture].parameters.reward);
            entries_.push_back({peak, standing_.of(peak.gesture, similarity)});
        }
    }
    for (; next_ < entries_.size() && entries_[next_].peak.end + reach_ < judged; ++next_) {
        const Peak peak = entries_[next_].peak;
        for (; entries_.front().peak.end + reach_ < peak.end; --next_) {
            entries_.pop_front();
        }
        if (peak.start >= first_free_ && !is_beaten(next_)) {
            hits.push_back(hit_of(model_, peak, peak.start, peak.end));
            first_free_ = peak.end + 1;
        }
    }
}

bool SimilarityContest::is_beaten(std::size_t index) const {
    const Entry& own = entries_[index];
    for (std::size_t other = 0;
         other < entries_.size() && entries_[other].peak.end <= own.peak.end + reach_; ++other) {
        const Entry& rival = entries_[other];
        const bool better =
            rival.standing > own.standing || (rival.standing == own.standing && other < index);
        if (better && rival.peak.start <= own.peak.end && own.peak.start <= rival.peak.end) {
            return true;
        }
    }
    return false;
}

GainContest::GainContest(const Model& model, const Frames& frames)
    : model_(model), step_(frames.step), reward_(frames.parameters.reward), quiet_(frames.quiet),
      reach_(2 * longest_template(model)) {}

void GainContest::add_frames(std::span<const std::int32_t> levels, std::uint64_t samples) {
    constexpr std::size_t lag = 4;
    const std::size_t width = template_channels(model_);
    for (; !levels.empty(); levels = levels.subspan(width)) {
        bool quiet = true;
        for (std::size_t earlier = 0; quiet && earlier < recent_.size(); earlier += width) {
            std::int32_t distance = 0;
            for (std::size_t feature = 0; feature < width; ++feature) {
                distance += std::abs(levels[feature] - recent_[earlier + feature]);
            }
            quiet = distance <= quiet_;
        }
        frames_.push_back({quiet});
        recent_.resize(std::min(recent_.size(), (lag - 1) * width));
        recent_.insert(recent_.begin(), levels.begin(), levels.first(width).end());
    }
    samples_ = samples;
}

void GainContest::enter(const Peak& peak) {
    const auto span = static_cast<std::int64_t>(peak.end - peak.start + 1);
    const auto length = static_cast<std::int64_t>(peak.length);
    if (length > 2 * span || span > 2 * length) {
        return;
    }
    std::int64_t gain = peak.score - reward_ * std::max<std::int64_t>(length - span, 0) / 2;
    for (std::uint64_t at = peak.start; at <= peak.end; ++at) {
        gain -= frames_[at - first_frame_].quiet ? reward_ : 0;
    }
    // What is below the threshold could beat nothing that reaches it.
    if (gain < peak.least) {
        return;
    }
    const std::uint64_t number = first_candidate_ + candidates_.size();
    candidates_.emplace_back(peak).score = static_cast<std::int32_t>(gain);
    // Of equal gains the first to enter keeps a frame: the earlier end, then the earlier template.
    for (auto [at, end] = core_of(peak); at < end; ++at) {
        if (Frame& frame = frames_[at - first_frame_]; gain > frame.gain) {
            frame = {frame.quiet, static_cast<std::int32_t>(gain), number};
        }
    }
}

bool GainContest::holds_its_core(const Peak& candidate, std::uint64_t number) const {
    for (auto [at, end] = core_of(candidate); at < end; ++at) {
        if (frames_[at - first_frame_].owner != number) {
            return false;
        }
    }
    return true;
}

void GainContest::settle(std::span<const Peak> peaks, std::uint64_t judged,
                         std::vector<Hit>& hits) {
    for (const Peak& peak : peaks) {
        enter(peak);
    }
    while (!candidates_.empty() && candidates_.front().end + reach_ < judged) {
        // Of winners that end together, a second would have no samples left.
        Peak best{.end = candidates_.front().end};
        for (; !candidates_.empty() && candidates_.front().end == best.end; ++first_candidate_) {
            if (candidates_.front().score > best.score &&
                holds_its_core(candidates_.front(), first_candidate_)) {
                best = candidates_.front();
            }
            candidates_.pop_front();
        }
        if (best.score > 0) {
            const std::uint64_t end = std::min((best.end + 1) * step_, samples_);
            hits.push_back(
                hit_of(model_, best, std::max(best.start * step_, first_free_), end - 1));
            first_free_ = end;
        }
    }
    for (; !frames_.empty() && first_frame_ + 2 * reach_ < judged; ++first_frame_) {
        frames_.pop_front();
    }
}

} // namespace powertrain::wlcss
