// Learns two gestures from a few examples, then finds them in a signal as it arrives.
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

#include <powertrain/wlcss.hpp>

namespace wlcss = powertrain::wlcss;

// Half a turn of a sine is a lift, and a whole turn is a wave.
std::vector<double> gesture(double turns, int samples) {
    std::vector<double> values(samples);
    for (int sample = 0; sample < samples; ++sample) {
        values[sample] = std::sin(2 * std::numbers::pi * turns * sample / samples);
    }
    return values;
}

int main() {
    const powertrain::Context context;

    wlcss::Dataset examples;
    for (const int samples : {32, 38, 44, 50}) {
        examples.series.add(gesture(0.5, samples));
        examples.series.add(gesture(1, samples));
        examples.labels.insert(examples.labels.end(), {"lift", "wave"});
    }
    const wlcss::Model model = wlcss::train(context, examples);

    wlcss::Spotter spotter(context, model);
    const std::vector<double> rest(spotter.delay() + 10, 0.0);
    std::vector<std::string> found;
    for (const auto& piece : {rest, gesture(1, 41), rest, gesture(0.5, 35), rest}) {
        for (const wlcss::Hit& hit : spotter.push(piece)) {
            found.push_back(hit.label);
            std::cout << found.back() << " from " << hit.start << " to " << hit.end << '\n';
        }
    }
    return found == std::vector<std::string>{"wave", "lift"} && spotter.finish().empty() ? 0 : 1;
}
