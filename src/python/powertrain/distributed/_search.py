"""Slices of a parameter grid as tasks."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import dask.array as da
import numpy as np
from distributed import Client
from numpy.typing import ArrayLike

from .. import wlcss
from .._host import host_array
from .._types import NDArray
from ..wlcss._train import as_dataset
from ._workers import gather, shared, task, worker_context


def _slices(sets: NDArray, count: int) -> list[NDArray]:
    if count < 1:
        raise ValueError(f"tasks must be at least 1, not {count}")
    return np.array_split(sets, max(1, min(count, len(sets))))


def _score(
    templates: list[NDArray], streams: list[NDArray], sets: NDArray, options: Mapping[str, Any]
) -> NDArray:
    return np.asarray(wlcss.score(templates, streams, sets, context=worker_context(), **options))


def _fitness(data: wlcss.Dataset, sets: NDArray, options: Mapping[str, Any]) -> NDArray:
    return wlcss.fitness(*data, sets, context=worker_context(), **options)


def _train_with(data: wlcss.Dataset, sets: NDArray, options: Mapping[str, Any]) -> wlcss.Model:
    return wlcss.train_with(*data, sets, context=worker_context(), **options)


def score(
    templates: wlcss.Series,
    streams: wlcss.Series,
    sets: ArrayLike,
    *,
    tasks: int = 32,
    **options: Unpack[wlcss.ScoreOptions],
) -> da.Array:
    """A lazy `wlcss.score`, with the sets shared among so many tasks."""
    templates, streams = ([host_array(one) for one in series] for series in (templates, streams))
    inputs, keywords = (shared(templates), shared(streams)), shared(options)
    blocks = [
        da.from_delayed(
            task(_score, *inputs, part, keywords),
            (len(part), len(streams), len(templates)),
            np.int32,
        )
        for part in _slices(np.atleast_2d(host_array(sets)), tasks)
    ]
    scores: da.Array = da.concatenate(blocks)
    return scores


def train(
    series: wlcss.Series,
    labels: Iterable[object],
    *,
    client: Client | None = None,
    tasks: int = 32,
    **options: Unpack[wlcss.TrainOptions],
) -> wlcss.Model:
    """`wlcss.train`, with the grid shared among so many tasks. `progress` counts them."""
    progress = options.pop("progress", None)
    data = as_dataset(series, labels)
    grid = wlcss.search_grid(*data, **options)
    examples, keywords = shared(data), shared(options)
    searches = [task(_fitness, examples, part, keywords) for part in _slices(grid, tasks)]
    chosen = wlcss.fittest(grid, np.concatenate(gather(client, searches, progress)))
    model: wlcss.Model = gather(client, [task(_train_with, examples, chosen, keywords)])[0]
    return model
