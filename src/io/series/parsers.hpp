#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <powertrain/io/series.hpp>

#include "io/series/mender.hpp"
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

/// All of a text file, for formats whose last line may say how to read the first.
struct HeldText {
    std::string name;
    std::vector<std::string> lines{};
    /// The last line has no ending.
    bool ends_open = false;
};

/// What a file of examples holds.
struct SeriesFile {
    wlcss::Dataset dataset{};
    /// If they were cut from a labelled recording: that, without its lost samples.
    std::optional<wlcss::Recording> recording{};
    std::vector<std::string> columns{};
    std::optional<double> rate{};
};

/// Gathers the series of a file that gives each one whole, and mends them.
class SeriesCollector {
public:
    /// Scores are exact, so their input takes no interpolation.
    enum class Gaps { bridged, refused };
    /// For a message, where the value with this index stands: "line 3, column 2".
    using Place = FunctionRef<std::string(std::size_t value)>;

    SeriesCollector(const std::string& name, const DatasetOptions& options, Gaps gaps);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const DatasetOptions& options() const noexcept { return options_; }
    void set_clock(const Clock& clock) { mender_.set_clock(clock); }

    /// `values` are whole samples, with NaN for what is missing. `times` is empty or has each
    /// one's.
    void add(std::span<const double> values, std::size_t channels, std::span<const double> times,
             std::size_t line, Place place);
    void add_label(std::string label) { file_.dataset.labels.push_back(std::move(label)); }
    SeriesFile finish();

private:
    const std::string& name_;
    const DatasetOptions& options_;
    Gaps gaps_;
    SampleMender mender_;
    SeriesFile file_;
    std::vector<double> mended_;
    std::optional<std::uint64_t> first_lost_;
    bool resumed_ = false;
    std::uint64_t rows_ = 0;
};

/// Empty if no line has numbers.
wlcss::IntegerSeries parse_integer_series(const std::string& name, LineSource lines,
                                          const SeriesOptions& options);
std::vector<wlcss::Parameters> parse_parameters(const std::string& name, LineSource lines);

/// Whether a file is `.ts` or ARFF, if this line shows it, as the first that is no comment does.
std::optional<bool> shows_archive(std::string_view line);

SeriesFile parse_csv_dataset(const HeldText& text, const DatasetOptions& options,
                             SeriesCollector::Gaps gaps = SeriesCollector::Gaps::bridged);
/// `.ts` or ARFF.
SeriesFile parse_archive(HeldText text, const DatasetOptions& options,
                         SeriesCollector::Gaps gaps = SeriesCollector::Gaps::bridged);

/// Adds f64 (samples), (series, samples), or three axes of which one of the last two is the
/// channels.
void collect_array(const HostView& array, SeriesCollector& collector);

/// Whether it is a file, not a pipe, and begins as `.npy` does.
bool holds_npy(const std::filesystem::path& path);
HeldText hold_text(const std::filesystem::path& path, const std::string& encoding);

/// read_dataset, with all that training wants to know.
SeriesFile read_series_file(const std::filesystem::path& path, const DatasetOptions& options,
                            SeriesCollector::Gaps gaps = SeriesCollector::Gaps::bridged);

} // namespace powertrain::io
