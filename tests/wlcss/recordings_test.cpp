// Recordings as loggers write them, through the whole jobs.
#include <powertrain/io/wlcss.hpp>

#include "io/series/parsers.hpp"
#include "reference/gestures.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

/// What a line can be made of.
struct LoggedSample {
    std::size_t number;
    /// At 50 a second.
    double time;
    std::string x;
    std::string y;
    std::string label;
};

using LineOf = std::function<std::string(const LoggedSample&)>;

std::string plain_line(const LoggedSample& at) {
    return concat(at.time, ',', at.x, ',', at.y, ',', at.label);
}

/// Twelve gestures in two channels, a model of them, and the warnings of the latest job.
struct Logger {
    Logger() {
        Random random(3);
        recording = join_with_rests(
            random, reference::made_up_gestures(random, {.length = 24, .channels = 2}), 0.04);
        labels.resize(recording.values.size() / 2);
        for (const wlcss::Event& event : recording.events) {
            std::fill_n(&labels[event.start], event.end - event.start + 1, event.label);
        }
        model =
            io::train_gestures(device, file("time,x,y,label", plain_line), folder / "model.json")
                .model;
        for (const wlcss::Hit& hit : spot(device, model, recording.values)) {
            clean_hits += concat(hit.start, ',', hit.end, ',', hit.label, '\n');
        }
    }

    /// Lines that come out empty are left out.
    [[nodiscard]] std::filesystem::path file(const std::string& header, const LineOf& line_of,
                                             const std::string& ending = "") const {
        std::string text = header.empty() ? "" : header + '\n';
        for (std::size_t at = 0; at < labels.size(); ++at) {
            const std::string line =
                line_of({at, static_cast<double>(at) / 50, concat(recording.values[2 * at]),
                         concat(recording.values[2 * at + 1]), labels[at]});
            text += line.empty() ? "" : line + '\n';
        }
        write_file(folder / "log.csv", text + ending);
        return folder / "log.csv";
    }

    [[nodiscard]] std::filesystem::path
    table(const std::string& header,
          const std::function<std::string(double, double, std::string)>& line_of) const {
        std::string text = header + '\n';
        for (const wlcss::Event& event : recording.events) {
            text += line_of(static_cast<double>(event.start), static_cast<double>(event.end),
                            event.label) +
                    '\n';
        }
        write_file(folder / "events.csv", text);
        return folder / "events.csv";
    }

    /// The start, end and label of each hit.
    std::string hits_in(const std::filesystem::path& path,
                        const io::SpotGesturesOptions& options = {}) {
        warnings.clear();
        report =
            io::spot_gestures(device, folder / "model.json", path, folder / "hits.csv", options);
        written = read_file(folder / "hits.csv", 1 << 20);
        std::string hits;
        for (const std::string_view line :
             split(std::string_view(written).substr(written.find('\n') + 1), '\n')) {
            const std::vector<std::string_view> cells = split(line, ',');
            hits += cells.size() < 3 ? "" : concat(cells[0], ',', cells[1], ',', cells[2], '\n');
        }
        return hits;
    }

    io::SeriesFile read(const std::filesystem::path& path, io::DatasetOptions options = {}) {
        warnings.clear();
        options.on_warning = [this](const std::string& message) { warnings += message + '\n'; };
        return io::read_series_file(path, options);
    }

    bool reads_clean(const std::filesystem::path& path, const io::DatasetOptions& options = {}) {
        const wlcss::Recording got = read(path, options).recording.value_or(wlcss::Recording{});
        return got.values == recording.values && got.events == recording.events;
    }

    [[nodiscard]] wlcss::SpotEvaluation evaluation() const {
        return report.evaluation.value_or(wlcss::SpotEvaluation{});
    }

