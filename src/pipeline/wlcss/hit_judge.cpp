#include "pipeline/wlcss/hit_judge.hpp"

#include <algorithm>
#include <cmath>

#include "io/csv_parser.hpp"
#include "io/series/label_column.hpp"
#include "io/text_lines.hpp"

namespace powertrain::io {

HitJudge::HitJudge(const std::filesystem::path& truth, const std::vector<std::string>& labels) {
    CsvParser parser(input_name(truth), 0);
    const auto sample_number = [&](std::size_t column) {
        const double number = parser.number(column);
        if (!(number >= 0 && number < 0x1p53 && number == std::floor(number))) {
            parser.fail(column, "expected the number of a sample, from 0");
        }
        return static_cast<std::uint64_t>(number);
    };
    read_lines(truth, [&](std::string_view line, std::size_t number) {
        if (!parser.parse(line, number)) {
            return;
        }
        if (parser.cells().size() < 3 || sample_number(0) > sample_number(1)) {
            parser.fail("expected start,end,label, the start not after the end");
        }
        gestures_.push_back(
            {sample_number(0), sample_number(1), as_known(cell_text(parser.cells()[2]), labels)});
    });
    std::stable_sort(gestures_.begin(), gestures_.end(),
                     [](const TrueGesture& a, const TrueGesture& b) { return a.start < b.start; });
}

void HitJudge::add(const wlcss::Hit& hit, const std::string& label) {
    ++hits_;
    while (passed_ < gestures_.size() && gestures_[passed_].end < hit.start) {
        ++passed_;
    }
    for (std::size_t at = passed_; at < gestures_.size() && gestures_[at].start <= hit.end; ++at) {
        TrueGesture& gesture = gestures_[at];
        if (gesture.claimed || gesture.end < hit.start || gesture.label != label) {
            continue;
        }
        const std::uint64_t shared =
            std::min(gesture.end, hit.end) - std::max(gesture.start, hit.start) + 1;
        if (2 * shared > std::min(gesture.end - gesture.start, hit.end - hit.start)) {
            gesture.claimed = true;
            ++correct_;
            return;
        }
    }
}

SpotEvaluation HitJudge::evaluation() const {
    const auto share_of = [this](std::size_t whole) {
        return static_cast<double>(correct_) / static_cast<double>(std::max<std::size_t>(whole, 1));
    };
    return {gestures_.size(), correct_, share_of(hits_), share_of(gestures_.size())};
}

} // namespace powertrain::io
