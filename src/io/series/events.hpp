#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/series/sample.hpp"

// The true gestures of a recording: from its labels, or from a table.
namespace powertrain::io {

/// Makes an event of each run of samples with one label in one series.
class LabelRuns {
public:
    void add(const Sample& sample, const std::string& label);

    std::vector<wlcss::Event> events;

private:
    std::optional<std::size_t> open_series_;
};

/// A table of `start,end,label`, in the numbers of samples or in times.
class EventTable {
public:
    /// `in_time` is worked out if it is left out. `options` must outlive it.
    EventTable(const std::filesystem::path& path, const DatasetOptions& options,
               std::optional<bool> in_time);

    EventTable(const EventTable&) = delete;
    EventTable& operator=(const EventTable&) = delete;

    /// Takes each of the recording's samples, to place the events among them.
    void see(const Sample& sample);
    /// In order of start. One that lies outside the recording is a FileError, and with `apart` one
    /// that overlaps another.
    std::vector<wlcss::Event> finish(bool apart);

private:
    struct Row {
        double start;
        double end;
        /// Its end is that of a duration, and so not included.
        bool open;
        std::size_t line;
        wlcss::Event event;
    };

    void check_units() const;

    std::string name_;
    const DatasetOptions& options_;
    bool in_time_ = false;
    bool guessed_ = false;
    bool has_decimals_ = false;
    std::vector<Row> rows_;
    /// The starts and ends in order, each with where its sample's number goes.
    std::vector<std::pair<double, std::uint64_t*>> edges_;
    std::size_t placed_ = 0;
    /// Of the samples so far, in the table's unit.
    std::optional<double> first_;
    double last_ = 0;
    double last_step_ = 0;
    std::uint64_t last_number_ = 0;
    std::size_t behind_ = 0;
    bool has_clock_ = false;
};

} // namespace powertrain::io
