"""Devices, and the Context that works on one."""

import atexit
import contextlib
import functools
import os
import sys
import threading
import weakref
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import Array
from ._dlpack import CudaTensor, is_on_cuda
from ._errors import DeviceError
from ._host import host_array
from ._program import Program
from ._records import record
from ._types import NDArray, Shape


@record
class Device:
    """What an OpenCL device is and what it allows. Sizes of memory are in bytes."""

    kind: Literal["discrete_gpu", "integrated_gpu", "accelerator", "cpu"]
    name: str
    vendor: str
    platform: str
    driver: str
    selector: str
    """Picks this device, in `Context` or POWERTRAIN_DEVICE."""
    compute_units: int
    memory: int
    max_allocation: int
    local_memory: int
    max_group: int
    max_group_extents: tuple[int, int, int]


@record
class MemoryUsage:
    """Bytes of device memory in arrays and kept for reuse, and the buffers allocated so far."""

    in_use: int
    idle: int
    allocations: int


def list_devices() -> list[Device]:
    """Every usable device, the best first. Raises DeviceError if there is none."""
    return _native.list_devices()


def find_device(selector: str = "") -> Device:
    """The device that a selector such as "gpu", "nvidia:1" or "pocl" picks.

    An empty one stands for POWERTRAIN_DEVICE, else the best device.
    """
    return _native.find_device(selector)


def known_fault(device: Device) -> str:
    """Why a Context refuses this device, with what to do; "" if it does not."""
    return _native.known_fault(device.selector)


def is_tested_driver(device: Device) -> bool:
    """If not, each family's kernels are checked on it once, before their first use."""
    return _native.is_tested_driver(device)


def driver_problems() -> list[str]:
    """A line for each installed OpenCL driver that does not load or shows no device."""
    return _native.driver_problems()


class Context:
    """One device with its queue, programs and memory. Threads may share it.

    `device` is a Device or a selector as for `find_device`. A Context does not survive fork().
    Pickled, it stands for the same selector in the process that loads it.
    """

    def __init__(self, device: Device | str = "") -> None:
        self._take(_native.open_context(device.selector if isinstance(device, Device) else device))

    @classmethod
    def adopt(cls, queue: int) -> Self:
        """Works on the in-order cl_command_queue at this address, such as PyOpenCL's `int_ptr`."""
        context = cls.__new__(cls)
        context._take(_native.adopt(queue))
        return context

    def _take(self, handle: _native.Handle) -> None:
        self._handle = handle
        self.device: Device = _native.device(handle)
        _live_contexts.add(self)

    @property
    def queue(self) -> int:
        """The address of the cl_command_queue, as PyOpenCL's `from_int_ptr` takes it."""
        return _native.queue(self)

    def empty(self, shape: Shape | int, dtype: DTypeLike = np.float32) -> Array:
        """An uninitialised array. Raises OutOfMemory if it cannot fit."""
        return Array(self, _native.empty(self, dtype, shape))

    def zeros(self, shape: Shape | int, dtype: DTypeLike = np.float32) -> Array:
        """An array of zeros."""
        return Array(self, _native.zeros(self, dtype, shape))

    def upload(self, source: ArrayLike, dtype: DTypeLike | None = None) -> Array:
        """A contiguous copy on the device, in the source's own type unless one is given."""
        if is_on_cuda(source):
            tensor = CudaTensor(source, [] if dtype is None else [_native.dtype(dtype).name])
            return Array(self, tensor.read(self)).copy()  # It might view an Array.
        array = host_array(source)
        if dtype is not None:
            array = array.astype(_native.dtype(dtype), copy=False)
        return Array(self, _native.upload(self, array))

    def wrap(self, buffer: int, shape: Shape | int, dtype: DTypeLike, offset: int = 0) -> Array:
        """Views the cl_mem at this address from element `offset` on, without a copy."""
        return Array(self, _native.wrap(self, buffer, dtype, shape, offset))

    def pinned(self, shape: Shape | int, dtype: DTypeLike = np.float32) -> NDArray:
        """Uninitialised host memory that moves to and from the device at the bus's full rate."""
        return _native.pinned(self, dtype, shape)

    def program(self, source: str, options: str = "") -> Program:
        """Builds OpenCL C, or finds it in a cache. A DeviceError holds the build log."""
        return Program(self, _native.program(self, source, options))

    def finish(self) -> None:
        """Waits for all enqueued work."""
        _native.finish(self)

    def memory_usage(self) -> MemoryUsage:
        """The device memory that this Context has allocated."""
        return _native.memory_usage(self)

    def trim(self) -> None:
        """Gives idle memory and cached tables back to the driver."""
        _native.trim(self)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __copy__(self) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self is _default:
            return default_context, ()
        return _unpickled_context, (self.device.selector,)

    def __repr__(self) -> str:
        return f"<powertrain.Context on {self.device.selector}, {self.device.name}>"


_live_contexts: weakref.WeakSet[Context] = weakref.WeakSet()
_default: Context | None = None
_default_lock = threading.Lock()


def default_context() -> Context:
    """The Context of calls that name none, made on first use from POWERTRAIN_DEVICE."""
    global _default
    with _default_lock:
        if _default is None:
            _default = Context()
        return _default


def set_default_context(context: Context | None) -> None:
    """Replaces the default. With None, the next call that needs one makes it anew."""
    global _default
    _default = context


@functools.cache
def _unpickled_context(selector: str) -> Context:
    return Context(selector)


def _renew_lock() -> None:
    global _default_lock
    _default_lock = threading.Lock()


@atexit.register
def _finish_all() -> None:
    """Drivers crash if the process exits while they still build or run a kernel."""
    _native.shut_down()
    for context in list(_live_contexts):
        with contextlib.suppress(DeviceError):  # As in a forked child.
            context.finish()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)
