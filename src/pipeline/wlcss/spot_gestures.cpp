#include <powertrain/io/wlcss.hpp>

#include "io/series/recording.hpp"
#include "io/text_lines.hpp"
#include "pipeline/wlcss/hit_judge.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "pipeline/wlcss/spot_plot.hpp"
#include "support/escape.hpp"
#include "support/require.hpp"

namespace powertrain::io {

SpotGesturesReport spot_gestures(const Context& context, const std::filesystem::path& model_path,
                                 const std::filesystem::path& recording,
                                 const std::filesystem::path& output,
                                 const SpotGesturesOptions& options) {
    for (const std::filesystem::path& path : {output, options.plot}) {
        require_not_an_input(path, {model_path, recording, options.truth});
    }
    require(output.lexically_normal() != options.plot.lexically_normal(),
            "wlcss spot: the hits and the plot need different files");
    const wlcss::Model model = read_model(model_path);
    std::optional<HitJudge> judge;
    if (!options.truth.empty()) {
        judge.emplace(options.truth, labels_of(model));
    }
    SpotPlot plot(model);
    std::optional<TextOutput> plot_file;
    wlcss::SpotOptions spot_options = options.spot;
    if (!options.plot.empty()) {
        plot_file.emplace(options.plot);
        spot_options.on_traces = [&](const HostView& traces) {
            plot.add_traces(traces);
            if (options.spot.on_traces) {
                options.spot.on_traces(traces);
            }
        };
    }
    wlcss::Spotter spotter(context, model, spot_options);

    SpotGesturesReport report;
    TextOutput out(output);
    out.write("start,end,label,score\n");
    const auto record = [&](const std::vector<wlcss::Hit>& hits) {
        std::string lines;
        for (const wlcss::Hit& hit : hits) {
            const std::string& label = model.classes[hit.gesture].label;
            lines += concat(hit.start, ',', hit.end, ',', csv_cell(label), ',', hit.score, '\n');
            if (judge) {
                judge->add(hit, label);
            }
            if (plot_file) {
                plot.add_hit(hit);
            }
            if (options.on_hit) {
                options.on_hit(hit, label);
            }
        }
        out.write(lines);
        report.hits += hits.size();
    };
    const auto on_samples = [&](std::span<const double> values) {
        record(spotter.push(values));
        report.samples += values.size() / model.channels();
        if (plot_file) {
            plot.add_samples(values);
        }
    };
    read_recording(recording, {model.channels(), options.columns, options.separator.value_or(0)},
                   on_samples, options.progress);
    record(spotter.finish());

    if (plot_file) {
        plot_file->write(plot.svg(input_name(recording.filename())));
        plot_file->commit();
    }
    out.commit();
    if (judge) {
        report.evaluation = judge->evaluation();
    }
    return report;
}

} // namespace powertrain::io
