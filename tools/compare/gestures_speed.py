"""Times `powertrain wlcss spot` beside dtaidistance's subsequence DTW, from a CSV file to its hits.

Usage: gestures_speed.py POWERTRAIN TRAIN.csv TEST.csv

Both files have time, channels and label. It needs numba, SciPy and dtaidistance. Both sides use
every core, the same templates and the same step, and train beforehand. Our time includes the start
of the process; dtaidistance's leaves out Python's start and the imports.
"""

import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from dtaidistance.subsequence.dtw import subsequence_alignment
from gestures import Match, Rows, Values, Warping, read_recording
from scipy.ndimage import minimum_filter1d

from powertrain import io, wlcss


def matches_of(stream: Values, threshold: float, pattern: Values, label: str) -> list[Match]:
    """Only minima under the threshold are traced back; `kbest_matches` takes far longer."""
    length = len(pattern)
    alignment = subsequence_alignment(pattern, stream, penalty=0, use_c=True)
    costs = alignment.matching_function() ** 2 * length
    lowest = costs == minimum_filter1d(costs, 2 * length + 1)
    spans = [
        alignment.get_match(end).segment for end in np.flatnonzero(lowest & (costs <= threshold))
    ]
    return [
        (costs[end], start, end, label)
        for start, end in spans
        if length <= 2 * (end - start + 1) <= 4 * length
    ]


def spot_by_warping(peer: Warping, threshold: float, recording: Path, out: Path) -> None:
    channels = range(1, 1 + len(peer.scale))
    stream = peer.means(np.loadtxt(recording, delimiter=",", skiprows=1, usecols=channels, ndmin=2))
    templates = zip(peer.patterns, peer.training.labels(), strict=True)
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        found = pool.starmap(partial(matches_of, stream, threshold), templates)
    hits = sorted(hit for _, hit in peer.winners([m for some in found for m in some], len(stream)))
    out.write_text("start,end,label\n" + "".join(f"{a},{b},{label}\n" for a, b, label in hits))


def report(name: str, job: Callable[[], object], out: Path, events: Rows) -> float:
    """Prints and returns the median seconds of five runs, after one that fills the caches."""
    times = []
    for _ in range(6):
        out.unlink(missing_ok=True)
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    rows = [line.split(",") for line in out.read_text().splitlines()[1:]]
    f1 = wlcss.evaluate_hits([(int(row[0]), int(row[1]), row[2]) for row in rows], events).f1
    seconds = statistics.median(times[1:])
    print(f"{name}: {seconds:.3f} s, event F1 {f1:.3f}", flush=True)
    return seconds


def main(program: str, training: Path, test: Path, folder: Path) -> None:
    def run(*words: str | Path) -> None:
        subprocess.run([program, "wlcss", *words], check=True, stdout=subprocess.DEVNULL)

    model, out = folder / "model.json", folder / "hits.csv"
    run("train", training, model)
    frames = io.read_model(model).frames
    peer = Warping(read_recording(training), frames.step if frames else 1)
    events = read_recording(test).events
    ours = report("powertrain", partial(run, "spot", model, test, out), out, events)
    by_warping = partial(spot_by_warping, peer, peer.threshold(), test, out)
    print(f"ratio {report('dtaidistance', by_warping, out, events) / ours:.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), Path(scratch))
