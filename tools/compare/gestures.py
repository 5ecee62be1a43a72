"""Measures classifying and spotting with default training, beside dynamic time warping.

Usage: gestures.py [--raw] PREFIX...

PREFIX_TRAIN and PREFIX_TEST are `.ts` files of cut examples, or `.csv` recordings of time, channels
and label. `--raw` adds a model of raw samples. It needs numba. docs/gestures.md has the protocol.
"""

import csv
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from powertrain import io, wlcss

Values = NDArray[Any]
Rows = list[tuple[int, int, str]]
# The cost, the first and last frame, and the label.
Match = tuple[float, int, int, str]
ORDERS = 3


@dataclass
class Recording:
    samples: Values
    events: Rows

    def examples(self) -> list[Values]:
        return [self.samples[start : end + 1] for start, end, _ in self.events]

    def labels(self) -> list[str]:
        return [label for *_, label in self.events]


def read_recording(path: Path) -> Recording:
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    labels = np.array([row[-1] for row in rows])
    edges = [0, *np.flatnonzero(labels[1:] != labels[:-1]) + 1, len(rows)]
    runs = [(int(a), int(b) - 1, str(labels[a])) for a, b in zip(edges, edges[1:], strict=False)]
    return Recording(np.array([row[1:-1] for row in rows], float), [run for run in runs if run[2]])


def read_examples(path: Path) -> tuple[list[Values], list[str]]:
    series, labels = io.read_dataset(path)
    return [one.reshape(len(one), -1) for one in series], labels


