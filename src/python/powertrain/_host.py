"""Whatever people hold in host memory, as NumPy arrays that the extension module can read."""

import reprlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._types import NDArray


def _is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _from_tensor(tensor: Any) -> NDArray:
    # NumPy has no bfloat16, and float32 holds all of its values.
    widened = tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor
    return np.asarray(widened.detach())


def working_type(stored: np.dtype[Any], types: Sequence[str]) -> np.dtype[Any]:
    """Its own type if that is among `types`, else the first of them; bool prefers uint8."""
    dtype = np.dtype("uint8") if stored.kind == "b" else stored.newbyteorder("=")
    return np.dtype(types[0]) if types and dtype not in types else dtype


def host_array(value: ArrayLike, types: Sequence[str] = ()) -> NDArray:
    """Shares the memory of `value` where it can, in the type that `working_type` gives."""
    array = _from_tensor(value) if _is_tensor(value) else np.asarray(value)
    if array.dtype.kind not in "buif":
        raise TypeError(f"expected an array of real numbers, got {reprlib.repr(value)}")
    dtype = working_type(array.dtype, types)
    if dtype != array.dtype or not array.flags.aligned:
        return array.astype(dtype)
    return array


def host_target(out: object) -> NDArray:
    """The memory of a NumPy array or a tensor, to be written."""
    if not isinstance(out, np.ndarray) and not _is_tensor(out):
        raise TypeError(f"out: expected an Array, a NumPy array or a tensor, got {type(out)}")
    array = np.asarray(out)
    if not array.flags.writeable:
        raise ValueError("out: the array is read-only")
    return array
