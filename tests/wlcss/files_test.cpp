#include <cmath>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/wlcss.hpp>

#include "io/series/recording.hpp"
#include "io/text_lines.hpp"
#include "support/output_file.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

using Labels = std::vector<std::string>;

struct TextFile {
    explicit TextFile(std::string_view text, const std::string& name = "data.csv")
        : path(folder / name) {
        write_file(path, text);
    }

    TempFolder folder;
    std::filesystem::path path;
};

wlcss::Dataset dataset_in(std::string_view text, const io::DatasetOptions& options = {},
                          const std::string& name = "data.csv") {
    return io::read_dataset(TextFile(text, name).path, options);
}

std::vector<double> recording_in(const std::filesystem::path& path, std::size_t channels = 1,
                                 const Labels& columns = {}) {
    const io::DatasetOptions options{.series = {channels}, .columns = columns};
    std::vector<double> all;
    io::RecordingReader reader(path, options, [&](const io::Sample& sample) {
        all.insert(all.end(), sample.values.begin(),
                   sample.lost ? sample.values.begin() : sample.values.end());
    });
    reader.read([] {}, {});
    reader.finish();
    return all;
}

std::string as_utf16(std::u16string_view text) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += {static_cast<char>(unit & 0xffU), static_cast<char>(unit >> 8U)};
    }
    return bytes;
}

} // namespace

