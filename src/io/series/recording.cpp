#include "io/series/recording.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/npy_stream.hpp"
#include "support/os/byte_streams.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t recording_block = std::size_t{1} << 20U;

} // namespace

RecordingReader::RecordingReader(std::filesystem::path path, const DatasetOptions& options,
                                 const SampleSink& sink)
    : path_(std::move(path)), options_(options),
      mender_(input_name(path_), options,
              [this, sink](const Sample& sample) {
                  has_samples_ = has_samples_ || !sample.lost;
                  sink(sample);
              }),
      waiting_{input_name(path_)}, survey_(waiting_.name, options, TableUse::stream) {}

bool RecordingReader::is_live() const {
    std::error_code absent;
    return !std::filesystem::is_regular_file(path_ == "-" ? "/dev/stdin" : path_, absent);
}

void RecordingReader::read(FunctionRef<void()> pause, const Progress& progress) {
    if (holds_npy(path_)) {
        read_array(pause, progress);
    } else {
        read_text(pause, progress);
    }
}

void RecordingReader::read_text(FunctionRef<void()> pause, const Progress& progress) {
    std::error_code no_size;
    const std::uintmax_t size =
        std::filesystem::file_size(path_ == "-" ? "/dev/stdin" : path_, no_size);
    LineSplitter splitter(waiting_.name, options_.series.encoding);
    std::size_t done = 0;
    std::size_t paused_at = 0;
    os::read_blocks(path_, waiting_.name, [&](std::string_view bytes, bool more) {
        splitter.feed(bytes,
                      [&](std::string_view line, std::size_t number) { add_line(line, number); });
        done += bytes.size();
        if (!more || done - paused_at >= 8 * recording_block) {
            paused_at = done;
            pause();
        }
        if (progress) {
            progress(done, no_size ? 0 : size);
        }
    });
    splitter.finish([&](std::string_view line, std::size_t number) {
        if (table_) {
            table_->add_open_line(line, number);
        } else {
            add_line(line, number);
        }
    });
    if (is_archive_ != true && !table_) {
        open_table();
    }
}

void RecordingReader::add_line(std::string_view line, std::size_t number) {
    if (table_) {
        table_->add_line(line, number);
        return;
    }
    waiting_.lines.emplace_back(line);
    is_archive_ = is_archive_ ? is_archive_ : shows_archive(line);
    if (is_archive_ == true || (!is_archive_ && line.starts_with('%'))) {
        waiting_.lines.back().resize(is_archive_ ? line.size() : 0);
        return;
    }
    survey_.add_line(line, number);
    if (survey_.has_seen_enough()) {
        open_table();
    }
}

void RecordingReader::open_table() {
    SampleTable& table = table_.emplace(waiting_.name, options_, survey_.choose(), mender_);
    std::size_t number = 0;
    for (const std::string& line : std::exchange(waiting_.lines, {})) {
        table.add_line(line, ++number);
    }
}

/// (samples), (samples, channels) or (channels, samples).
void RecordingReader::read_array(FunctionRef<void()> pause, const Progress& progress) {
    const NpyReader reader(path_);
    const Shape& shape = reader.shape();
    const std::size_t channels =
        options_.series.channels.value_or(shape.rank() == 2 ? std::min(shape[0], shape[1]) : 1);
    const bool flat = shape.rank() == 1 && channels == 1;
    if (shape.size() == 0 ||
        !(flat || (shape.rank() == 2 && (shape[0] == channels || shape[1] == channels)))) {
        throw FileError(waiting_.name, concat("expected a recording of shape (samples, ", channels,
                                              "), got ", shape));
    }
    if (!options_.columns.empty()) {
        throw FileError(waiting_.name, "columns can be chosen only in a CSV file");
    }
    const bool transposed = !flat && shape[1] != channels;
    const std::size_t samples = shape.size() / checked_channels(waiting_.name, channels);
    Sample sample{std::vector<double>(channels)};
    for (std::size_t first = 0; first < samples; first += recording_block / channels) {
        const std::size_t count = std::min(recording_block / channels, samples - first);
        const HostArray block(DType::f64, flat ? Shape{count} : Shape{count, channels});
        reader.read(flat         ? Shape{first}
                    : transposed ? Shape{0, first}
                                 : Shape{first, 0},
                    transposed ? block.swap_axes(0, 1) : MutableHostView(block));
        const std::span<const double> values = block.values<double>();
        for (std::size_t at = 0; at < values.size(); ++at) {
            if (std::isinf(values[at])) {
                throw FileError(waiting_.name, concat("sample ", first + at / channels,
                                                      ": the value is infinite"));
            }
            sample.values[at % channels] = values[at];
            if ((at + 1) % channels == 0) {
                mender_.add(sample);
            }
        }
        pause();
        if (progress) {
            progress(first + count, samples);
        }
    }
}

std::optional<double> RecordingReader::finish() {
    if (is_archive_ == true) {
        const SeriesFile file = parse_archive(waiting_, options_);
        const std::size_t channels = file.dataset.series.channels();
        if (channels != options_.series.channels.value_or(channels)) {
            throw FileError(waiting_.name,
                            concat("has samples of ", channels, " channels; expected ",
                                   options_.series.channels.value_or(channels)));
        }
        Sample sample;
        for (auto values = file.dataset.series.values(); !values.empty();
             values = values.subspan(channels)) {
            sample.values.assign(values.begin(), values.first(channels).end());
            mender_.add(sample);
        }
        return file.rate;
    }
    const std::optional<double> rate = mender_.finish();
    if (!has_samples_) {
        throw FileError(waiting_.name, "has no sample with all its values");
    }
    return rate;
}

SeriesFile read_annotated_recording(const std::filesystem::path& path,
                                    const DatasetOptions& options, EventTable& truth) {
    if (!holds_npy(path)) {
        DatasetOptions unlabelled = options;
        unlabelled.label = options.label.value_or(LabelColumn::none);
        return parse_sample_table(hold_text(path, options.series.encoding), unlabelled, &truth);
    }
    const std::string name = path.string();
    HeldRecording held(name, options);
    RecordingReader reader(path, options, [&](const Sample& sample) {
        held.add(sample);
        truth.see(sample);
    });
    reader.read([] {}, {});
    const std::optional<double> rate = reader.finish();
    SeriesFile file = held.cut(truth.finish(true));
    file.rate = rate;
    return file;
}

} // namespace powertrain::io
