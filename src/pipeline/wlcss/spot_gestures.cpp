#include <powertrain/io/wlcss.hpp>

#include <algorithm>
#include <deque>
#include <exception>

#include "io/series/recording.hpp"
#include "pipeline/wlcss/model_input.hpp"
#include "pipeline/wlcss/model_json.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "pipeline/wlcss/spot_plot.hpp"
#include "support/escape.hpp"
#include "support/os/files.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

constexpr std::string_view hit_columns = "start,end,label,score";

/// Spots in the samples of a file as they are read, and writes the hits.
class SpotJob {
public:
    SpotJob(const Context& context, const wlcss::Model& model,
            const std::filesystem::path& recording, const std::filesystem::path& output,
            const SpotGesturesOptions& options)
        : model_(model), options_(options), name_(input_name(recording)),
          title_(input_name(recording.filename())),
          format_(
              options_for(context, model,
                          {.series = {.separator = options.separator, .encoding = options.encoding},
                           .columns = options.columns,
                           .null_labels = options.null_labels,
                           .rate = options.rate})),
          reader_(recording, format_, [this](const Sample& sample) { add(sample); }), plot_(model),
          spotter_(context, model, spot_options()) {
        note_input(recording == "-" ? "/dev/stdin" : recording);
        if (!options.truth.empty()) {
            truth_.emplace(options.truth, format_, is_time(options.truth_unit));
        }
        if (!options.plot.empty()) {
            plot_file_ = std::make_unique<TextOutput>(options.plot, "an SVG picture", "<svg");
        }
        out_ = std::make_unique<TextOutput>(output, "a table of hits", hit_columns);
    }

    SpotGesturesReport run() {
        bool cancelled = false;
        const auto progress = [&](std::size_t done, std::size_t total) {
            cancelled = true;
            rethrow_held();
            if (options_.progress) {
                options_.progress(done, total);
            }
            cancelled = false;
        };
        try {
            reader_.read([&] { flush(); }, Progress(progress));
        } catch (...) {
            // That is how a live recording ends.
            if (cancelled && reader_.is_live() && report_.samples != 0) {
                end_recording();
                commit();
            }
            throw;
        }
        end_recording();
        if (truth_ || reader_.has_labels()) {
            evaluate(truth_ ? truth_->finish(false) : runs_.events);
        }
        commit();
        rethrow_held();
        return report_;
    }

private:
    wlcss::SpotOptions spot_options() {
        wlcss::SpotOptions spot = options_.spot;
        if (!options_.plot.empty()) {
            spot.on_traces = [this](const HostView& traces) {
                plot_.add_traces(traces);
                if (options_.spot.on_traces) {
                    options_.spot.on_traces(traces);
                }
            };
        }
        return spot;
    }

    [[nodiscard]] bool is_timed() const { return reader_.clock().style != Clock::Style::none; }

    void add(const Sample& sample) {
        if (truth_) {
            truth_->see(sample);
        } else {
            runs_.add(sample, sample.label);
        }
        if (sample.lost) {
            return;
        }
        if (sample.number != report_.samples) {
            end_stretch();
            first_ = first_time_ = sample.number;
            times_.clear();
            plot_.skip_to(first_);
        }
        values_.insert(values_.end(), sample.values.begin(), sample.values.end());
        if (is_timed()) {
            times_.push_back(sample.time);
        }
        report_.samples = sample.number + 1;
        if (values_.size() >= std::size_t{1} << 20U) {
            flush();
        }
    }

    void flush() {
        if (plot_file_) {
            plot_.add_samples(values_);
        }
        write(spotter_.push(values_));
        values_.clear();
        // No hit of a model with frames starts further back than twice the delay.
        for (const std::size_t kept = 2 * spotter_.delay() + (1U << 20U); times_.size() > kept;
             ++first_time_) {
            times_.pop_front();
        }
    }

    void end_stretch() {
        flush();
        write(spotter_.finish());
    }

    [[nodiscard]] std::string time_of(std::uint64_t sample) const {
        return sample < first_time_ ? "" : reader_.clock().text_of(times_.at(sample - first_time_));
    }

