#include <algorithm>
#include <cmath>

#include "io/series/parsers.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// As (series, samples, channels).
HostView three_axes(const std::string& name, const HostView& array,
                    const std::optional<std::size_t>& wanted) {
    const Shape& shape = array.shape();
    if (array.rank() < 1 || array.rank() > 3 || array.size() == 0) {
        throw FileError(name, concat("expected series in 1 to 3 axes, none empty, got ", shape));
    }
    if (array.rank() == 3) {
        const std::size_t channels = wanted.value_or(std::min(shape[1], shape[2]));
        if (shape[1] == channels || shape[2] == channels) {
            return shape[1] == channels ? array.swap_axes(1, 2) : array;
        }
    } else if (const std::size_t channels = wanted.value_or(1), values = shape[array.rank() - 1];
               channels != 0 && values % channels == 0) {
        return HostView(array.data(),
                        {DType::f64,
                         {array.size() / values, values / channels, channels},
                         {array.stride(0), static_cast<std::ptrdiff_t>(channels), 1}});
    }
    throw FileError(name, concat("the shape ", shape, " does not hold samples of ",
                                 wanted.value_or(1), " channels"));
}

} // namespace

void collect_array(const HostView& array, SeriesCollector& collector) {
    const std::string& name = collector.name();
    const HostView all = three_axes(name, array, collector.options().series.channels);
    const std::size_t channels = checked_channels(name, all.extent(2));
    const HostArray copy(DType::f64, {all.extent(1), channels});
    const std::span<const double> values = copy.values<double>();
    for (std::size_t index = 0; index < all.extent(0); ++index) {
        copy_into(all.select(0, index), copy);
        const auto place = [&](std::size_t value) {
            return concat("series ", index, ", sample ", value / channels);
        };
        const auto infinite = std::find_if(values.begin(), values.end(),
                                           [](double value) { return std::isinf(value); });
        if (infinite != values.end()) {
            throw FileError(name, place(static_cast<std::size_t>(infinite - values.begin())) +
                                      ": the value is infinite");
        }
        collector.add(values, channels, {}, 0, place);
    }
}

} // namespace powertrain::io
