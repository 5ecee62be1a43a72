"""Blocks of a large array as tasks."""

import itertools
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Unpack

import dask.array as da
import numpy as np
from distributed import Client
from numpy.typing import ArrayLike

from .. import _native, _raster
from .._host import host_array
from .._types import NDArray, Progress, StrPath
from ..io._writing import WriteOptions
from ._workers import run_tasks, shared, task, worker_context


def _apply(
    block: NDArray, function: Callable[..., ArrayLike], options: Mapping[str, Any]
) -> NDArray:
    return np.asanyarray(function(block, context=worker_context(), **options))


def _apply_to_items(
    block: NDArray, function: Callable[..., ArrayLike], options: Mapping[str, Any]
) -> NDArray:
    result = _apply(block, function, options)
    if result.shape[:1] != block.shape[:1]:
        raise ValueError(
            f"map_blocks: the function made {result.shape} of {block.shape}, but it must keep the "
            "first axis, which counts pictures or sinograms"
        )
    return result


def map_blocks(function: Callable[..., ArrayLike], array: Any, **options: Any) -> da.Array:
    """A lazy `function(block, context=..., **options)` on blocks of the first axis.

    The function, such as `resize` on NHWC frames or `sino.fbp` on a stack of sinograms, must treat
    each item of that axis by itself. The first item is computed at once, for the result's shape.
    """
    array = da.asarray(array)
    whole_items = {axis: -1 for axis in range(1, array.ndim)}
    if max(array.numblocks[1:], default=1) > 1:
        array = array.rechunk({0: "auto", **whole_items})
    keywords = shared(options)
    first = task(_apply_to_items, array[:1], function, keywords).compute()
    result: da.Array = array.map_blocks(
        _apply_to_items,
        function,
        keywords,
        chunks=(array.chunks[0], *first.shape[1:]),
        drop_axis=list(range(first.ndim, array.ndim)),
        new_axis=list(range(array.ndim, first.ndim)) or None,
        meta=first[:0],
    )
    return result


def _even_chunks(chunks: tuple[int, ...]) -> tuple[int, ...]:
    """Moves each border between blocks to an even index."""
    borders = {0, sum(chunks), *(int(end) // 2 * 2 for end in np.cumsum(chunks[:-1]))}
    return tuple(np.diff(sorted(borders)).tolist())


def downsample(image: Any, **options: Unpack[_raster.DownsampleOptions]) -> da.Array:
    """A lazy `powertrain.downsample` of a Dask array in any blocks."""
    image = da.asarray(image)
    _raster.downsample_shape(image.shape)  # Refuses a wrong shape now, not in a task.
    sides = (1, 2) if image.ndim == 4 else (0, 1)
    image = image.rechunk({axis: _even_chunks(image.chunks[axis]) for axis in sides})
    halved = [
        tuple((extent + 1) // 2 for extent in chunks) if axis in sides else chunks
        for axis, chunks in enumerate(image.chunks)
    ]
    meta = host_array(np.empty((0,) * image.ndim, image.dtype), _raster.SAMPLES)
    result: da.Array = image.map_blocks(
        _apply, _raster.downsample, shared(options), chunks=tuple(halved), meta=meta
    )
    return result


def pyramid(image: Any, **options: Unpack[_raster.PyramidOptions]) -> list[da.Array]:
    """A lazy `powertrain.pyramid`. `dask.compute(*levels)` reads the image once."""
    levels = [da.asarray(image)]
    count = len(_raster.pyramid_shapes(levels[0].shape, **options))
    keywords: dict[str, Any] = {key: value for key, value in options.items() if key != "min_size"}
    while len(levels) < count:
        # Blocks are joined as they shrink, so that the last levels are not all overhead.
        source = levels[-1] if len(levels) == 1 else levels[-1].rechunk(levels[0].chunksize)
        levels.append(downsample(source, **keywords))
    return levels


def write_npy(
    path: StrPath,
    array: da.Array,
    *,
    client: Client | None = None,
    progress: Progress | None = None,
    **options: Unpack[WriteOptions],
) -> None:
    """Computes a Dask array into a .npy file on this machine, which appears whole or not at all.

    Blocks are written as they end, so the array may be larger than memory.
    """
    regions = da.core.slices_from_chunks(array.chunks)
    written = itertools.count(1)

    def write(partial: Path) -> None:
        stored = np.lib.format.open_memmap(partial, "w+", array.dtype, array.shape)
        if sys.platform == "linux":  # A full disk must be an OSError now, not a SIGBUS later.
            with partial.open("r+b") as file:
                os.posix_fallocate(file.fileno(), 0, partial.stat().st_size)

        def store(index: int, future: Any) -> None:
            stored[regions[index]] = future.result()
            if progress:
                progress(next(written), len(regions))

        # Tasks of this call's own, so that cancelling them spares a later call on the same array.
        run_tasks(client, [task(host_array, block) for block in array.to_delayed().flat], store)
        stored.flush()

    _native.write_npy_by(path, write, **options)
