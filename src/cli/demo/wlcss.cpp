#include <powertrain/io/npy.hpp>
#include <powertrain/io/wlcss.hpp>

#include "cli/demo/demos.hpp"
#include "reference/gestures.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace powertrain::cli {

void demo_wlcss(const Demo& demo) {
    reference::Random random(1);
    const wlcss::Dataset examples = reference::made_up_gestures(random, {.count = 24});
    const wlcss::Dataset unseen = reference::made_up_gestures(random, {.count = 12});
    const reference::Recording recording = reference::join_with_rests(random, unseen, 0.04);

    wlcss::Model model;
    demo.time(
        concat("train on 24 gestures, ", wlcss::search_grid(examples).size(), " parameter sets"),
        [&] { model = wlcss::train(demo.context, examples); });
    const auto model_file = demo.result("gesture-model.json", "the model");
    io::write_model(model_file, model);

    const auto recording_file = demo.folder / "gesture-recording.npy";
    io::write_npy(recording_file, HostView(recording.values, {recording.values.size()}));
    const io::SpotGesturesOptions options{.plot = demo.folder / "gesture-hits.svg",
                                          .truth = demo.folder / "gesture-truth.csv"};
    write_file(options.truth, truth_csv(recording, unseen));
    io::SpotGesturesReport report;
    demo.time(concat("spot gestures in ", recording.values.size(), " samples"), [&] {
        report = io::spot_gestures(demo.context, model_file, recording_file,
                                   demo.folder / "gesture-hits.csv", options);
    });
    static_cast<void>(demo.result("gesture-hits.svg",
                                  concat("the signal, with ",
                                         report.evaluation.value_or(io::SpotEvaluation{}).correct,
                                         " of its 12 gestures found")));
}

} // namespace powertrain::cli
