"""An accessibility map as tasks, each for some rows."""

import os
import threading
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from distributed import Client, get_client

from .. import io
from .._types import NDArray, StrPath
from ._workers import gather, shared, task, worker_context

_MOST_ORIGINS_IN_TASK = 1 << 19
_INPUT_OPTIONS = ("nodes", "like", "origins", "demand")

_opened: dict[str, io.Accessibility] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class _Job:
    token: str
    travel: str
    places: str
    options: Mapping[str, Any]


def _open(job: _Job) -> io.Accessibility:
    """A worker reads the network once for all its tasks."""
    with _opening:
        if job.token not in _opened:
            _opened[job.token] = io.Accessibility(
                job.travel, job.places, context=worker_context(), **job.options
            )
        return _opened[job.token]


def _close(token: str) -> None:
    _opened.pop(token, None)


def _report(job: _Job) -> io.AccessibilityReport:
    return _open(job).report


def _rows(job: _Job, first: int, end: int) -> NDArray:
    return _open(job).rows(first, end)


class _Strips:
    """The tasks' results as one array, for a reader that goes down it once."""

    dtype = np.dtype("float32")

    def __init__(self, futures: list[Any], rows: int, report: io.AccessibilityReport) -> None:
        self.pending = dict(enumerate(futures))
        self.rows = rows
        self.shape = (report.height, report.width, len(report.names))

    def __getitem__(self, window: tuple[slice, ...]) -> NDArray:
        first, end = window[0].start, window[0].stop
        strips = range(first // self.rows, (end - 1) // self.rows + 1)
        joined = np.concatenate([self.pending[strip].result() for strip in strips])
        for strip in range(strips.start, end // self.rows):
            del self.pending[strip]
        return joined[first % self.rows :][: end - first]


def map_accessibility(
    travel: StrPath,
    places: StrPath,
    output: StrPath,
    *,
    client: Client | None = None,
    **options: Unpack[io.AccessibilityOptions],
) -> io.AccessibilityReport:
    """`io.map_accessibility` with the origins shared among the workers.

    Every worker reads the whole network and the places, under the same paths. The output is
    written here, and `progress` is called here.
    """
    client = client or get_client()
    keywords: dict[str, Any] = dict(options)
    writing = {
        name: keywords.pop(name)
        for name in ("preview", "preview_band", "overwrite", "progress")
        if name in keywords
    }
    for name in _INPUT_OPTIONS:
        if keywords.get(name):
            keywords[name] = os.path.abspath(keywords[name])
    token = uuid.uuid4().hex
    job = shared(_Job(token, os.path.abspath(travel), os.path.abspath(places), keywords))
    strips: Any = None
    try:
        report: io.AccessibilityReport = gather(client, [task(_report, job)])[0]
        fair_share = report.height // (4 * max(len(client.nthreads()), 1))
        rows = max(min(_MOST_ORIGINS_IN_TASK // report.width, fair_share), 1)
        tasks = [
            task(_rows, job, first, min(first + rows, report.height))
            for first in range(0, report.height, rows)
        ]
        strips = _Strips(client.compute(tasks), rows, report)
        io.write_accessibility(report, strips, output, **writing)
        return report
    finally:
        if strips is not None:
            client.cancel(list(strips.pending.values()))
        client.run(_close, token)
