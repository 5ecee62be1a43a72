#pragma once

#include <span>
#include <vector>

#include <powertrain/wlcss.hpp>

#include "reference/random.hpp"

namespace powertrain::reference {

/// As wlcss::similarities, in doubles.
HostArray gesture_similarities(const wlcss::Model& model, const wlcss::RealSeries& series);

/// As wlcss::spot, from whole matrices, tracing each path back. With frames, the only
/// option is a threshold that is a gain.
std::vector<wlcss::Hit> spot_gestures(const wlcss::Model& model, std::span<const double> values,
                                      const wlcss::SpotOptions& options = {});

struct MadeUpGestures {
    std::size_t count = 12;
    /// On average.
    std::size_t length = 40;
    std::size_t channels = 1;
    double noise = 0.04;
};

/// A lift, a dip, a wave and a shake in turn, each with its own pace and height.
wlcss::Dataset made_up_gestures(Random& random, const MadeUpGestures& kind = {});

/// The series in random order, each followed by a rest of up to twice its length at the level
/// where the series begin.
wlcss::Recording join_with_rests(Random& random, const wlcss::Dataset& data, double noise);

/// The events as `start,end,label` lines.
std::string truth_csv(const wlcss::Recording& recording);

} // namespace powertrain::reference
