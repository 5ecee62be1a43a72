// Sources: src/io/text_lines.cpp src/io/csv_cells.cpp src/io/csv_parser.cpp
// src/io/series/integer_csv.cpp src/io/series/csv_dataset.cpp src/io/series/label_column.cpp
// src/io/series/ts_dataset.cpp src/io/series/recording_parser.cpp
// src/support/os/byte_streams.cpp

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "io/series/parsers.hpp"
#include "io/series/recording.hpp"

namespace {

using namespace powertrain;

void require_samples(std::span<const double> values, std::size_t channels) {
    if (values.size() % channels != 0 ||
        !std::all_of(values.begin(), values.end(),
                     [](double value) { return std::isfinite(value); })) {
        std::abort();
    }
}

void require_sound(const wlcss::Dataset& data) {
    require_samples(data.series.values(), data.series.channels());
    if (data.series.empty() || (!data.labels.empty() && data.labels.size() != data.series.size())) {
        std::abort();
    }
}

void allow_refusal(FunctionRef<void()> parse) {
    try {
        parse();
    } catch (const Error&) {
        return;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string name = "input";
    const auto lines = [&](io::LineSink sink) {
        io::split_lines(name, {reinterpret_cast<const char*>(data), size}, sink);
    };
    const std::size_t channels = 1 + size % 2;
    allow_refusal([&] { io::parse_integer_series(name, lines, {.channels = channels}); });
    allow_refusal([&] { io::parse_parameters(name, lines); });
    allow_refusal([&] { require_sound(io::parse_ts_dataset(name, lines)); });
    allow_refusal([&] { require_sound(io::parse_csv_dataset(name, lines, {})); });
    allow_refusal([&] {
        require_sound(io::parse_csv_dataset(
            name, lines, {.rows = io::Rows::samples, .known_labels = {"1", "a"}}));
    });
    allow_refusal([&] {
        io::RecordingParser parser(name, {channels});
        std::vector<double> values;
        lines(
            [&](std::string_view line, std::size_t number) { parser.parse(line, number, values); });
        require_samples(values, channels);
    });
    return 0;
}
