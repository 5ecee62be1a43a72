"""Arrays that the library reads and writes a piece at a time: h5py, Zarr and the like."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._host import host_array, host_target, working_type
from ._types import NDArray, Shape


def is_stored(value: object) -> bool:
    """Whether it has a shape, a NumPy type and slicing, but is no array or table in memory."""
    return (
        isinstance(getattr(value, "dtype", None), np.dtype)
        and all(hasattr(value, name) for name in ("shape", "__getitem__"))
        and not isinstance(value, np.ndarray | np.generic)
        and not hasattr(value, "iloc")
        and not hasattr(value, "__dlpack__")
    )


class Stored:
    """What the extension module makes a Reader or a Writer from."""

    def __init__(self, data: Any, dtype: np.dtype[Any]) -> None:
        self.data = data
        self.dtype = dtype
        self.shape: Shape = tuple(data.shape)
        chunks = getattr(data, "shards", None) or getattr(data, "chunks", None) or ()
        self.block: Shape = tuple(chunks) if all(isinstance(n, int) for n in chunks) else ()
        # Two threads that write to one chunk could lose each other's part.
        self.threads = isinstance(data, np.ndarray)

    @staticmethod
    def _window(origin: Shape, shape: Shape) -> tuple[slice, ...]:
        return tuple(slice(at, at + extent) for at, extent in zip(origin, shape, strict=True))

    def read(self, origin: Shape, out: NDArray) -> None:
        out[...] = host_array(self.data[self._window(origin, out.shape)], [self.dtype.name])

    def write(self, origin: Shape, part: NDArray) -> None:
        # The library uses the memory again, and the store may keep what it is given.
        self.data[self._window(origin, part.shape)] = part.copy()


def host_source(value: ArrayLike, types: Sequence[str]) -> NDArray | Stored:
    """The array where it lies; a type that is not among `types` is converted piece by piece."""
    data: Any = value if is_stored(value) or type(value) in (np.ndarray, np.memmap) else None
    if data is None or data.dtype.kind not in "buif" or len(data.shape) == 0:
        return host_array(value, types)
    dtype = working_type(data.dtype, types)
    as_it_is = isinstance(data, np.ndarray) and dtype == data.dtype and data.flags.aligned
    return data if as_it_is else Stored(data, dtype)


def host_sink(out: Any) -> NDArray | Stored:
    if is_stored(out) and hasattr(out, "__setitem__"):
        return Stored(out, out.dtype.newbyteorder("="))
    return host_target(out)
