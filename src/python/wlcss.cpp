#include <powertrain/io/wlcss.hpp>
#include <powertrain/wlcss.hpp>

#include "python/binding.hpp"
#include "support/require.hpp"

namespace powertrain::python {
namespace {

/// The values of a NumPy array in C order. Throws if T cannot hold one.
template <class T> std::vector<T> flat_values(const HostView& view) {
    const HostArray converted = HostArray::copy_of(view, dtype_of<T>());
    const std::span<T> values = converted.values<T>();
    return {values.begin(), values.end()};
}

nb::object as_numpy(nb::handle value) {
    return package_attribute("_host", "host_array")(value);
}

} // namespace

/// A list of arrays, each (samples) or (samples, channels).
template <class T> struct Converter<wlcss::Series<T>> {
    static wlcss::Series<T> from(nb::handle value) {
        wlcss::Series<T> series;
        for (const nb::object& item : items_of(value)) {
            const nb::object array = as_numpy(item);
            const auto samples = from_python<HostView>(array);
            require(samples.rank() == 1 || samples.rank() == 2, "series ", series.size(),
                    " has the shape ", samples.shape(),
                    "; expected a list of series, each "
                    "(samples) or (samples, channels)");
            const std::size_t channels = samples.rank() == 1 ? 1 : samples.extent(1);
            if (series.empty()) {
                series = wlcss::Series<T>(channels);
            }
            require(channels == series.channels(), "series ", series.size(), " has ", channels,
                    " channels, and series 0 has ", series.channels());
            std::vector<T> values;
            naming_errors(concat("series ", series.size()),
                          [&] { values = flat_values<T>(samples); });
            series.add(values);
        }
        return series;
    }

    static nb::object to(const wlcss::Series<T>& series) {
        nb::list arrays;
        for (std::size_t index = 0; index < series.size(); ++index) {
            Shape shape{series.length(index)};
            if (series.channels() > 1) {
                shape.push_back(series.channels());
            }
            arrays.append(to_python(HostView(series[index], shape)));
        }
        return arrays;
    }
};

/// A square array, or None.
template <> struct Converter<wlcss::DistanceTable> {
    static wlcss::DistanceTable from(nb::handle value) {
        if (value.is_none()) {
            return {};
        }
        const nb::object array = as_numpy(value);
        const auto table = from_python<HostView>(array);
        require(table.rank() == 2 && table.extent(0) == table.extent(1),
                "expected a square array, got ", table.shape());
        return {table.extent(0), flat_values<std::int32_t>(table)};
    }

    static nb::object to(const wlcss::DistanceTable& table) {
        return table.symbols == 0
                   ? nb::none()
                   : to_python(HostView(table.distances, {table.symbols, table.symbols}));
    }
};

/// An array of (sets, 3), one (reward, penalty, accepted), or None.
template <> struct Converter<std::vector<wlcss::Parameters>> {
    static std::vector<wlcss::Parameters> from(nb::handle value) {
        if (value.is_none()) {
            return {};
        }
        const nb::object array = as_numpy(value);
        const auto rows = from_python<HostView>(array);
        require((rows.rank() == 1 || rows.rank() == 2) && rows.extent(rows.rank() - 1) == 3,
                "expected rows of (reward, penalty, accepted), got the shape ", rows.shape());
        const auto values = flat_values<std::int32_t>(rows);
        std::vector<wlcss::Parameters> sets;
        for (std::size_t first = 0; first < values.size(); first += 3) {
            sets.push_back({values[first], values[first + 1], values[first + 2]});
        }
        return sets;
    }

    static nb::object to(const std::vector<wlcss::Parameters>& sets) {
        std::vector<std::int32_t> values;
        for (const wlcss::Parameters& set : sets) {
            values.insert(values.end(), {set.reward, set.penalty, set.accepted});
        }
        return to_python(HostView(values, {sets.size(), 3}));
    }
};

template <> struct Converter<char> {
    static char from(nb::handle value) {
        const auto text = from_python<std::string>(value);
        require(text.size() == 1, "expected one ASCII character, got '", text, "'");
        return text[0];
    }
};

using SharedSpotter = std::shared_ptr<wlcss::Spotter>;
using SharedSeries = std::shared_ptr<const wlcss::IntegerSeries>;

POWERTRAIN_HANDLE(SharedSeries, "a list of series");
POWERTRAIN_HANDLE(wlcss::DeviceSeries, "a DeviceSeries");
POWERTRAIN_HANDLE(SharedSpotter, "a Spotter");
POWERTRAIN_ENUM(wlcss::Templates, all, one);
POWERTRAIN_ENUM(wlcss::Features, frames, raw);
POWERTRAIN_RECORD(wlcss::Event, start, end, label);
POWERTRAIN_RECORD(wlcss::Parameters, reward, penalty, accepted);
POWERTRAIN_RECORD(wlcss::Dataset, series, labels);
POWERTRAIN_RECORD(wlcss::Quantiser, levels, low, high);
POWERTRAIN_RECORD(wlcss::Gesture, label, parameters, threshold, templates, spot_thresholds,
                  raw_templates);
POWERTRAIN_RECORD(wlcss::SpotValidation, events, background, precision, recall, f1);
POWERTRAIN_RECORD(wlcss::Frames, step, cuts, parameters, quiet, threshold, validation);
POWERTRAIN_RECORD(wlcss::Validation, examples, accuracy, f1);
POWERTRAIN_RECORD(wlcss::Model, quantiser, table, classes, validation, frames, columns, rate,
                  blend);
POWERTRAIN_RECORD(wlcss::Prediction, gesture, similarity, rejected);
POWERTRAIN_RECORD(wlcss::ClassResult, label, confusion, precision, recall, f1);
POWERTRAIN_RECORD(wlcss::Evaluation, correct, accuracy, f1, classes);
POWERTRAIN_RECORD(wlcss::Hit, start, end, gesture, template_index, score, label);
POWERTRAIN_RECORD(wlcss::HitCounts, label, hits, events, correct, precision, recall, f1);
POWERTRAIN_RECORD(wlcss::SpotEvaluation, hits, events, correct, precision, recall, f1, classes);
POWERTRAIN_OPTIONS(wlcss::ScoreOptions, table);
POWERTRAIN_OPTIONS(wlcss::TrainOptions, levels, templates, grid, per_class, table, progress,
                   features, step, frame_grid);
POWERTRAIN_OPTIONS(wlcss::ClassifyOptions, reject, progress);
POWERTRAIN_OPTIONS(wlcss::SpotOptions, window, threshold, on_traces);

POWERTRAIN_ENUM(io::LabelColumn, first, last, none);
POWERTRAIN_ENUM(io::TruthUnit, samples, time);
POWERTRAIN_ENUM(io::Rows, series, samples);
POWERTRAIN_OPTIONS(io::SeriesOptions, channels, separator, encoding);
POWERTRAIN_OPTIONS(io::DatasetOptions, series, label, rows, label_file, known_labels, columns,
                   known_columns, null_labels, rate, on_warning);
POWERTRAIN_OPTIONS(io::ExportModelOptions, prefix, write);
POWERTRAIN_OPTIONS(io::ScoreSeriesOptions, sets, score, trace, series, memory, progress, write);
POWERTRAIN_OPTIONS(io::TrainGesturesOptions, train, dataset, truth, truth_unit, write);
POWERTRAIN_OPTIONS(io::ClassifyGesturesOptions, classify, dataset, write);
POWERTRAIN_OPTIONS(io::SpotGesturesOptions, spot, columns, separator, plot, truth, on_hit, progress,
                   truth_unit, encoding, null_labels, rate, write);
POWERTRAIN_RECORD(io::ScoreSeriesReport, shape);
POWERTRAIN_RECORD(io::TrainGesturesReport, model, examples, sets);
POWERTRAIN_RECORD(io::ClassifyGesturesReport, labels, predictions, evaluation);
POWERTRAIN_RECORD(io::ExportModelReport, prefix, state_bytes, constant_bytes);
POWERTRAIN_RECORD(io::SpotGesturesReport, samples, hits, evaluation);

namespace {

void bind_scoring(nb::module_& module) {
    expose(module, "upload_series", [](const Context& context, const wlcss::IntegerSeries& series) {
        return wlcss::DeviceSeries(context, series);
    });
    expose(module, "describe_series", [](const wlcss::DeviceSeries& series) {
        return Shape{series.size(), series.samples(), series.channels()};
    });
    expose(module, "score_shape", wlcss::score_shape);
    expose(module, "trace_shape", wlcss::trace_shape);
    expose(module, "hold_series", [](wlcss::IntegerSeries series) -> SharedSeries {
        return std::make_shared<const wlcss::IntegerSeries>(std::move(series));
    });
    expose(module, "describe_held_series", [](const SharedSeries& series) {
        return Shape{series->size(), series->offset(series->size())};
    });
    expose(module, "score", wlcss::score);
    expose(module, "trace", wlcss::trace);
    using Sets = std::span<const wlcss::Parameters>;
    using IntoArray =
        void (*)(const Context&, const wlcss::DeviceSeries&, const wlcss::DeviceSeries&, Sets,
                 const Array&, const wlcss::ScoreOptions&);
    expose(module, "score_into", IntoArray{wlcss::score_into});
    expose(module, "trace_into", IntoArray{wlcss::trace_into});
    expose(module, "score_held_into",
           [](const Context& context, const SharedSeries& templates, const SharedSeries& streams,
              Sets sets, bool trace, const Writer& out, const wlcss::ScoreOptions& options) {
               if (trace) {
                   wlcss::trace_into(context, *templates, *streams, sets, out, options);
               } else {
                   wlcss::score_into(context, *templates, *streams, sets, out, options);
               }
           });
}

void bind_models(nb::module_& module) {
    using Values = const std::vector<std::int32_t>&;
    expose(module, "fit_quantiser", wlcss::fit_quantiser);
    expose(module, "quantise", wlcss::quantise);
    expose(module, "check_model", wlcss::check_model);
    expose(module, "models_are_equal",
           [](const wlcss::Model& first, const wlcss::Model& second) { return first == second; });
    expose(module, "make_cube", [](std::size_t size) { return wlcss::make_grid(size); });
    expose(module, "make_grid", [](Values rewards, Values penalties, Values accepted) {
        return wlcss::make_grid(rewards, penalties, accepted);
    });
    expose(module, "train", wlcss::train);
    expose(module, "train_recording",
           [](const Context& context, const HostView& samples,
              const std::vector<wlcss::Event>& events, const wlcss::TrainOptions& options) {
               return wlcss::train_recording(
                   context, {samples.extent(1), flat_values<double>(samples), events}, options);
           });
    expose(module, "frame_levels", wlcss::frame_levels);
    expose(module, "search_grid", wlcss::search_grid);
    expose(module, "fitness", wlcss::fitness);
    expose(module, "fittest", wlcss::fittest);
    expose(module, "train_with", wlcss::train_with);
    expose(module, "classify", wlcss::classify);
    expose(module, "similarities", wlcss::similarities);
    expose(module, "evaluate", wlcss::evaluate);
}

void bind_spotting(nb::module_& module) {
    expose(
        module, "make_spotter",
        [](const Context& context, const wlcss::Model& model, const wlcss::SpotOptions& options) {
            return std::make_shared<wlcss::Spotter>(context, model, options);
        });
    expose(module, "spotter_push", [](const SharedSpotter& spotter, const HostView& samples) {
        return spotter->push(flat_values<double>(samples));
    });
    expose(module, "spotter_finish",
           [](const SharedSpotter& spotter) { return spotter->finish(); });
    expose(module, "evaluate_hits", wlcss::evaluate_hits);
    expose(module, "spotter_delay", [](const SharedSpotter& spotter) { return spotter->delay(); });
}

} // namespace

void bind_wlcss(nb::module_& module) {
    bind_scoring(module);
    bind_models(module);
    bind_spotting(module);
    expose(module, "read_integer_series", io::read_integer_series);
    expose(module, "read_parameters", io::read_parameters);
    expose(module, "read_distance_table", io::read_distance_table);
    expose(module, "read_dataset", io::read_dataset);
    expose(module, "model_to_json", io::model_to_json);
    expose(module, "model_from_json", io::model_from_json);
    expose(module, "read_model", io::read_model);
    expose(module, "write_model", io::write_model);
    expose(module, "export_model", io::export_model);
    expose(module, "score_series", io::score_series);
    expose(module, "train_gestures", io::train_gestures);
    expose(module, "classify_gestures", io::classify_gestures);
    expose(module, "spot_gestures", io::spot_gestures);
}

} // namespace powertrain::python
