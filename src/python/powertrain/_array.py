"""Arrays in device memory."""

import contextlib
import math
from collections.abc import Iterator
from functools import cached_property
from types import EllipsisType
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._dlpack import is_on_cuda
from ._host import CPU_DEVICE, CUDA_DEVICE, host_array
from ._records import record
from ._types import NDArray, Shape

if TYPE_CHECKING:
    from ._context import Context

Index: TypeAlias = SupportsIndex | slice | EllipsisType | None


@record
class ArrayInfo:
    dtype: np.dtype[Any]
    shape: Shape
    strides: list[int]
    offset: int


class Array(NDArrayOperatorsMixin):
    """Elements in device memory, from a Context or an operation.

    Operations take it as it is, so a chain of them stays on the device. `np.asarray` waits for
    the queued work and gives a copy; so do arithmetic and NumPy's functions, which run on the host.
    `torch.from_dlpack` and its kin share the memory, on a CPU and on an NVIDIA card.
    """

    def __init__(self, context: "Context", handle: _native.Handle) -> None:
        self.context = context
        self._handle = handle

    @cached_property
    def _info(self) -> ArrayInfo:
        return _native.describe_array(self)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._info.dtype

    @property
    def shape(self) -> Shape:
        return self._info.shape

    @property
    def strides(self) -> Shape:
        """In bytes, as in NumPy."""
        return tuple(stride * self.dtype.itemsize for stride in self._info.strides)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def buffer(self) -> int:
        """The address of the cl_mem, as PyOpenCL's `from_int_ptr` takes it.

        It changes when the array first goes to CUDA.
        """
        return _native.buffer(self)

    @property
    def offset(self) -> int:
        """The element of `buffer` at which this view starts."""
        return self._info.offset

    def download(self) -> NDArray:
        """Waits for the queued work and returns the elements."""
        return _native.download(self)

    def upload(self, source: ArrayLike) -> None:
        """Overwrites the elements, converting and broadcasting as NumPy's `a[...] = b` does."""
        if is_on_cuda(source):
            source = self.context.upload(source, self.dtype)
        mine = (self.context, self.dtype, self.shape)
        if isinstance(source, Array) and (source.context, source.dtype, source.shape) == mine:
            _native.copy_into(self.context, source.copy(), self)  # The two might overlap.
        else:
            converted = host_array(source).astype(self.dtype, copy=False)
            _native.upload_into(self, np.broadcast_to(converted, self.shape))

    def fill(self, value: float) -> None:
        """Sets every element. Raises ValueError if an integer type cannot hold the value."""
        _native.fill(self.context, self, value)

    def copy(self) -> "Array":
        """A contiguous copy on the device."""
        duplicate = self.context.empty(self.shape, self.dtype)
        _native.copy_into(self.context, self, duplicate)
        return duplicate

    def contiguous(self) -> "Array":
        """A view of the same elements if they lie in C order without gaps, else a copy."""
        return Array(self.context, _native.contiguous(self.context, self))

    def reshape(self, *shape: Any) -> "Array":
        """A view of a contiguous array in another shape, of which one extent may be -1."""
        resolved = np.broadcast_to(np.uint8(0), self.size).reshape(*shape).shape
        return Array(self.context, _native.reshape(self, resolved))

    def swap_axes(self, first: int, second: int) -> "Array":
        """A view with two axes exchanged."""
        axes = [normalize_axis_index(axis, self.ndim) for axis in (first, second)]
        return Array(self.context, _native.swap_axes(self, *axes))

    def __getitem__(self, key: Index | tuple[Index, ...]) -> "Array":
        """A view by integers, slices without a step, `...` and None."""
        indices = key if isinstance(key, tuple) else (key,)
        named = sum(index is not None and index is not ... for index in indices)
        if named > self.ndim or sum(index is ... for index in indices) > 1:
            raise IndexError(f"too many indices for an array of the shape {self.shape}")
        view, axis = self, 0
        for index in indices:
            if index is ...:
                axis += self.ndim - named
            else:
                view = Array(self.context, view._indexed(axis, index))
                axis += index is None or isinstance(index, slice)
        return view

    def _indexed(self, axis: int, index: SupportsIndex | slice | None) -> _native.Handle:
        if index is None:
            return _native.reshape(self, (*self.shape[:axis], 1, *self.shape[axis:]))
        extent = self.shape[axis]
        if isinstance(index, slice) and index.step in (None, 1):
            begin, end, _ = index.indices(extent)
            return _native.slice(self, axis, begin, max(begin, end))
        if isinstance(index, bool) or not isinstance(index, int | np.integer):
            raise IndexError(f"an Array has no view for the index {index!r}; use np.asarray first")
        if not -extent <= index < extent:
            raise IndexError(f"index {index} is out of bounds for an axis of {extent}")
        return _native.select(self, axis, index % extent)

    def __setitem__(self, key: Index | tuple[Index, ...], value: ArrayLike) -> None:
        self[key].upload(value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray:
        if copy is False:
            raise ValueError("an Array is on the device, and reaches NumPy only as a copy")
        return np.asarray(self.download(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        if _native.is_cuda_card(self.context):
            return CUDA_DEVICE, _native.cuda_ordinal(self.context)
        return CPU_DEVICE, 0

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Waits for the queued work, so that every stream may use the result."""
        on_cuda = _native.is_cuda_card(self.context) and dl_device != (CPU_DEVICE, 0)
        device = self.__dlpack_device__() if on_cuda else (CPU_DEVICE, 0)
        if dl_device not in (None, device):
            raise BufferError(f"the array is on DLPack's device {device}, not on {dl_device}")
        ordinal = device[1] if on_cuda else None
        lent = None
        if not copy:
            with contextlib.suppress(ValueError):  # CUDA cannot reach a wrapped buffer.
                lent = _native.lend(self, ordinal)
        if lent is None:
            if copy is False and self.size:
                raise BufferError("this array can leave its device only as a copy")
            lent = _native.lend(self.copy(), ordinal) if on_cuda else self.download()
        return lent.__dlpack__(max_version=max_version)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "at" or any(isinstance(out, Array) for out in options.get("out", ())):
            raise TypeError("NumPy cannot write to an Array; use np.asarray first")
        on_host = [value.download() if isinstance(value, Array) else value for value in inputs]
        return getattr(ufunc, method)(*on_host, **options)

    def __bool__(self) -> bool:
        return bool(self.download())

    def __int__(self) -> int:
        return int(self.download())

    def __float__(self) -> float:
        return float(self.download())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.context.upload, (self.download(),)

    def __repr__(self) -> str:
        device = self.context.device.selector
        return f"powertrain.Array(shape={self.shape}, dtype={self.dtype}, device={device!r})"
