"""Tiles of a study as tasks."""

import os
import time
from collections.abc import Mapping
from typing import Any, Unpack

from distributed import Client, KilledWorker

from .. import io
from .._errors import DeviceError
from .._types import StrPath
from ._workers import run_tasks, shared, task, worker_context


def _smooth(tile: io.IsochroneTile, options: Mapping[str, Any]) -> io.IsochroneTileOutcome:
    context = worker_context()
    start = time.perf_counter()
    outcome = io.IsochroneTileOutcome(tile, "done")
    try:
        for path in (tile.output, tile.preview):
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
        outcome.report = io.smooth_isochrones(
            tile.raster,
            tile.catchments,
            tile.output,
            context=context,
            preview=tile.preview,
            **options,
        )
    except (OSError, ValueError, MemoryError, DeviceError) as error:
        outcome.status, outcome.error = "failed", str(error)
    outcome.seconds = time.perf_counter() - start
    return outcome


def smooth_isochrone_tiles(
    rasters: StrPath,
    catchments: StrPath,
    outputs: StrPath,
    *,
    client: Client | None = None,
    **options: Unpack[io.IsochroneStudyOptions],
) -> list[io.IsochroneTileOutcome]:
    """`io.smooth_isochrone_tiles` with a task for each unfinished tile.

    Every worker must see the files under the same paths. `on_tile` and `progress` are called here.
    """
    keywords: dict[str, Any] = dict(options)
    overwrite, on_tile, progress, previews = (
        keywords.pop(name, None) for name in ("overwrite", "on_tile", "progress", "preview")
    )
    patterns = [os.path.abspath(path) for path in (rasters, catchments, outputs, previews) if path]
    tiles = io.find_isochrone_tiles(*patterns)
    outcomes: dict[str, io.IsochroneTileOutcome] = {}

    def tell(outcome: io.IsochroneTileOutcome) -> None:
        outcomes[outcome.tile.name] = outcome
        if on_tile:
            on_tile(outcome)
        if progress:
            progress(len(outcomes), len(tiles))

    def on_end(index: int, future: Any) -> None:
        try:
            outcome = future.result()
        except KilledWorker as error:
            outcome = io.IsochroneTileOutcome(unfinished[index], "failed", str(error))
        tell(outcome)

    unfinished = []
    for tile in tiles:
        if overwrite or not io.is_finished(tile):
            unfinished.append(tile)
        else:
            tell(io.IsochroneTileOutcome(tile, "skipped"))
    for_all = shared(keywords)
    run_tasks(client, [task(_smooth, shared(tile), for_all) for tile in unfinished], on_end)
    return [outcomes[tile.name] for tile in tiles]
