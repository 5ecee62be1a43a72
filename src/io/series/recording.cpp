#include "io/series/recording.hpp"

#include <algorithm>
#include <cmath>

#include <powertrain/io/series.hpp>

#include "io/npy_stream.hpp"
#include "io/text_lines.hpp"
#include "support/os/byte_streams.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

using SampleSink = FunctionRef<void(std::span<const double>)>;

constexpr std::size_t block_values = std::size_t{1} << 20U;

void read_text_recording(const std::filesystem::path& path, const RecordingFormat& format,
                         SampleSink sink, const Progress& progress) {
    std::error_code no_size;
    const std::uintmax_t size = std::filesystem::file_size(path, no_size);
    LineSplitter splitter(input_name(path));
    RecordingParser parser(input_name(path), format);
    std::vector<double> values;
    const auto on_line = [&](std::string_view line, std::size_t number) {
        parser.parse(line, number, values);
    };
    std::size_t done = 0;
    os::read_blocks(path, input_name(path), [&](std::string_view bytes, bool more) {
        splitter.feed(bytes, on_line);
        if (!more || values.size() >= block_values) {
            sink(values);
            values.clear();
        }
        if (done += bytes.size(); progress && !no_size) {
            progress(done, size);
        }
    });
    splitter.finish(on_line);
    parser.finish();
    sink(values);
}

/// (samples), (samples, channels) or (channels, samples).
void read_array_recording(const std::filesystem::path& path, std::size_t channels, SampleSink sink,
                          const Progress& progress) {
    const NpyReader reader(path);
    const Shape& shape = reader.shape();
    const bool flat = shape.rank() == 1 && channels == 1;
    if (shape.size() == 0 ||
        !(flat || (shape.rank() == 2 && (shape[0] == channels || shape[1] == channels)))) {
        throw FileError(path.string(), concat("expected a recording of shape (samples, ", channels,
                                              "), got ", shape));
    }
    const bool transposed = !flat && shape[1] != channels;
    const std::size_t samples = shape.size() / channels;
    std::optional<std::size_t> gap;
    for (std::size_t first = 0; first < samples; first += block_values / channels) {
        const std::size_t count = std::min(block_values / channels, samples - first);
        const HostArray block(DType::f64, flat ? Shape{count} : Shape{count, channels});
        reader.read(flat         ? Shape{first}
                    : transposed ? Shape{0, first}
                                 : Shape{first, 0},
                    transposed ? block.swap_axes(0, 1) : MutableHostView(block));
        const std::span<const double> values = block.values<double>();
        std::size_t kept = 0;
        for (std::size_t at = 0; at < values.size(); ++at) {
            if (std::isnan(values[at]) && (gap || at % channels == 0)) {
                gap = gap.value_or(first + at / channels);
            } else if (gap || !std::isfinite(values[at])) {
                throw FileError(path.string(),
                                concat("sample ", gap.value_or(first + at / channels), ": ",
                                       std::isinf(values[at]) && !gap ? "the value is infinite"
                                                                      : missing_inside_series));
            } else {
                ++kept;
            }
        }
        sink(values.first(kept));
        if (progress) {
            progress(first + count, samples);
        }
    }
}

} // namespace

void read_recording(const std::filesystem::path& path, const RecordingFormat& format,
                    SampleSink sink, const Progress& progress) {
    const std::string extension = extension_of(path);
    if (extension != ".npy" && extension != ".ts") {
        read_text_recording(path, format, sink, progress);
    } else if (!format.columns.empty()) {
        throw FileError(path.string(), "columns can be chosen only in a CSV file");
    } else if (extension == ".npy") {
        read_array_recording(path, format.channels, sink, progress);
    } else {
        sink(read_dataset(path, {.series = {.channels = format.channels}}).series.values());
    }
}

} // namespace powertrain::io
