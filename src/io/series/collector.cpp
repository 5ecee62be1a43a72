#include <algorithm>
#include <cmath>

#include "io/csv_cells.hpp"
#include "io/series/parsers.hpp"

namespace powertrain::io {

SeriesCollector::SeriesCollector(const std::string& name, const DatasetOptions& options, Gaps gaps)
    : name_(name), options_(options), gaps_(gaps),
      mender_(name, options, [this](const Sample& sample) {
          if (sample.lost) {
              first_lost_ = first_lost_.value_or(sample.row);
          } else {
              resumed_ = first_lost_.has_value();
              mended_.insert(mended_.end(), sample.values.begin(), sample.values.end());
          }
      }) {
    if (!options.columns.empty()) {
        throw FileError(
            name, "--columns chooses among the columns of a table with a sample on each line");
    }
}

void SeriesCollector::add(std::span<const double> values, std::size_t channels,
                          std::span<const double> times, std::size_t line, Place place) {
    wlcss::RealSeries& series = file_.dataset.series;
    if (series.empty()) {
        series = wlcss::RealSeries(checked_channels(name_, channels));
    }
    const auto fail = [&](std::size_t value, const std::string& problem) {
        throw FileError(name_, concat(place(value), ": ", problem));
    };
    const auto is_missing = [](double value) { return std::isnan(value); };
    while (!values.empty() &&
           std::all_of(values.last(channels).begin(), values.end(), is_missing)) {
        values = values.first(values.size() - channels);
    }
    const auto gap = std::find_if(values.begin(), values.end(), is_missing);
    if (gap != values.end() && gaps_ == Gaps::refused) {
        fail(static_cast<std::size_t>(gap - values.begin()), missing_inside_series);
    }
    if (gap == values.end() && times.empty() && !values.empty()) {
        series.add(values);
        return;
    }
    mended_.clear();
    first_lost_.reset();
    Sample sample{.line = line};
    for (std::size_t index = 0; index < values.size() / channels; ++index) {
        const std::span<const double> own = values.subspan(index * channels, channels);
        sample.values.assign(own.begin(), own.end());
        sample.time = times.empty() ? sample.time : times[index];
        mender_.add(sample);
    }
    mender_.end_series();
    if (resumed_) {
        fail((first_lost_.value_or(rows_) - rows_) * channels,
             concat("over ", longest_bridged_gap, " samples in a row are missing from the series"));
    }
    if (mended_.empty()) {
        fail(0, "the series is empty");
    }
    rows_ += values.size() / channels;
    series.add(mended_);
}

SeriesFile SeriesCollector::finish() {
    file_.rate = mender_.finish();
    return std::move(file_);
}

} // namespace powertrain::io
