#include <powertrain/io/npy.hpp>
#include <powertrain/io/wlcss.hpp>

#include "cli/demo/demos.hpp"
#include "reference/gestures.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain::cli {

void demo_wlcss(const Demo& demo) {
    reference::Random random(1);
    const wlcss::Recording examples = reference::join_with_rests(
        random, reference::made_up_gestures(random, {.count = 24}), 0.04);
    const wlcss::Dataset unseen = reference::made_up_gestures(random, {.count = 12});
    const wlcss::Recording recording = reference::join_with_rests(random, unseen, 0.04);

    wlcss::Model model;
    demo.time("train on a recording of 24 gestures",
              [&] { model = wlcss::train_recording(demo.context, examples); });
    const auto model_file = demo.result("gesture-model.json", "the model");
    io::write_model(model_file, model);

    const auto recording_file = demo.folder / "gesture-recording.npy";
    io::write_npy(recording_file, HostView(recording.values, {recording.values.size()}));
    const io::SpotGesturesOptions options{.plot = demo.folder / "gesture-hits.svg",
                                          .truth = demo.folder / "gesture-truth.csv"};
    write_file(options.truth, reference::truth_csv(recording));
    io::SpotGesturesReport report;
    demo.time(concat("spot gestures in ", recording.values.size(), " samples"), [&] {
        report = io::spot_gestures(demo.context, model_file, recording_file,
                                   demo.folder / "gesture-hits.csv", options);
    });
    static_cast<void>(demo.result(
        "gesture-hits.svg",
        concat("the signal, with ", report.evaluation.value_or(wlcss::SpotEvaluation{}).correct,
               " of its 12 gestures found")));
}

} // namespace powertrain::cli