    void write(std::vector<wlcss::Hit> hits) {
        std::string lines;
        if (report_.samples != 0 && !std::exchange(has_header_, true)) {
            lines = concat(hit_columns, is_timed() ? ",start_time,end_time\n" : "\n");
        }
        for (wlcss::Hit& hit : hits) {
            hit.start += first_;
            hit.end += first_;
            lines += concat(
                hit.start, ',', hit.end, ',', csv_cell(hit.label), ',', hit.score,
                is_timed() ? concat(',', time_of(hit.start), ',', time_of(hit.end)) : "", '\n');
            if (truth_ || reader_.has_labels()) {
                hits_.push_back(hit);
            }
            if (plot_file_) {
                plot_.add_hit(hit);
            }
            announce(hit);
        }
        out_->write(lines);
        report_.hits += hits.size();
    }

    /// Python's Ctrl-C may surface in `on_hit`. It then waits until the hits in hand are written.
    void announce(const wlcss::Hit& hit) {
        try {
            if (options_.on_hit && !held_) {
                options_.on_hit(hit, hit.label);
            }
        } catch (...) {
            if (!reader_.is_live()) {
                throw;
            }
            held_ = std::current_exception();
        }
    }

    void rethrow_held() const {
        if (held_) {
            std::rethrow_exception(held_);
        }
    }

    void end_recording() {
        compare_rates(name_, format_, reader_.finish(), model_);
        end_stretch();
    }

    void evaluate(const std::vector<wlcss::Event>& events) {
        std::vector<std::string> unknown;
        for (const wlcss::HitCounts& counts :
             report_.evaluation.emplace(wlcss::evaluate_hits(hits_, events)).classes) {
            if (std::count(format_.known_labels.begin(), format_.known_labels.end(),
                           counts.label) == 0 &&
                unknown.size() < 10) {
                unknown.push_back(quote_cell(counts.label));
            }
        }
        if (!unknown.empty()) {
            warn_about(
                truth_ ? input_name(options_.truth) : name_, format_,
                concat("the model does not know ", join(unknown, ", "),
                       "; such events count as missed, unless --null makes them background"));
        }
    }

    void commit() {
        if (plot_file_) {
            plot_file_->write(plot_.svg(title_));
            plot_file_->commit();
        }
        out_->commit();
    }

    const wlcss::Model& model_;
    const SpotGesturesOptions& options_;
    std::string name_;
    std::string title_;
    DatasetOptions format_;
    RecordingReader reader_;
    SpotPlot plot_;
    wlcss::Spotter spotter_;
    std::optional<EventTable> truth_;
    LabelRuns runs_;
    std::unique_ptr<TextOutput> out_;
    std::unique_ptr<TextOutput> plot_file_;
    bool has_header_ = false;
    std::exception_ptr held_;
    /// Of the stretch since the last long gap: its first sample, and the values not yet pushed.
    std::uint64_t first_ = 0;
    std::vector<double> values_;
    std::deque<double> times_;
    std::uint64_t first_time_ = 0;
    /// Only if they are to be measured.
    std::vector<wlcss::Hit> hits_;
    SpotGesturesReport report_;
};

template <class Counts> std::string counts_json(const Counts& counts) {
    return concat("\"hits\": ", counts.hits, ", \"events\": ", counts.events,
                  ", \"correct\": ", counts.correct, ", \"precision\": ", counts.precision,
                  ", \"recall\": ", counts.recall, ", \"f1\": ", counts.f1);
}

} // namespace

SpotGesturesReport spot_gestures(const Context& context, const std::filesystem::path& model_path,
                                 const std::filesystem::path& recording,
                                 const std::filesystem::path& output,
                                 const SpotGesturesOptions& options) {
    const JobFiles files(options.write.overwrite);
    require(options.plot.empty() ||
                os::destination_of(output).path != os::destination_of(options.plot).path,
            "wlcss spot: the hits and the plot need different files");
    const wlcss::Model model = read_model(model_path);
    return SpotJob(context, model, recording, output, options).run();
}

std::string to_json(const SpotGesturesReport& report) {
    const std::string opening =
        concat("{\n  \"version\": 1,\n  \"samples\": ", report.samples, ",\n  ");
    if (!report.evaluation) {
        return concat(
            opening, "\"hits\": ", report.hits,
            R"(, "events": null, "correct": null, "precision": null, "recall": null, "f1": null,)",
            "\n  \"classes\": null\n}\n");
    }
    std::vector<std::string> classes;
    for (const wlcss::HitCounts& counts : report.evaluation->classes) {
        classes.push_back(
            concat("{\"label\": ", json_string(counts.label), ", ", counts_json(counts), '}'));
    }
    return concat(opening, counts_json(*report.evaluation), ",\n  \"classes\": [\n    ",
                  join(classes, ",\n    "), "\n  ]\n}\n");
}

} // namespace powertrain::io