    TempFolder folder;
    std::string warnings;
    Context device{ContextOptions{
        .on_warning = [this](std::string_view message) { warnings += concat(message, '\n'); }}};
    wlcss::Recording recording;
    std::vector<std::string> labels;
    wlcss::Model model;
    std::string clean_hits;
    io::SpotGesturesReport report;
    std::string written;
};

} // namespace

TEST_SUITE("wlcss") {

    TEST_CASE("recordings: a labelled one trains a model that finds its gestures") {
        Logger log;
        CHECK(log.warnings == "");
        CHECK(log.model.columns == std::vector<std::string>{"x", "y"});
        CHECK(log.model.rate == 50);
        CHECK(log.hits_in(log.file("time,x,y,label", plain_line)) == log.clean_hits);
        CHECK(log.warnings == "");
        CHECK(log.evaluation().events == 12);
        CHECK(log.evaluation().f1 == 1);
        const wlcss::Hit first = spot(context(), log.model, log.recording.values).at(0);
        CHECK(log.written.starts_with(concat(
            "start,end,label,score,start_time,end_time\n", first.start, ',', first.end, ',',
            first.label, ',', first.score, ',', static_cast<double>(first.start) / 50, ',')));
        CHECK(contains(io::to_json(log.report),
                       R"("hits": 12, "events": 12, "correct": 12, "precision": 1,)"));
    }

    TEST_CASE("recordings: clocks, units, orders and names change nothing") {
        Logger log;
        const auto rest = [](const LoggedSample& at) {
            return concat(',', at.x, ',', at.y, ',', at.label);
        };
        const std::vector<std::pair<std::string, LineOf>> layouts{
            {"millis,x,y,label", [&](auto at) { return concat(20 * at.number, rest(at)); }},
            {"PacketCounter,X (g),Y (g),Gesture",
             [&](auto at) { return concat(at.number % 256, rest(at)); }},
            {"time,x,y,label\ns,m/s2,m/s2,", plain_line},
            {"# time,x,y,label", plain_line},
            {"stamp,x,y,label",
             [&](auto at) {
                 return concat("2026-03-01T12:00:", fixed(at.time, 2), 'Z', rest(at));
             }},
            {"id,x,y,label,site", [&](auto at) { return concat(at.number, rest(at), ",wrist"); }},
            {"time,x,y,movement", plain_line},
            {"x,y,label", [](auto at) {
                 return concat(at.x, ',', at.y, ',', at.label.empty() ? "None" : at.label);
             }}};
        for (const auto& layout : layouts) {
            CAPTURE(layout.first);
            CHECK(log.reads_clean(log.file(layout.first, layout.second)));
            CHECK(log.hits_in(log.folder / "log.csv") == log.clean_hits);
            CHECK(log.warnings == "");
        }
        CHECK(log.hits_in(log.file("y,x", [](auto at) { return at.y + ',' + at.x; })) ==
              log.clean_hits);
        CHECK(contains(error_of([&] { log.hits_in(log.file("time,y,z,label", plain_line)); }),
                       "--columns"));
        CHECK(log.hits_in(log.file("time,a,b,label", plain_line)) == log.clean_hits);
        CHECK(contains(log.warnings, "taken in order"));
        log.hits_in(log.file("x,y", [](auto at) {
            return concat(parse_double(at.x).value_or(0) + 9.8, ',', at.y);
        }));
        CHECK(contains(log.warnings, "channel x lie far outside"));

        CHECK(log.reads_clean(log.file("", plain_line), {.rows = io::Rows::samples}));
        log.read(
            log.file("", [](auto at) { return concat(at.x, ',', at.y, ',', at.label.size()); }));
        CHECK(contains(log.warnings, "--rows samples"));
        log.read(log.file("x,y,label", [](auto at) {
            return concat(at.x, ',', at.y, ',', at.label.empty() ? "0" : at.label);
        }));
        CHECK(contains(log.warnings, "--null 0"));
        CHECK(log.reads_clean(log.folder / "log.csv", {.null_labels = {"0.0"}}));
    }

    TEST_CASE("recordings: what only looks like a channel, a clock or a number is named") {
        Logger log;
        const auto before = [&](const char* name, const LineOf& cell) {
            return log.file(concat(name, ",x,y,label"), [&](const LoggedSample& at) {
                return concat(cell(at), ',', at.x, ',', at.y, ',', at.label);
            });
        };
        const LineOf countdown = [](auto at) { return concat(9999 - at.number); };
        CHECK(log.reads_clean(before("code", [](auto at) { return concat(at.label.size()); })));
        CHECK(contains(log.warnings, "changes only with the label"));
        CHECK(log.reads_clean(before("battery", countdown)));
        CHECK(contains(log.warnings, "only falls"));
        CHECK(
            contains(error_of([&] { log.hits_in(before("time", countdown)); }), "runs backwards"));
        CHECK(log.reads_clean(before("time", [](auto at) { return concat("1.3.26 ", at.time); })));
        CHECK(contains(log.warnings, "is not used as a clock"));
        const LineOf bad_first = [](auto at) { return at.number == 0 ? "#REF!" : concat(at.time); };
        CHECK(contains(error_of([&] { log.read(before("time", bad_first)); }), "line 2, column 1"));
        const LineOf counts = [](auto at) { return at.number == 9 ? "1.048" : "970"; };
        CHECK(contains(error_of([&] { log.read(before("z", counts)); }), "thousands separators"));

        log.hits_in(log.file("time,x,y,label", [](LoggedSample at) {
            at.label = at.label == "lift" ? "Lift" : at.label;
            return plain_line(at);
        }));
        CHECK(log.evaluation().f1 == 1);
    }

    TEST_CASE("recordings: short gaps are bridged, and long ones keep the numbers") {
        Logger log;
        const auto without = [&](std::size_t first, std::size_t count) {
            return log.file("time,x,y,label", [=](LoggedSample at) {
                at.y = at.number - first < count ? "" : at.y;
                return plain_line(at);
            });
        };
        const std::size_t inside = log.recording.events[2].start + 3;
        const std::vector<double> bridged =
            log.read(without(inside, 10)).recording.value_or(wlcss::Recording{}).values;
        const std::vector<double>& values = log.recording.values;
        CHECK(bridged.at(2 * inside + 1) ==
              doctest::Approx((10 * values[2 * inside - 1] + values[2 * inside + 21]) / 11));
        CHECK(bridged.at(2 * inside) == values[2 * inside]);
        CHECK(contains(log.warnings, "interpolated 10 samples"));
        CHECK(contains(error_of([&] { log.read(without(inside, 11)); }),
                       concat("line ", inside + 2, ": over 10")));

        log.hits_in(without(log.recording.events[2].start,
                            log.recording.events[2].end - log.recording.events[2].start));
        CHECK(log.evaluation().correct == 11);
        CHECK(log.report.samples == log.labels.size());
        for (const char* cut : {"99,0.5", "99,0.5,-", "99,0.5,0."}) {
            CHECK(log.reads_clean(log.file("time,x,y,label", plain_line, cut)));
            CHECK(contains(log.warnings, "cut short"));
            CHECK(log.hits_in(log.folder / "log.csv") == log.clean_hits);
        }
    }

    TEST_CASE("recordings: an uneven or another rate is named, and can be resampled") {
        Logger log;
        log.hits_in(log.file("time,x,y,label",
                             [](auto at) { return at.number % 7 == 3 ? "" : plain_line(at); }));
        CHECK(contains(log.warnings, "--rate HZ"));
        log.hits_in(log.folder / "log.csv", {.rate = 50});
        CHECK(log.evaluation().f1 == 1);
        const auto twice = [](const LoggedSample& at) {
            return concat(20 * at.number, ',', at.x, ',', at.y, '\n', 20 * at.number + 10, ",7,7");
        };
        CHECK(log.hits_in(log.file("time (ms),x,y", twice), {.rate = 50}) == log.clean_hits);
        CHECK(log.warnings == "");
        log.hits_in(log.folder / "log.csv");
        CHECK(contains(log.warnings, "has 100 samples a second, and the model was trained on 50"));
    }

    TEST_CASE("recordings: tables of events, in samples or in time") {
        Logger log;
        const auto path =
            log.file("time,x,y", [](auto at) { return concat(at.time, ',', at.x, ',', at.y); });
        const auto in_samples = [](double start, double end, auto label) {
            return concat(start, ',', end, ',', label);
        };
        const std::vector<
            std::pair<std::string, std::function<std::string(double, double, std::string)>>>
            tables{{"", in_samples},
                   {"class;Offset;Onset",
                    [](double start, double end, auto label) {
                        return concat(label, ';', end, ';', start);
                    }},
                   {"start,end,label",
                    [&](double start, double end, auto label) {
                        return in_samples(start / 50 + 0.004, end / 50, label);
                    }},
                   {"onset,duration,trial_type", [&](double start, double end, auto label) {
                        return in_samples(start / 50, (end + 1 - start) / 50, label);
                    }}};
        for (const auto& table : tables) {
            CAPTURE(table.first);
            const io::TrainGesturesOptions options{.truth = log.table(table.first, table.second)};
            CHECK(io::train_gestures(log.device, path, log.folder / "again.json", options).model ==
                  log.model);
            log.hits_in(path, {.truth = options.truth});
            CHECK(log.evaluation().f1 == 1);
        }
        const auto with_events = [&](const char* text) {
            write_file(log.folder / "events.csv", text);
            return log.folder / "events.csv";
        };
        CHECK(contains(error_of([&] {
                           log.hits_in(path,
                                       {.truth = with_events("5,30,dip\n90000,90040,lift\n")});
                       }),
                       "line 2: the event from 90000 to 90040 lies outside"));
        CHECK(contains(error_of([&] {
                           io::train_gestures(log.device, path, log.folder / "again.json",
                                              {.truth = with_events("5,30,a\n30,50,b\n")});
                       }),
                       "line 2: the event overlaps the one on line 1"));
        log.hits_in(path, {.truth = with_events("1,2,'-x\n"), .truth_unit = io::TruthUnit::time});
        CHECK(contains(log.warnings, "does not know \"-x\""));
    }

    TEST_CASE("recordings: no job replaces a file of another kind, or one that it reads") {
        Logger log;
        const std::filesystem::path data = log.file("time,x,y,label", plain_line);
        const std::filesystem::path model = log.folder / "model.json";
        const std::filesystem::path notes = log.folder / "notes.txt";
        const std::vector<std::function<void(const std::filesystem::path&, io::WriteOptions)>> jobs{
            [&](auto out, auto write) {
                io::train_gestures(log.device, data, out, {.write = write});
            },
            [&](auto out, auto write) {
                io::classify_gestures(log.device, model, data, out, {.write = write});
            },
            [&](auto out, auto write) {
                io::spot_gestures(log.device, model, data, out, {.write = write});
            },
            [&](auto out, auto write) {
                io::spot_gestures(log.device, model, data, log.folder / "h.csv",
                                  {.plot = out, .write = write});
            }};
        for (const auto& job : jobs) {
            write_file(notes, "my notes\n");
            CHECK(contains(error_of([&] { job(notes, {}); }), "--overwrite"));
            CHECK(read_file(notes, 99) == "my notes\n");
            CHECK(error_of([&] { job(notes, {true}); }) == "");
            CHECK(error_of([&] { job(notes, {}); }) == "");
            CHECK(contains(error_of([&] { job(data, {true}); }), "input"));
        }
        CHECK(contains(error_of([&] { io::export_model(model, log.model); }), "--overwrite"));
        CHECK(contains(error_of([&] { io::write_model(data, log.model); }), "--overwrite"));
    }
}

} // namespace powertrain::test
