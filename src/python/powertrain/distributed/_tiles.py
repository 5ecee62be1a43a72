"""Tiles of a study as tasks."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

from distributed import Client, KilledWorker

from .. import io
from .._types import StrPath
from ._workers import run_tasks, shared, task, worker_context


def _smooth(tile: io.IsochroneTile, options: Mapping[str, Any]) -> io.IsochroneTileOutcome:
    return io.smooth_listed_tiles([tile], context=worker_context(), **options)[0]


def smooth_isochrone_tiles(
    rasters: StrPath,
    catchments: StrPath,
    outputs: StrPath,
    *,
    client: Client | None = None,
    **options: Unpack[io.IsochroneStudyOptions],
) -> list[io.IsochroneTileOutcome]:
    """`io.smooth_isochrone_tiles` with a task for each tile, which skips it if it is finished.

    Every worker must see the files under the same paths. `on_tile` and `progress` are called here.
    """
    keywords: dict[str, Any] = dict(options)
    on_tile, progress, previews = (
        keywords.pop(name, None) for name in ("on_tile", "progress", "preview")
    )
    if keywords.get("nodes"):
        keywords["nodes"] = os.path.abspath(keywords["nodes"])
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
            outcome = io.IsochroneTileOutcome(tiles[index], "failed", str(error))
        tell(outcome)

    for_all = shared(keywords)
    run_tasks(client, [task(_smooth, shared(tile), for_all) for tile in tiles], on_end)
    return [outcomes[tile.name] for tile in tiles]
