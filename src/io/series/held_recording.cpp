#include "io/series/held_recording.hpp"

#include <algorithm>
#include <map>

#include "io/series/sample_table.hpp"

namespace powertrain::io {

void HeldRecording::add(const Sample& sample) {
    if (!sample.lost) {
        values_.insert(values_.end(), sample.values.begin(), sample.values.end());
        numbers_.push_back(sample.number);
        lines_.push_back(sample.line);
    }
}

SeriesFile HeldRecording::cut(const std::vector<wlcss::Event>& events) {
    if (numbers_.empty() || events.empty()) {
        throw FileError(name_, numbers_.empty() ? "has no sample with all its values"
                                                : "has no labelled samples");
    }
    const std::size_t channels = values_.size() / numbers_.size();
    wlcss::Recording recording{channels, std::move(values_)};
    SeriesFile file{{wlcss::RealSeries(channels)}};
    const auto place_of = [&](std::uint64_t number) {
        return static_cast<std::size_t>(std::lower_bound(numbers_.begin(), numbers_.end(), number) -
                                        numbers_.begin());
    };
    for (const wlcss::Event& event : events) {
        const std::size_t first = place_of(event.start);
        const std::size_t end = place_of(event.end + 1);
        std::size_t whole = first + 1;
        while (whole < end && numbers_[whole] == numbers_[whole - 1] + 1) {
            ++whole;
        }
        if (whole != end) {
            const std::size_t line = lines_[std::min(whole, lines_.size()) - 1];
            throw FileError(name_, concat(line == 0 ? concat("sample ", event.start)
                                                    : concat("line ", line + (first < end ? 1 : 0)),
                                          ": over ", longest_bridged_gap,
                                          " samples in a row are missing from an example of ",
                                          quote_cell(event.label), "; take its label away"));
        }
        recording.events.push_back({first, end - 1, event.label});
        file.dataset.series.add(
            std::span(recording.values).subspan(first * channels, (end - first) * channels));
        file.dataset.labels.push_back(event.label);
    }
    warn_of_background_label(recording);
    file.recording = std::move(recording);
    return file;
}

/// Of a label whose runs lie between all the others.
void HeldRecording::warn_of_background_label(const wlcss::Recording& recording) const {
    const std::vector<wlcss::Event>& events = recording.events;
    std::map<std::string_view, std::size_t> borders;
    std::size_t labelled = 0;
    std::size_t changes = 0;
    for (std::size_t index = 0; index < events.size(); ++index) {
        labelled += events[index].end - events[index].start + 1;
        if (index != 0 && events[index - 1].label != events[index].label) {
            ++changes;
            ++borders[events[index - 1].label];
            ++borders[events[index].label];
        }
    }
    for (const auto& [label, count] : borders) {
        // Of two labels, each lies between the other's runs.
        const bool stands_out =
            borders.size() > 2 || (label == events.front().label && label == events.back().label);
        if (count == changes && changes > 2 && stands_out && 20 * labelled > 19 * numbers_.size()) {
            warn_about(name_, options_,
                       concat("the label ", quote_cell(label),
                              " lies between all the others; if it "
                              "means that there is no gesture, give --null ",
                              label));
        }
    }
}

SeriesFile parse_sample_table(const HeldText& text, const DatasetOptions& options,
                              EventTable* truth) {
    const std::size_t ended = text.lines.size() - (text.ends_open ? 1 : 0);
    ColumnSurvey survey(text.name, options, TableUse::examples);
    // A line that may be cut short would mislead the survey of all but the shortest tables.
    for (std::size_t index = 0; index < (ended < 8 ? text.lines.size() : ended); ++index) {
        survey.add_line(text.lines[index], index + 1);
    }
    const SampleColumns columns = survey.choose();
    const std::string unlabelled = "series";
    HeldRecording held(text.name, options);
    LabelRuns runs;
    SampleMender mender(text.name, options, [&](const Sample& sample) {
        held.add(sample);
        if (truth != nullptr) {
            truth->see(sample);
        } else {
            runs.add(sample, columns.label ? sample.label : unlabelled);
        }
    });
    SampleTable table(text.name, options, columns, mender);
    for (std::size_t index = 0; index < ended; ++index) {
        table.add_line(text.lines[index], index + 1);
    }
    if (text.ends_open) {
        table.add_open_line(text.lines.back(), text.lines.size());
    }
    const std::optional<double> rate = mender.finish();
    SeriesFile file = held.cut(truth != nullptr ? truth->finish(true) : runs.events);
    if (truth == nullptr && !columns.label) {
        file.dataset.labels.clear();
        file.recording.reset();
    }
    file.columns = columns.names;
    file.rate = rate;
    return file;
}

} // namespace powertrain::io