TEST_SUITE("wlcss") {

    TEST_CASE("series files: tables as people save them read alike") {
        const wlcss::RealSeries want{{1.5, -2, 3}, {4, 0.25}};
        for (const std::string& text : std::vector<std::string>{
                 "a,1.5,-2,3\nb,4,0.25\n", "\357\273\277a,1.5,-2,3\r\nb,4,0.25",
                 "a,1.5,-2,3\rb,4,0.25\r", "a;1,5;-2;3;\nb;4;0,25;;\n;;;;\n",
                 "sep=|\na|1.5|\u22122|+3\nb|4|2.5e-1\n", "a\t1,5\t-2\t3\nb\t4\t0,25\tNaN\n",
                 "  a  1.5  -2  3\n  b  4  0.25\n",
                 "\"a\",\"1,5\",\"-2\",\"3\"\n\n\n \"b\" , 4 , \"0,25\" \n",
                 "Run 2,,,\n,,,\n# us\nLabel,t0,t1,t2\na,1.5,-2,3\nLabel,t0,t1,t2\nb,4,0.25,\n",
                 ",0,1,2,class\n0,1.5,-2,3,a\n1,4,0.25,,b\n",
                 "\tlabel\t0\t1\t2\n0\ta\t1.5\t-2\t3\n1\tb\t4\t0.25\t\n",
                 "label,t0,t1,t2,Remarks\na,1.5,-2,3,checked\nb,4,0.25,,\n",
                 "0,1,2,3\na,1.5,-2,3\nb,4,0.25,\n", "1.5,-2,3,a\n4,0.25,b\n",
                 "time,x,gesture\n0,1.5,a\n1,-2,a\n2,3,a\n3,9,\n4,4,b\n5,0.25,b\n",
                 as_utf16(u"\ufeffa\t1.5\t-2\t3\r\nb\t4\t0.25\r\n")}) {
            CAPTURE(text);
            const wlcss::Dataset got = dataset_in(text);
            CHECK(got.series == want);
            CHECK(got.labels == Labels{"a", "b"});
        }
    }

    TEST_CASE("series files: lines are the same in blocks of any size") {
        const std::string bytes = as_utf16(u"\ufeff\u00e9\r\n\r\n\U0001f600\rend");
        Labels lines;
        const auto keep = [&](std::string_view line, std::size_t) { lines.emplace_back(line); };
        io::LineSplitter splitter("text");
        for (const char& byte : bytes) {
            splitter.feed({&byte, 1}, keep);
        }
        splitter.finish(keep);
        CHECK(lines == Labels{"é", "", "\U0001f600", "end"});
    }

    TEST_CASE("series files: labels stay text, and are found where they are") {
        CHECK(dataset_in("007,1,2\n1e3,3,4\n").labels == Labels{"007", "1e3"});
        CHECK(dataset_in("café,1,2\n\"x, \"\"y\"\"\",3,4\n#1,5,6\n").labels ==
              Labels{"café", "x, \"y\"", "#1"});
        CHECK(dataset_in("0.5,0.7,1\n0.1,0.2,2\n").labels == Labels{"1", "2"});
        CHECK(dataset_in("0.5,0.7\n0.1,0.2\n").labels.empty());
        CHECK(dataset_in("1.0,5,6\n2.0,7,8\n", {.known_labels = {"1", "2"}}).labels ==
              Labels{"1", "2"});
        CHECK(dataset_in("4,5,6\n9,7,8\n", {.known_labels = {"1", "2"}}).labels.empty());
        const std::string either = "5,3,1\n6,3,1\n7,3,2\n8,3,2\n";
        CHECK(contains(error_of([&] { dataset_in(either); }), "--label first or --label last"));
        CHECK(dataset_in(either, {.label = io::LabelColumn::last}).labels ==
              Labels{"1", "1", "2", "2"});
        const TextFile labels("label\nup, slowly\ndown\n");
        CHECK(dataset_in("1,2\n3,4\n", {.label_file = labels.path}).labels ==
              Labels{"up, slowly", "down"});
    }

    TEST_CASE("series files: channels in CSV, .ts and .npy") {
        wlcss::RealSeries want(2);
        want.add(std::vector<double>{1, 2, 3, 4, 5, 6});
        want.add(std::vector<double>{7, 8});
        CHECK(dataset_in("id,label,x,y\n1,a,1,2\n1,a,3,4\n1,a,5,6\n2,a,7,8\n").series == want);
        CHECK(dataset_in("a,1,2,3,4,5,6\na,7,8\n", {.series = {.channels = 2}}).series == want);
        const wlcss::Dataset ts = dataset_in("# note\n@CLASSLABEL true A b\n@seriesLength "
                                             "99999999999\n@data\n1,3,5:2,4,6:A\n7,?:8,NaN:b\n",
                                             {}, "x.TS");
        CHECK(ts.series == want);
        CHECK(ts.labels == Labels{"A", "b"});
        const TempFolder folder;
        const std::vector<float> values{1, 3, 5, 2, 4, 6, 7, NAN, NAN, 8, NAN, NAN};
        for (const HostView& array :
             {HostView(values, {2, 2, 3}), HostView(values, {2, 2, 3}).swap_axes(1, 2)}) {
            io::write_npy(folder / "x.npy", array);
            CHECK(io::read_dataset(folder / "x.npy").series == want);
        }
        io::write_npy(folder / "x.npy",
                      HostView(std::vector{2.0, 0.5, 0.75, 1.0, 0.25, 1.5}, {2, 3}));
        const wlcss::Dataset flat = io::read_dataset(folder / "x.npy");
        CHECK(flat.series == wlcss::RealSeries{{0.5, 0.75}, {0.25, 1.5}});
        CHECK(flat.labels == Labels{"2", "1"});
    }

    TEST_CASE("series files: archives are known by content, with time stamps, gaps and ARFF") {
        wlcss::RealSeries want(2);
        want.add(std::vector<double>{1, 4, 2, 5, 3, 6});
        const std::string ts = "@problemName p\n@timeStamps true\n@classLabel true a\n@data\n";
        const std::string arff = "% note\n@RELATION r\n";
        for (const std::string& text :
             {ts + "(0,1),(1,?),(2,3):(0,4),(1,5),(2,6):a",
              ts + "(2026-01-31 23:59:59,1),(2026-02-01 "
                   "00:00:00,2),(2026-02-01T00:00:01Z,3):4,5,6:a",
              arff + "@attribute bag relational\n@attribute t0 numeric\n@end bag\n@attribute kind "
                     "{a,b}\n@data\n'1,2,3\\n4,5,6',a\n",
              arff + "@attribute 'acc x' real\n@attribute y real\n@attribute kind "
                     "{a}\n@data\n1,4,'a'\n2,5,'a'\n3,6,a\n"}) {
            CAPTURE(text);
            const wlcss::Dataset got = dataset_in(text, {}, "data.npy");
            CHECK(got.series == want);
            CHECK(got.labels == Labels{"a"});
        }
        const TextFile gap("@data\n1,?,3\n");
        CHECK(contains(error_of([&] { io::read_integer_series(gap.path); }), "a value is missing"));
        io::write_npy(gap.folder / "x.npy", HostView(std::vector{1, 2, 3}, {3}));
        std::filesystem::rename(gap.folder / "x.npy", gap.path);
        CHECK(io::read_integer_series(gap.path) == wlcss::IntegerSeries{{1, 2, 3}});
    }

    TEST_CASE("series files: text in a code page needs its encoding") {
        const std::string text = "\xe2\xed\xe8\xe7,1,2\n";
        CHECK(contains(error_of([&] { dataset_in(text); }), "--encoding"));
        CHECK(dataset_in(text, {.series = {.encoding = "cp1251"}}).labels == Labels{"вниз"});
    }

    TEST_CASE("series files: a bad cell is named by line and column") {
        for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
                 {"1,2,3\n\n4,x,6\n", "data.csv: line 3, column 2: expected a number, got \"x\""},
                 {"1,x,y\n", "line 1, column 2"},
                 {"1,,3\n", "line 1, column 2: a value is missing"},
                 {"1,2\n3,nan,4\n", "line 2, column 2: a value is missing"},
                 {"1,2.5\n", "column 2: expected a whole number"},
                 {"1,inf\n", "finite"},
                 {"1,3000000000\n", "does not fit in int32"},
                 {"5;1,000\n", "ambiguous"},
                 {"1,2\nnan,nan\n", "line 2: the series is empty"},
                 {"1,\"2\n", "quote is not closed"},
                 {"only words\n", "no line of numbers"},
                 {"", "is empty"},
                 {std::string("1,\0", 3), "is not text"}}) {
            const TextFile file(text);
            const std::string error = error_of([&] { io::read_integer_series(file.path); });
            CAPTURE(error);
            CHECK(contains(error, message));
        }
        const auto ts_error = [](const std::string& rows) {
            return error_of([&] { dataset_in("@classLabel true a\n@data\n" + rows, {}, "x.ts"); });
        };
        CHECK(contains(ts_error("1,2:3,x:a\n"), "line 3, column 4"));
        CHECK(contains(ts_error("1,?,?,?,?,?,?,?,?,?,?,?,3:a\n"),
                       "line 3, column 2: over 10 samples"));
        CHECK(contains(ts_error("1,2:3:a\n"), "channel 2 has 1 samples"));
        CHECK(contains(ts_error("1:a\n1:2:a\n"), "line 4: expected 1 channels"));
        CHECK(contains(error_of([] { dataset_in("a;1.5;2,5\n"); }),
                       "column 3: \"2,5\" is ambiguous"));
    }

    TEST_CASE("series files: parameters follow their header") {
        const std::vector<wlcss::Parameters> want{{8, 1, 0}};
        for (const char* text :
             {"8,1,0", "R;P;E\n8;1;0;\n", "penalty,epsilon,reward\n1,0,8\n", ",0,1,2\n0,8,1,0\n"}) {
            CHECK(io::read_parameters(TextFile(text).path) == want);
        }
        CHECK(contains(error_of([] { io::read_parameters(TextFile("8,1\n").path); }), "three"));
        CHECK(
            contains(error_of([] { io::read_parameters(TextFile("8,-1,0\n").path); }), "column 2"));
    }

    TEST_CASE("series files: recordings") {
        const std::vector<double> want{1, 0.5, 2, 3};
        for (const char* text : {"1\n0.5\n2\n3\nNaN\n", "1,0.5,2,3\n", "x\n1\n0,5\n2\n3\n",
                                 "Time (s);x;label\n0;1;a\n1;0,5;a\n2;2;\n3;3;b\n"}) {
            CHECK(recording_in(TextFile(text).path) == want);
        }
        CHECK(recording_in(TextFile("a,b,c\n0.5,9,1\n3,9,2\n").path, 2, {"c", "1"}) == want);
        CHECK(contains(error_of([] { recording_in(TextFile("1,5\n2,5\n").path); }),
                       "decimal commas"));
        CHECK(recording_in(TextFile("1\nnan\n2\n").path) == std::vector{1.0, 1.5, 2.0});
        const TempFolder folder;
        io::write_npy(folder / "r.npy",
                      HostView(std::vector<float>{1, 2, NAN, 0.5, 3, NAN}, {2, 3}));
        CHECK(recording_in(folder / "r.npy", 2) == want);
        CHECK(contains(error_of([&] { recording_in(folder / "r.npy", 3); }), "no sample with all"));
    }

    TEST_CASE("series files: the archives' .ts and .tsv agree") {
        const auto ts = shared_file("data/gestures/GunPoint_TRAIN.ts");
        const auto tsv = shared_file("data/gestures/GunPoint_TRAIN.tsv");
        if (ts && tsv) {
            CHECK(io::read_dataset(*ts).series == io::read_dataset(*tsv).series);
            CHECK(io::read_dataset(*ts).labels == io::read_dataset(*tsv).labels);
        }
    }

    TEST_CASE("model file: reads back equal, and damage is named") {
        const wlcss::Model model{{64, {-0.1}, {1e21}},
                                 {},
                                 {{"\"é\n", {8, 1, 2}, 1.0 / 3, {{1, 2}, {63}}, {-5, 7}}},
                                 {3, 0.5, 0.25}};
        const std::string text = io::model_to_json(model);
        CHECK(io::model_from_json(text) == model);
        const auto error_with = [&](const std::string& from, const std::string& to) {
            const TextFile file(std::string(text).replace(text.find(from), from.size(), to),
                                "m.json");
            return error_of([&] { io::read_model(file.path); });
        };
        CHECK(contains(error_with("\"version\": 2", "\"version\": 3"),
                       "m.json: the model has version 3"));
        CHECK(contains(error_with("powertrain-wlcss", "other"), "not a gesture model"));
        CHECK(contains(error_with("\"penalty\"", "\"p\""), "no classes[0].penalty"));
        CHECK(contains(error_with("[63]", "[6.5]"), "templates[1].samples should be"));
        CHECK(contains(error_with("[63]", "[64]"), "outside the levels"));
        CHECK(contains(error_with("\"reward\": 8", "\"reward\": 2000000000"), "overflow"));
        CHECK(contains(error_with("\"reward\": 8", "\"reward\": 0"), "at least 1"));
        CHECK(contains(error_with("null", std::string(100'000, '[')), "nested too deeply"));
        CHECK(contains(error_with("]\n}", ""), "not valid JSON"));
    }
}

} // namespace powertrain::test
