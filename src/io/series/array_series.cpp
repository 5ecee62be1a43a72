#include <algorithm>
#include <cmath>

#include "io/csv_cells.hpp"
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

wlcss::RealSeries series_of_array(const std::string& name, const HostView& array,
                                  const SeriesOptions& options) {
    const HostView all = three_axes(name, array, options.channels);
    const std::size_t channels = checked_channels(name, all.extent(2));
    wlcss::RealSeries series(channels);
    const HostArray copy(DType::f64, {all.extent(1), channels});
    const std::span<const double> values = copy.values<double>();
    for (std::size_t index = 0; index < all.extent(0); ++index) {
        copy_into(all.select(0, index), copy);
        const auto gap = std::find_if_not(values.begin(), values.end(),
                                          [](double value) { return std::isfinite(value); });
        const auto count = static_cast<std::size_t>(gap - values.begin());
        const bool padded =
            std::all_of(gap, values.end(), [](double value) { return std::isnan(value); });
        if (!padded || count % channels != 0) {
            throw FileError(
                name, concat("series ", index, ", sample ", count / channels, ": ",
                             std::isinf(*gap) ? "the value is infinite" : missing_inside_series));
        }
        if (count == 0) {
            throw FileError(name, concat("series ", index, " is empty"));
        }
        series.add(values.first(count));
    }
    return series;
}

} // namespace powertrain::io
