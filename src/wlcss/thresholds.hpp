#pragma once

#include <algorithm>

#include "wlcss/training_set.hpp"

namespace powertrain::wlcss {

/// The median of the first and last samples of the examples.
template <class T> std::vector<T> resting_sample(const Series<T>& examples) {
    const std::size_t channels = examples.channels();
    std::vector<T> sample;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        std::vector<T> ends;
        for (std::size_t index = 0; index < examples.size(); ++index) {
            ends.insert(ends.end(),
                        {examples[index][channel], examples[index].last(channels)[channel]});
        }
        const auto middle = ends.begin() + static_cast<std::ptrdiff_t>(examples.size());
        std::nth_element(ends.begin(), middle, ends.end());
        sample.push_back(*middle);
    }
    return sample;
}

/// Gives each class the threshold with the highest F1 against all other classes. `similarities`
/// is f64 (examples, classes).
void choose_thresholds(const HostView& similarities, std::span<const std::int32_t> labels,
                       Model& model);

/// For a model without frames: turns those into trace values, and raises them clear of what a
/// sensor at rest would score.
void choose_spot_thresholds(const Context& context, const IntegerSeries& examples, Model& model);

/// The least trace value that is `share` of a template's highest.
std::int32_t trace_threshold(double share, const Parameters& parameters, std::size_t length);

} // namespace powertrain::wlcss