def join(series: list[Values], labels: list[str], training: list[Values], seed: int) -> Recording:
    """In random order, each between stretches of noisy rest of half to twice its length."""
    random = np.random.default_rng(seed)
    posture = np.mean([one[0] for one in training], axis=0)
    noise = np.ptp(np.concatenate(training), axis=0) / 100
    parts, events, start = [], [], 0
    for index in random.permutation(len(series)):
        length = len(series[index])
        pause = int(random.integers(length // 2, 2 * length, endpoint=True))
        parts += [posture + noise * random.uniform(-1, 1, (pause, len(posture))), series[index]]
        events.append((int(start + pause), int(start + pause + length - 1), labels[index]))
        start += pause + length
    return Recording(np.concatenate([*parts, parts[0]]), events)


@numba.njit(cache=False)  # type: ignore[untyped-decorator, unused-ignore]
def warp(pattern: Values, stream: Values, anywhere: bool) -> tuple[Values, Values]:
    """The least squared distance of a path that ends at each sample, and where it starts."""
    cost, start = np.full(len(pattern), np.inf), np.zeros(len(pattern), np.int64)
    costs, starts = np.empty(len(stream)), np.empty(len(stream), np.int64)
    for at in range(len(stream)):
        diagonal = up = 0.0 if anywhere or at == 0 else np.inf
        diagonal_start = up_start = at
        for row in range(len(pattern)):
            left, left_start = cost[row], start[row]
            if diagonal <= up:
                up, up_start = diagonal, diagonal_start
            if left < up:
                up, up_start = left, left_start
            for channel in range(stream.shape[1]):
                up += (pattern[row, channel] - stream[at, channel]) ** 2
            cost[row], start[row], diagonal, diagonal_start = up, up_start, left, left_start
        costs[at], starts[at] = up, up_start
    return costs, starts


@numba.njit(cache=False)  # type: ignore[untyped-decorator, unused-ignore]
def troughs(costs: Values, starts: Values, length: int) -> list[int]:
    """The first minima within `length`, of half to twice that duration."""
    return [
        end
        for end in range(len(costs))
        if length <= 2 * (end - starts[end] + 1) <= 4 * length
        and (end == 0 or costs[end] < costs[end - 1])
        and max(end - length, 0) + costs[max(end - length, 0) : end + length + 1].argmin() == end
    ]


class Warping:
    """Nearest-neighbour and subsequence DTW on means of `step` samples, scaled by channel."""

    def __init__(self, training: Recording, step: int) -> None:
        self.training, self.step = training, step
        self.scale = np.concatenate(training.examples()).std(axis=0) + 1e-12
        self.patterns = [self.means(one) for one in training.examples()]

    def means(self, samples: Values) -> Values:
        padded = np.pad(samples / self.scale, ((0, -len(samples) % self.step), (0, 0)), "edge")
        means: Values = padded.reshape(-1, self.step, padded.shape[1]).mean(axis=1)
        return means

    def classify(self, series: Values) -> str:
        means = self.means(series)
        costs = [warp(pattern, means, False)[0][-1] for pattern in self.patterns]
        return self.training.events[int(np.argmin(costs))][2]

    def matches(self, recording: Recording) -> list[tuple[float, tuple[int, int, str]]]:
        """In training, no example may match itself."""
        stream, step, found = self.means(recording.samples), self.step, []
        for pattern, (first, last, label) in zip(self.patterns, self.training.events, strict=True):
            costs, starts = warp(pattern, stream, True)
            found += [
                (costs[end] / len(pattern), int(starts[end]), end, label)
                for end in troughs(costs, starts, len(pattern))
                if recording is not self.training
                or end < first // step
                or starts[end] > last // step
            ]
        return self.winners(found, len(stream))

    def winners(self, found: list[Match], frames: int) -> list[tuple[float, tuple[int, int, str]]]:
        """Cheapest first, with cores apart."""
        taken, step, winners = np.zeros(frames, bool), self.step, []
        for cost, start, end, label in sorted(found):
            margin = (end - start + 1) // 8
            if not taken[start + margin : end + 1 - margin].any():
                winners.append((cost, (start * step, end * step + step - 1, label)))
            taken[start + margin : end + 1 - margin] = True
        return winners

    def threshold(self) -> float:
        """5/4 of the cost at which the training recording has its best F1."""
        trial = self.matches(self.training)
        counts = range(1, min(len(trial), 2 * len(self.patterns)) + 1)
        hits = [hit for _, hit in trial]
        best = max(counts, key=lambda n: wlcss.evaluate_hits(hits[:n], self.training.events).f1)
        return 1.25 * trial[best - 1][0]

    def spot(self, recording: Recording) -> Rows:
        threshold = self.threshold()
        return [hit for cost, hit in self.matches(recording) if cost <= threshold]


def peers_for(training: Recording, test: Recording, model: wlcss.Model) -> list[Warping]:
    """On the model's frames, and on the samples where that is affordable."""
    steps = {model.frames.step if model.frames else 1}
    if sum(map(len, training.examples())) * (len(training.samples) + len(test.samples)) < 2e9:
        steps.add(1)
    return [Warping(training, step) for step in steps]


def measure(prefix: str, with_raw: bool) -> dict[str, float]:
    if Path(f"{prefix}_TRAIN.csv").exists():
        pairs = [[read_recording(Path(f"{prefix}_{part}.csv")) for part in ("TRAIN", "TEST")]]
        known, unknown = ((one.examples(), one.labels()) for one in pairs[0])
    else:
        known, unknown = (read_examples(Path(f"{prefix}_{part}.ts")) for part in ("TRAIN", "TEST"))
        pairs = [
            [join(*known, known[0], 2 * order + 1), join(*unknown, known[0], 2 * order + 2)]
            for order in range(ORDERS)
        ]

    def accuracy(model: wlcss.Model) -> float:
        return wlcss.evaluate(model, wlcss.classify(model, unknown[0]), unknown[1]).accuracy

    def f1(spot: Callable[[Recording, Recording], Any]) -> float:
        return fmean(wlcss.evaluate_hits(spot(*pair), pair[1].events).f1 for pair in pairs)

    def from_recording(training: Recording, test: Recording) -> list[wlcss.Hit]:
        # Only its spotting is measured, so the search for classifying is kept to one set.
        model = wlcss.train_recording(training.samples, training.events, grid=[(8, 1, 2)])
        return wlcss.spot(model, test.samples)

    def warping_f1(step: int) -> float:
        return f1(lambda training, test: Warping(training, step).spot(test))

    cut = wlcss.train(*known)
    peers = peers_for(pairs[0][0], pairs[0][1], cut)
    results = {
        "accuracy": accuracy(cut),
        "DTW's accuracy": max(
            fmean(peer.classify(x) == y for x, y in zip(*unknown, strict=True)) for peer in peers
        ),
        "F1 from cut examples": f1(lambda _, test: wlcss.spot(cut, test.samples)),
        "F1 from a recording": f1(from_recording),
        "DTW's F1": max(warping_f1(peer.step) for peer in peers),
    }
    if with_raw:
        raw = wlcss.train(*known, features="raw")
        results["raw accuracy"] = accuracy(raw)
        results["raw F1"] = f1(lambda _, test: wlcss.spot(raw, test.samples))
    return results


def main(arguments: list[str]) -> None:
    prefixes = [argument for argument in arguments if argument != "--raw"]
    if not prefixes:
        sys.exit(__doc__)
    for prefix in prefixes:
        results = measure(prefix, "--raw" in arguments)
        figures = ", ".join(f"{name} {value:.3f}" for name, value in results.items())
        print(f"{Path(prefix).name}: {figures}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
