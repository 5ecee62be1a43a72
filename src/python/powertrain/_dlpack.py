"""Other frameworks' tensors on a CUDA card, which go in and out without visiting the host."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._host import CUDA_DEVICES, dlpack_device, is_tensor, refuse_loss, working_type

if TYPE_CHECKING:
    from ._context import Context

_DEFAULT_STREAM = 1


def is_on_cuda(value: object) -> bool:
    return not hasattr(value, "_handle") and dlpack_device(value) in CUDA_DEVICES


def _as_type(tensor: Any, name: str) -> Any:
    if is_tensor(tensor):
        return tensor.to(getattr(sys.modules["torch"], name))
    if not hasattr(tensor, "astype"):
        raise TypeError(f"this operation takes {name}; convert the tensor on its card first")
    return tensor.astype(name)


def _converted(tensor: Any, stored: str, dtype: np.dtype[Any]) -> Any:
    """Its own framework converts it, under the rule of `host_array`."""
    converted = _as_type(tensor, dtype.name)
    if stored in ("bool", "bfloat16") and dtype in ("uint8", "float32"):
        return converted
    lost = _as_type(converted, stored) != tensor
    if "float" in stored and dtype.kind == "f":
        all_whole = ~(tensor % 1 > 0).any()
        lost &= (abs(converted) == float("inf")) | (all_whole & (abs(tensor) < 2.0**53))
    if lost.any():
        refuse_loss(stored, dtype, tensor[lost][0].item())
    return converted


class CudaTensor:
    """A source or a sink that becomes an Array once a call's Context is known.

    The extension module finds it by this name among a call's arguments, and hands that call to
    `call_with_tensors`.
    """

    def __init__(self, tensor: Any, types: Sequence[str] = (), *, written: bool = False) -> None:
        self.written = written
        if is_tensor(tensor) and not written:
            tensor = tensor.detach()
        stored, backwards = self._borrow(tensor)
        if not written:
            name = stored.name if stored else str(tensor.dtype).removeprefix("torch.")
            if not stored and name not in ("bool", "bfloat16"):
                raise TypeError(f"expected an array of real numbers, got a tensor of {name}")
            wanted = working_type(np.dtype("float32" if name == "bfloat16" else name), types)
            if wanted.name != name:
                stored, _ = self._borrow(_converted(tensor, name, wanted))
            elif backwards:
                self._borrow(tensor.copy())
        elif backwards:
            raise ValueError("out: a CUDA tensor's strides cannot be negative")
        if stored is None:
            raise ValueError(f"out: no result has the type {tensor.dtype}")
        self.dtype: np.dtype[Any] = stored
        self.ndim = len(self.shape)

    def _borrow(self, tensor: Any) -> tuple[np.dtype[Any] | None, bool]:
        """Gives its type, and whether an axis runs backwards."""
        capsule = tensor.__dlpack__(stream=_DEFAULT_STREAM)
        self._tensor, dtype, self.shape, strides = _native.borrow(capsule)
        # CuPy divides a negative stride by the element's size as if it had no sign.
        return dtype, not all(0 <= stride < 2**59 for stride in strides)

    def read(self, context: "Context") -> _native.Handle:
        return _native.from_cuda(context, self._tensor)

    def write(self, context: "Context", result: object) -> None:
        _native.into_cuda(context, result, self._tensor)


def call_with_tensors(
    function: Callable[..., object], positional: Sequence[Any], named: dict[str, Any]
) -> object:
    """Calls a function of the extension module with Arrays in the place of CudaTensors."""
    context = positional[0]
    if not hasattr(type(context), "queue"):
        raise TypeError("this function works on the host; copy the CUDA tensor there first")
    results: list[tuple[CudaTensor, object]] = []

    def replaced(value: Any) -> Any:
        if type(value) in (list, tuple):
            return [replaced(item) for item in value]
        if not isinstance(value, CudaTensor):
            return value
        if not value.written:
            return value.read(context)
        results.append((value, context.empty(value.shape, value.dtype)))
        return results[-1][1]

    keywords = {name: replaced(value) for name, value in named.items()}
    returned = function(*replaced(positional), **keywords)
    for tensor, result in results:
        tensor.write(context, result)
    return returned
