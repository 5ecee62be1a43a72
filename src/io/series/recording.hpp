#pragma once

#include <filesystem>
#include <optional>

#include <powertrain/progress.hpp>

#include "io/series/held_recording.hpp"
#include "io/series/sample_table.hpp"

namespace powertrain::io {

/// Hands over the samples of a recording as it is read, in memory that does not grow with it: a
/// table, `.npy`, or `.ts` or ARFF, whose series are joined.
class RecordingReader {
public:
    /// `options` must outlive it.
    RecordingReader(std::filesystem::path path, const DatasetOptions& options,
                    const SampleSink& sink);

    /// Whether it comes from a pipe or a device, and so may have no end.
    [[nodiscard]] bool is_live() const;

    /// `pause` is called between blocks of samples, and whenever a pipe has nothing ready. Of a
    /// pipe, `progress` hears the bytes so far and a total of 0, several times a second.
    void read(FunctionRef<void()> pause, const Progress& progress);
    /// Also after an exception from `progress`. It gives the samples in a second, if it knows them.
    std::optional<double> finish();

    // These are known from the first sample on.

    [[nodiscard]] const Clock& clock() const noexcept { return mender_.clock(); }
    [[nodiscard]] bool has_labels() const { return table_ && table_->columns().label; }

private:
    void read_text(FunctionRef<void()> pause, const Progress& progress);
    void read_array(FunctionRef<void()> pause, const Progress& progress);
    void add_line(std::string_view line, std::size_t number);
    void open_table();

    std::filesystem::path path_;
    const DatasetOptions& options_;
    SampleMender mender_;
    /// The lines before it is known how to read them.
    HeldText waiting_;
    std::optional<bool> is_archive_;
    ColumnSurvey survey_;
    std::optional<SampleTable> table_;
    bool has_samples_ = false;
};

/// A recording with a table of its events, for training.
SeriesFile read_annotated_recording(const std::filesystem::path& path,
                                    const DatasetOptions& options, EventTable& truth);

} // namespace powertrain::io
