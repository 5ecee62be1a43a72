#include <algorithm>
#include <cmath>

#include "io/csv_cells.hpp"
#include "io/series/parsers.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// The format of aeon and sktime: `@name value` lines, `@data`, then a series a line, its channels
/// and its label separated by colons. No size in the header is relied on.
class TsParser {
public:
    explicit TsParser(const std::string& name) : name_(name) {}

    void parse(std::string_view line, std::size_t number) {
        line_ = number;
        line = trim(line);
        if (line.empty() || line.starts_with('#') || line.starts_with('%')) {
            return;
        }
        if (in_data_) {
            parse_series(line);
        } else {
            parse_setting(line);
        }
    }

    wlcss::Dataset finish() {
        if (dataset_.series.empty()) {
            throw FileError(name_, in_data_ ? "has no series after @data" : "has no @data line");
        }
        return std::move(dataset_);
    }

private:
    void parse_setting(std::string_view line) {
        if (!line.starts_with('@')) {
            fail_at(name_, line_, 0, "expected a line such as @data, got " + quote_cell(line));
        }
        const std::string text = lower_case(line);
        const std::string_view key = std::string_view(text).substr(0, text.find_first_of(" \t"));
        const bool on = trim(std::string_view(text).substr(key.size())).starts_with("true");
        in_data_ = key == "@data";
        labelled_ = labelled_ || (on && (key == "@classlabel" || key == "@targetlabel"));
        if (on && key == "@timestamps") {
            fail_at(name_, line_, 0, "time stamps are not supported; save evenly spaced samples");
        }
    }

    /// `column` counts the line's values, as a person would.
    std::vector<double> parse_channel(std::string_view text, std::size_t& column) const {
        std::vector<double> values;
        std::size_t gap = 0;
        for (const std::string_view cell : split(text, ',')) {
            ++column;
            const std::optional<double> value = cell_number(trim(cell));
            if (!value || std::isinf(*value)) {
                fail_at(name_, line_, column, "expected a finite number, got " + quote_cell(cell));
            }
            if (std::isnan(*value)) {
                gap = gap == 0 ? column : gap;
            } else if (gap != 0) {
                fail_at(name_, line_, gap, missing_inside_series);
            } else {
                values.push_back(*value);
            }
        }
        return values;
    }

    void parse_series(std::string_view line) {
        std::vector<std::string_view> fields = split(line, ':');
        if (labelled_) {
            if (fields.size() < 2 || trim(fields.back()).empty()) {
                fail_at(name_, line_, 0, "expected a label after the last ':'");
            }
            dataset_.labels.emplace_back(trim(fields.back()));
            fields.pop_back();
        }
        const std::size_t channels = fields.size();
        if (dataset_.series.empty()) {
            dataset_.series = wlcss::RealSeries(checked_channels(name_, channels));
        } else if (channels != dataset_.series.channels()) {
            fail_at(name_, line_, 0,
                    concat("expected ", dataset_.series.channels(), " channels, got ", channels));
        }
        std::vector<double> samples;
        for (std::size_t channel = 0, column = 0; channel < channels; ++channel) {
            const std::vector<double> values = parse_channel(fields[channel], column);
            if (values.empty()) {
                fail_at(name_, line_, 0, "the series is empty");
            }
            if (channel == 0) {
                samples.resize(values.size() * channels);
            } else if (values.size() * channels != samples.size()) {
                fail_at(name_, line_, 0,
                        concat("channel ", channel + 1, " has ", values.size(),
                               " samples and the first has ", samples.size() / channels));
            }
            for (std::size_t sample = 0; sample < values.size(); ++sample) {
                samples[sample * channels + channel] = values[sample];
            }
        }
        dataset_.series.add(samples);
    }

    const std::string& name_;
    std::size_t line_ = 0;
    bool in_data_ = false;
    bool labelled_ = false;
    wlcss::Dataset dataset_;
};

} // namespace

wlcss::Dataset parse_ts_dataset(const std::string& name, LineSource lines) {
    TsParser parser(name);
    lines([&](std::string_view line, std::size_t number) { parser.parse(line, number); });
    return parser.finish();
}

} // namespace powertrain::io
