"""NumPy's masked arrays, for operations that know nodata."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._host import host_array
from ._types import NDArray


class Unmasked:
    """A masked array's samples, with a `nodata` that no valid one has in place of the others."""

    def __init__(self, image: Any, types: Sequence[str], nodata: float | None = None) -> None:
        self._fill_value = image.fill_value
        samples = host_array(image.filled(0), types)
        self._dtype = samples.dtype
        hidden = np.ma.getmaskarray(image)
        if nodata is None:
            samples, nodata = _with_spare_value(samples, samples[~hidden])
        elif samples.dtype.kind != "f" and not _holds(samples.dtype, nodata):
            raise ValueError(f"{samples.dtype} cannot hold the nodata value {nodata}")
        self.nodata: float = nodata
        self.samples: NDArray = np.where(hidden, samples.dtype.type(nodata), samples)

    def masked(self, result: Any) -> NDArray:
        """A result in the image's type, masked where it is nodata."""
        samples = np.asarray(result)
        hidden = np.isnan(samples) if np.isnan(self.nodata) else samples == self.nodata
        fill = self._fill_value if _holds(self._dtype, self._fill_value) else None
        return np.ma.MaskedArray(samples.astype(self._dtype, copy=False), hidden, fill_value=fill)


def _holds(dtype: np.dtype[Any], value: float) -> bool:
    if dtype.kind == "f":
        return not abs(float(value)) > float(np.finfo(dtype).max)
    return float(value).is_integer() and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max


def _with_spare_value(samples: NDArray, valid: NDArray) -> tuple[NDArray, float]:
    """It lies outside the range of the valid ones, so no mean has to move off it."""
    if samples.dtype.kind == "f":
        return samples, np.nan
    limits = np.iinfo(samples.dtype)
    if valid.max(initial=limits.min) < limits.max:
        return samples, limits.max
    if valid.min(initial=limits.max) > limits.min:
        return samples, limits.min
    if samples.dtype == np.uint8:
        return samples.astype(np.uint16), 256
    taken = np.zeros(limits.max - limits.min + 1, bool)
    taken[valid.astype(np.int64) - limits.min] = True
    if taken.all():
        raise ValueError("the masked array's valid samples take every value: convert it to float32")
    return samples, int(taken.argmin()) + limits.min
