"""Slabs of a scan as tasks."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

import dask.array as da
import numpy as np

from .. import io
from .._types import NDArray, StrPath
from ._workers import shared, task, worker_context

_SLAB_BYTES = 256 << 20
_FEWEST_SLABS = 16
_SLICE_GROUP = 8  # Back-projection takes so many slices for the price of fewer.


def _plan(path: str, options: Mapping[str, Any]) -> io.ReconstructReport:
    return io.plan_reconstruction(path, context=worker_context(), **options)


def _reconstruct(path: str, begin: int, end: int, options: Mapping[str, Any]) -> NDArray:
    return io.reconstruct_slices(path, context=worker_context(), slices=(begin, end), **options)


def reconstruct_slices(
    input: StrPath, *, slab: int | None = None, **options: Unpack[io.ReconstructOptions]
) -> da.Array:
    """A lazy `io.reconstruct_slices`, with a task for each `slab` slices.

    Every worker must see the scan under the same path. One of them reads its layout and finds the
    axis and the range at once. By default a slab's slices take at most 256 MiB, or 2 GiB with
    `paganin`, for which each task also reads hundreds of rows around its own.
    """
    if options.get("progress") or options.get("preview"):
        raise TypeError("reconstruct_slices: a lazy array has no progress and no preview")
    if slab is not None and slab < 1:
        raise ValueError(f"reconstruct_slices: slab must be at least 1, not {slab}")
    path = os.path.abspath(input)
    keywords: dict[str, Any] = dict(options)
    keywords |= {
        name: os.path.abspath(keywords[name])
        for name in ("flats", "darks", "plugins")
        if keywords.get(name)
    }
    plan = task(_plan, path, shared(keywords)).compute()
    wanted = keywords.pop("slices", (0, None))
    size = keywords.get("bin", 1)
    first = ((wanted.start if isinstance(wanted, slice | range) else wanted[0]) or 0) // size
    count, height, width = plan.shape
    most = _SLAB_BYTES * (8 if keywords.get("paganin") else 1) // (height * width * 4)
    usual = max(1, min(most, count // _FEWEST_SLABS))
    slab = slab or usual - usual % _SLICE_GROUP or usual
    if plan.scan.angles_assumed and not keywords.get("skip"):
        # Otherwise each task would read rows from all over the scan to tell its arc.
        keywords |= {"angles": plan.scan.angles, "endpoint": False}
    planned = shared(
        keywords | {"axis": plan.axis, "last_axis": plan.last_axis, "range": plan.range}
    )
    dtype = np.dtype(keywords.get("dtype", np.float32))
    slabs = []
    for begin in range(first, first + count, slab):
        end = min(begin + slab, first + count)
        slices = task(_reconstruct, path, begin * size, end * size, planned)
        slabs.append(da.from_delayed(slices, (end - begin, height, width), dtype))
    volume: da.Array = da.concatenate(slabs)
    return volume
