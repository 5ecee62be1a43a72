"""Work on several devices or machines, as Dask tasks. It needs `powertrain[distributed]`.

Results equal those of one process, and a task that dies with its worker runs again on another.
Functions that take `client` default to the current one; the others return lazy Dask arrays.
"""

from ._access import map_accessibility
from ._arrays import downsample, map_blocks, pyramid, write_npy
from ._scans import reconstruct_slices
from ._search import score, train
from ._tiles import smooth_isochrone_tiles
from ._workers import worker_context

__all__ = [
    "downsample",
    "map_accessibility",
    "map_blocks",
    "pyramid",
    "reconstruct_slices",
    "score",
    "smooth_isochrone_tiles",
    "train",
    "worker_context",
    "write_npy",
]
