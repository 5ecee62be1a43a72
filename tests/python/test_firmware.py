"""Gestures as they happen: the exported C header, and a live recording on the command line."""

import ctypes
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from powertrain import io, wlcss
from support import gestures

COMPILER = shutil.which("cc") or shutil.which("gcc")
DRIVER = """
#include "my-model.h"
typedef char as_stated[sizeof(my_model_state) == MY_MODEL_STATE_BYTES ? 1 : -1];
static my_model_state state;
/* Rows of start, end, gesture, score, and the sample that made the hit known. */
long spot(const double* samples, long count, long* rows) {
    my_model_hit hit;
    long found = 0;
    for (long at = 0;; ++at) {
        if (at < count ? my_model_push(&state, samples + at * MY_MODEL_CHANNELS, &hit)
                       : my_model_finish(&state, &hit)) {
            const long row[] = {(long)hit.start, (long)hit.end, hit.gesture, hit.score, at};
            for (int column = 0; column < 5; ++column) rows[5 * found + column] = row[column];
            ++found;
        } else if (at >= count) {
            return found;
        }
    }
}
const char* label(int gesture) { return my_model_label(gesture); }
"""
LABELS = ('*/ "é??/\\', "gestures_x", "3")


def recording_of(series, seed):
    random = np.random.default_rng(seed)
    parts = [part for one in series for part in (one, np.zeros(random.integers(0, 30)))]
    signal = np.concatenate([np.zeros(7), *parts[:-1]])
    return signal + random.normal(0, 0.1, len(signal))


@pytest.mark.skipif(COMPILER is None, reason="needs a C compiler")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"step": 3},
        {"levels": 1000, "templates": "one"},
        {"features": "raw", "grid": [(8, 1, 3)]},
        {"features": "raw", "per_class": True, "grid": wlcss.make_grid([4, 9], [0, 1], [2, 6])},
    ],
    ids=str,
)
def test_the_exported_header_gives_the_librarys_hits(options, tmp_path):
    series, labels = gestures(labels=LABELS)
    series = [one[:: 1 + index % 4 // 3] for index, one in enumerate(series)]
    model = wlcss.train(series, labels, **options)
    if model.frames:
        model.frames.threshold = 1  # Weak hits make for many contests.
    io.export_model(tmp_path / "my-model.h", model)
    (tmp_path / "driver.c").write_text(DRIVER)
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
    build = [COMPILER, *strict, "-shared", "-fPIC", "driver.c", "-o", "driver.so"]
    subprocess.run(build, cwd=tmp_path, check=True)
    firmware = ctypes.CDLL(str(tmp_path / "driver.so"))
    firmware.label.restype = ctypes.c_char_p
    assert [firmware.label(index).decode() for index in range(3)] == model.labels

    delay = wlcss.Spotter(model).delay
    for seed in range(1, 4):
        samples = recording_of(gestures(seed=seed)[0], seed)
        rows = np.zeros((len(samples), 5), ctypes.c_long)
        count = firmware.spot(samples.ctypes, ctypes.c_long(len(samples)), rows.ctypes)
        hits = wlcss.spot(model, samples)
        assert len(hits) > 5
        assert rows[:count, :4].tolist() == [[h.start, h.end, h.gesture, h.score] for h in hits]
        assert rows[0, 4] == hits[0].end + delay


@pytest.mark.parametrize("seconds_in_on_hit", [0, 60])
def test_ctrl_c_keeps_the_hits_of_a_live_recording(tmp_path, seconds_in_on_hit):
    series, labels = gestures()
    model = wlcss.train(series, labels)
    io.write_model(tmp_path / "model.json", model)
    samples = recording_of(series, 0)
    script = f"""import time
from powertrain import io
def on_hit(hit, label):
    print(hit, flush=True)
    for _ in range(100 * {seconds_in_on_hit}):
        time.sleep(0.01)
io.spot_gestures("model.json", "-", "hits.csv", on_hit=on_hit)"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as job:
        job.stdin.write("".join(f"{value}\n" for value in samples).encode())
        job.stdin.flush()
        job.stdout.readline()
        job.send_signal(signal.SIGINT)
        assert job.wait(60) != 0
    written = (tmp_path / "hits.csv").read_text().splitlines()[1:]
    assert written == [f"{h.start},{h.end},{h.label},{h.score}" for h in wlcss.spot(model, samples)]
