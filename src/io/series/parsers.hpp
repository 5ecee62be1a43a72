#pragma once

#include <string>
#include <vector>

#include <powertrain/io/series.hpp>

#include "io/text_lines.hpp"
#include "support/text.hpp"

// The formats behind <powertrain/io/series.hpp>. `name` is the file's, for messages.
namespace powertrain::io {

inline std::size_t checked_channels(const std::string& name, std::size_t channels) {
    if (channels == 0 || channels > wlcss::max_channels) {
        throw FileError(name, concat("has samples of ", channels, " channels; expected 1 to ",
                                     wlcss::max_channels));
    }
    return channels;
}

wlcss::IntegerSeries parse_integer_series(const std::string& name, LineSource lines,
                                          const SeriesOptions& options);
std::vector<wlcss::Parameters> parse_parameters(const std::string& name, LineSource lines);

wlcss::Dataset parse_csv_dataset(const std::string& name, LineSource lines,
                                 const DatasetOptions& options);
wlcss::Dataset parse_ts_dataset(const std::string& name, LineSource lines);

/// f64 (samples), (series, samples), or three axes of which one of the last two is the channels.
wlcss::RealSeries series_of_array(const std::string& name, const HostView& array,
                                  const SeriesOptions& options);

} // namespace powertrain::io
