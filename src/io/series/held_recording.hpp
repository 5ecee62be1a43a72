#pragma once

#include "io/series/events.hpp"
#include "io/series/parsers.hpp"

namespace powertrain::io {

/// Keeps a whole recording, to cut examples from it.
class HeldRecording {
public:
    HeldRecording(const std::string& name, const DatasetOptions& options)
        : name_(name), options_(options) {}

    void add(const Sample& sample);

    /// `events` are in order and apart, and count samples as Sample::number does. Lost samples at
    /// their ends are left out; inside one they are a FileError.
    SeriesFile cut(const std::vector<wlcss::Event>& events);

private:
    void warn_of_background_label(const wlcss::Recording& recording) const;

    const std::string& name_;
    const DatasetOptions& options_;
    /// Of the samples that are not lost.
    std::vector<double> values_;
    std::vector<std::uint64_t> numbers_;
    std::vector<std::size_t> lines_;
};

/// A whole table with a sample on each line. Its events are `truth`, else its labels, else it is
/// series without labels.
SeriesFile parse_sample_table(const HeldText& text, const DatasetOptions& options,
                              EventTable* truth = nullptr);

} // namespace powertrain::io
