// Sources: src/io/text_lines.cpp src/io/csv_cells.cpp src/io/csv_parser.cpp
// src/io/series/archives.cpp src/io/series/clock.cpp src/io/series/collector.cpp
// src/io/series/columns.cpp src/io/series/csv_dataset.cpp src/io/series/events.cpp
// src/io/series/held_recording.cpp src/io/series/integer_csv.cpp src/io/series/label_column.cpp
// src/io/series/mender.cpp src/io/series/sample_table.cpp

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "io/series/parsers.hpp"
#include "io/series/sample_table.hpp"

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
    io::HeldText text{name};
    text.ends_open = size % 3 == 0;
    allow_refusal(
        [&] { lines([&](std::string_view line, std::size_t) { text.lines.emplace_back(line); }); });
    if (text.lines.empty()) {
        return 0;
    }
    io::DatasetOptions options{.rate = size % 5 == 0 ? std::optional(3.0) : std::nullopt,
                               .on_warning = [](const std::string&) {}};
    allow_refusal([&] { require_sound(io::parse_archive(text, options).dataset); });
    allow_refusal([&] { require_sound(io::parse_csv_dataset(text, options).dataset); });
    options.rows = io::Rows::samples;
    options.known_labels = {"1", "a"};
    allow_refusal([&] { require_sound(io::parse_csv_dataset(text, options).dataset); });
    options.series.channels = channels;
    allow_refusal([&] {
        io::ColumnSurvey survey(name, options, io::TableUse::stream);
        lines([&](std::string_view line, std::size_t number) { survey.add_line(line, number); });
        io::SampleMender mender(name, options, [&](const io::Sample& sample) {
            require_samples(sample.lost ? std::span<const double>() : sample.values, channels);
        });
        io::SampleTable table(name, options, survey.choose(), mender);
        lines([&](std::string_view line, std::size_t number) { table.add_line(line, number); });
        mender.finish();
    });
    return 0;
}
