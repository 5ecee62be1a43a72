#include <powertrain/wlcss/spot.hpp>

#include <algorithm>
#include <deque>
#include <limits>

#include "wlcss/bounds.hpp"
#include "wlcss/model.hpp"
#include "wlcss/peak_finder.hpp"

namespace powertrain::wlcss {
namespace {

/// Decides between the peaks of different templates. A peak's fate depends only on those that end
/// within `reach` of it and on the hits before it, so it can be settled while samples still come.
class Contest {
public:
    explicit Contest(const Model& model) : model_(model), standing_(model) {
        for (const Gesture& gesture : model.classes) {
            reach_ = std::max(reach_, summary_of(gesture.templates).longest);
        }
    }

    [[nodiscard]] std::size_t reach() const noexcept { return reach_; }

    void enter(const std::vector<Hit>& peaks) {
        for (const Hit& peak : peaks) {
            const Gesture& gesture = model_.classes[peak.gesture];
            const std::uint64_t length = gesture.templates.length(peak.template_index);
            // A path may enter from before the first sample at any row, and so skip the template.
            if (2 * (peak.end + 1) >= length) {
                const auto longer =
                    static_cast<double>(std::max(length, peak.end - peak.start + 1));
                const double similarity = peak.score / (longer * gesture.parameters.reward);
                entries_.push_back({peak, standing_.of(peak.gesture, similarity)});
            }
        }
    }

    /// Appends the winners that are certain once all peaks before `judged` have entered.
    void settle(std::uint64_t judged, std::vector<Hit>& hits) {
        for (; next_ < entries_.size() && entries_[next_].peak.end + reach_ < judged; ++next_) {
            const Hit peak = entries_[next_].peak;
            for (; entries_.front().peak.end + reach_ < peak.end; --next_) {
                entries_.pop_front();
            }
            if (peak.start >= first_free_ && !is_beaten(next_)) {
                hits.push_back(peak);
                first_free_ = peak.end + 1;
            }
        }
    }

    void finish(std::vector<Hit>& hits) {
        settle(std::numeric_limits<std::uint64_t>::max(), hits);
        entries_.clear();
        next_ = 0;
        first_free_ = 0;
    }

private:
    struct Entry {
        Hit peak;
        double standing;
    };

    [[nodiscard]] bool is_beaten(std::size_t index) const {
        const Entry& own = entries_[index];
        for (std::size_t other = 0;
             other < entries_.size() && entries_[other].peak.end <= own.peak.end + reach_;
             ++other) {
            const Entry& rival = entries_[other];
            const bool better =
                rival.standing > own.standing || (rival.standing == own.standing && other < index);
            if (better && rival.peak.start <= own.peak.end && own.peak.start <= rival.peak.end) {
                return true;
            }
        }
        return false;
    }

    const Model& model_;
    Standing standing_;
    std::size_t reach_ = 0;
    std::deque<Entry> entries_;
    std::size_t next_ = 0;
    std::uint64_t first_free_ = 0;
};

} // namespace

struct Spotter::State {
    State(const Context& context, Model checked, const SpotOptions& options)
        : model(std::move(checked)), finder(context, model, options), contest(model) {}

    Model model;
    PeakFinder finder;
    Contest contest;
};

Spotter::Spotter(const Context& context, const Model& model, const SpotOptions& options) {
    check_model(model);
    state_ = std::make_unique<State>(context, model, options);
}

Spotter::Spotter(Spotter&&) noexcept = default;
Spotter& Spotter::operator=(Spotter&&) noexcept = default;
Spotter::~Spotter() = default;

std::vector<Hit> Spotter::push(std::span<const double> values) {
    auto& [model, finder, contest] = *state_;
    check_values(model, values, "");
    std::vector<Hit> hits;
    while (!values.empty()) {
        const std::size_t count = std::min(values.size(), finder.block() * model.channels());
        contest.enter(finder.advance(levels_of(model.quantiser, values.first(count))));
        contest.settle(finder.judged(), hits);
        values = values.subspan(count);
    }
    return hits;
}

std::vector<Hit> Spotter::finish() {
    std::vector<Hit> hits;
    state_->contest.enter(state_->finder.finish());
    state_->contest.finish(hits);
    return hits;
}

std::size_t Spotter::delay() const noexcept {
    return state_->finder.window() + state_->contest.reach();
}

std::vector<Hit> spot(const Context& context, const Model& model, std::span<const double> values,
                      const SpotOptions& options) {
    Spotter spotter(context, model, options);
    std::vector<Hit> hits = spotter.push(values);
    const std::vector<Hit> last = spotter.finish();
    hits.insert(hits.end(), last.begin(), last.end());
    return hits;
}

} // namespace powertrain::wlcss
