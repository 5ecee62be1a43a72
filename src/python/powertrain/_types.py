"""Names for the types that recur in signatures."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias, TypedDict

import numpy.typing

NDArray: TypeAlias = numpy.typing.NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
StrPath: TypeAlias = str | os.PathLike[str]

Size: TypeAlias = tuple[int, int] | int
"""(width, height), or the side of a square."""

Progress: TypeAlias = Callable[[int, int], object]
"""Hears (done, total), perhaps on another thread, and cancels the job by raising."""


class JobOptions(TypedDict, total=False):
    """What all whole jobs on files take."""

    memory: int
    """Bytes for the job's buffers; 0 chooses."""
    progress: Progress | None
