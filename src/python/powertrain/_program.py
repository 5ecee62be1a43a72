"""A user's own OpenCL C."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from . import _native
from ._array import Array
from ._types import Shape

if TYPE_CHECKING:
    from ._context import Context


@dataclass(frozen=True)
class WithOffset:
    """Passes an Array or a view as two kernel parameters: `global T* data, ulong offset`."""

    array: Array


@dataclass(frozen=True)
class LocalMemory:
    """Passes a `local T*` parameter of this many bytes."""

    bytes: int


KernelArgument: TypeAlias = Array | WithOffset | LocalMemory | np.generic | int | float | bytes


@dataclass
class _LaunchArgument:
    array: Array | None = None
    with_offset: bool = False
    value: bytes = b""
    local_bytes: int = 0


def _launch_argument(argument: KernelArgument) -> _LaunchArgument:
    match argument:
        case Array():
            return _LaunchArgument(argument)
        case WithOffset():
            return _LaunchArgument(argument.array, with_offset=True)
        case LocalMemory():
            return _LaunchArgument(local_bytes=argument.bytes)
        case np.generic():
            return _LaunchArgument(value=argument.tobytes())
        case int():
            return _launch_argument(np.int32(argument))
        case float():
            return _launch_argument(np.float32(argument))
        case bytes():
            return _LaunchArgument(value=argument)
    raise TypeError(f"a kernel cannot take {type(argument)}; upload arrays with Context.upload")


class Kernel:
    """One function of a built Program."""

    def __init__(self, context: "Context", handle: _native.Handle) -> None:
        self.context = context
        self._handle = handle

    def __call__(self, items: Shape | int, *arguments: KernelArgument) -> None:
        """Enqueues a work-item for each point of `items`, fastest dimension first, and returns.

        An int goes as `int` and a float as `float`. For other types pass a NumPy scalar, or the
        bytes of a vector or struct.
        """
        _native.launch(self, items, [_launch_argument(argument) for argument in arguments])

    def with_group(self, group: Shape | int) -> "Kernel":
        """The same kernel with this work-group size.

        Its launches are rounded up to whole groups, so it must guard its indices.
        """
        return Kernel(self.context, _native.with_group(self, group))


class Program:
    """OpenCL C that `Context.program` has built."""

    def __init__(self, context: "Context", handle: _native.Handle) -> None:
        self.context = context
        self._handle = handle

    def kernel(self, name: str) -> Kernel:
        """Raises ValueError, listing the kernels, if there is none of this name."""
        return Kernel(self.context, _native.kernel(self, name))
