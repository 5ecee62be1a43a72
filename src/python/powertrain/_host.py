"""Whatever people hold in host memory, as NumPy arrays that the extension module can read."""

import reprlib
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ._errors import DeviceError
from ._types import NDArray

# DLPack's numbers for kinds of memory.
CPU_DEVICE, CUDA_DEVICE = 1, 2
HOST_DEVICES = (CPU_DEVICE, 3, 11)  # Also what CUDA and ROCm have pinned.
CUDA_DEVICES = (CUDA_DEVICE, 13)  # Also managed memory.


def dlpack_device(value: Any) -> int | None:
    """The kind of memory of another framework's tensor."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack_device__"):
        return None
    return int(value.__dlpack_device__()[0])


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _from_tensor(tensor: Any) -> NDArray:
    # NumPy has no bfloat16, and float32 holds all of its values.
    widened = tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor
    return np.asarray(widened.detach().cpu())


def _as_numpy(value: Any) -> NDArray:
    if isinstance(value, np.ndarray) or hasattr(value, "_handle"):
        return np.asarray(value)
    device = dlpack_device(value)
    if device not in (None, *HOST_DEVICES, *CUDA_DEVICES):
        raise DeviceError(
            f"the tensor is on a device that shares no memory with OpenCL (DLPack's type {device});"
            " copy it to the host first"
        )
    if is_tensor(value):
        return _from_tensor(value)
    if device in CUDA_DEVICES:
        return np.from_dlpack(value, device="cpu")
    return (
        np.asarray(value)
        if device is None or hasattr(value, "__array__")
        else np.from_dlpack(value)
    )


def working_type(stored: np.dtype[Any], types: Sequence[str]) -> np.dtype[Any]:
    """Its own type if that is among `types`, else the first of them; bool prefers uint8."""
    dtype = np.dtype("uint8") if stored.kind == "b" else stored.newbyteorder("=")
    return np.dtype(types[0]) if types and dtype not in types else dtype


def _refuse_hidden_meaning(value: object) -> None:
    """Stops at what `np.asarray` would drop: a mask, or the palette of a picture."""
    if isinstance(value, list | tuple):
        if value and not np.isscalar(value[0]):
            for item in value:
                _refuse_hidden_meaning(item)
    elif hasattr(value, "filled") and np.ma.is_masked(value):
        raise ValueError(
            "the array has masked elements, which would count as data. Pass array.filled(value), "
            "with nodata=value where the operation takes it"
        )
    elif hasattr(value, "getpalette") and getattr(value, "mode", "") in ("P", "PA"):
        raise ValueError(
            "the picture holds indices into a palette. Pass picture.convert('RGB') for its "
            "colours, or np.asarray(picture) for the indices"
        )


def refuse_loss(stored: object, dtype: object, example: object) -> NoReturn:
    raise ValueError(
        f"this operation takes {stored} as {dtype}, which cannot hold the value {example}. "
        f"Convert the array yourself if rounding does no harm, or renumber its ids"
    )


def _lost_values(array: NDArray, converted: NDArray) -> NDArray:
    """Measurements may be rounded. Whole numbers, which may be ids, and magnitudes may not."""
    if converted.dtype.kind == "f":
        exact_up_to = 2.0 ** (np.finfo(converted.dtype).nmant + 1)
        lowest, highest = (edge.reduce(converted, None, initial=0) for edge in (np.fmin, np.fmax))
        if -exact_up_to < lowest and highest < exact_up_to:
            return array.ravel()[:0]
    lost = converted.astype(array.dtype) != array
    if array.dtype.kind == converted.dtype.kind == "f":
        all_whole = np.array_equal(array, np.trunc(array), equal_nan=True)
        lost &= np.isinf(converted) | (all_whole & (np.abs(array) < 2.0**53))
    return np.asarray(array[lost])


def _converted(array: NDArray, dtype: np.dtype[Any]) -> NDArray:
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(dtype)
        # NumPy calls int64 to float64 safe.
        exact = np.can_cast(array.dtype, dtype) and not (
            array.dtype.kind in "ui" and array.itemsize == 8 and dtype.kind == "f"
        )
        if not exact and (lost := _lost_values(array, converted)).size:
            refuse_loss(array.dtype.name, dtype, lost[0])
    return converted


def host_array(value: ArrayLike, types: Sequence[str] = ()) -> NDArray:
    """Shares the memory of `value` where it can, in the type that `working_type` gives.

    What would change its meaning on the way is refused.
    """
    _refuse_hidden_meaning(value)
    array = _as_numpy(value)
    if array.dtype.kind not in "buif":
        raise TypeError(f"expected an array of real numbers, got {reprlib.repr(value)}")
    dtype = working_type(array.dtype, types)
    if dtype != array.dtype or not array.flags.aligned:
        return _converted(array, dtype)
    return array


def host_target(out: Any) -> NDArray:
    """The memory of a NumPy array or a tensor, to be written."""
    if not isinstance(out, np.ndarray) and dlpack_device(out) not in HOST_DEVICES:
        raise TypeError(f"out: expected an Array, a NumPy array or a tensor, got {type(out)}")
    if np.ma.is_masked(out):
        raise ValueError("out: the array's mask would hide part of the result")
    array = (
        np.asarray(out) if is_tensor(out) or isinstance(out, np.ndarray) else np.from_dlpack(out)
    )
    if not array.flags.writeable:
        raise ValueError("out: the array is read-only")
    return array
