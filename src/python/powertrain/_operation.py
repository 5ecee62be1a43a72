"""What all operations share: finding the Context, moving inputs to it, and `out`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import Array
from ._context import Context, default_context
from ._dlpack import CudaTensor, is_on_cuda
from ._errors import OutOfMemory
from ._host import host_array, host_target
from ._stored import host_sink, host_source
from ._types import Shape

Out = TypeVar("Out")
"""An Array, a NumPy, h5py or Zarr array or a tensor that receives a result."""

FLOATS = ("float32",)


def choose_context(context: Context | None, *inputs: object) -> Context:
    """The one given, else that of the first input that is on a device, else the default."""
    if context is not None:
        if not isinstance(context, Context):
            raise TypeError(f"context: expected a Context, got {context!r}")
        return context
    for value in inputs:
        owner = getattr(value, "context", None)
        if isinstance(owner, Context):
            return owner
    return default_context()


def lies_on_device(value: object) -> bool:
    """Whether it is an Array or a CUDA tensor."""
    return isinstance(value, Array) or is_on_cuda(value)


def on_device(context: Context, value: ArrayLike, types: Sequence[str] = FLOATS) -> Array:
    """An Array as it is; anything else uploaded, as the first of `types` unless it has one."""
    if is_on_cuda(value):
        return Array(context, CudaTensor(value, types).read(context))
    return value if isinstance(value, Array) else context.upload(host_array(value, types))


def source_of(value: ArrayLike, types: Sequence[str] = FLOATS) -> Any:
    """What a parameter that is a Reader takes; it has a shape and a dtype."""
    if is_on_cuda(value):
        return CudaTensor(value, types)
    return value if isinstance(value, Array) else host_source(value, types)


def sink_of(out: object) -> Any:
    """What a parameter that is a Writer takes."""
    if is_on_cuda(out):
        return CudaTensor(out, written=True)
    return out if isinstance(out, Array) else host_sink(out)


def upload_option(
    context: Context, options: Mapping[str, Any], name: str, types: Sequence[str] = FLOATS
) -> dict[str, Any]:
    """The same options, with the array of this name on the device."""
    value = options.get(name)
    return {**options, name: None if value is None else on_device(context, value, types)}


def deliver(result: Array, out: Out | None) -> Array | Out:
    """The result, or `out` with the result in it."""
    if out is None:
        return result
    if is_on_cuda(out):
        CudaTensor(out, written=True).write(result.context, result)
    else:
        _native.download_into(result, host_target(out))
    return out


def run(
    function: Callable[..., _native.Handle],
    function_into: Callable[..., None],
    context: Context,
    inputs: Sequence[object],
    out: Out | None,
    options: Mapping[str, object],
) -> Array | Out:
    """Calls the form of an operation that suits `out`."""
    if isinstance(out, Array):
        function_into(context, *inputs, out, **options)
        return out
    return deliver(Array(context, function(context, *inputs, **options)), out)


def run_on(
    function: Callable[..., _native.Handle],
    function_into: Callable[..., None],
    context: Context | None,
    value: ArrayLike,
    out: Out | None,
    options: Mapping[str, object],
    types: Sequence[str] = FLOATS,
) -> Array | Out:
    """`run` for an operation on one array."""
    context = choose_context(context, value, out)
    return run(function, function_into, context, [on_device(context, value, types)], out, options)


def stream_on(
    function_into: Callable[..., None],
    result_of: Callable[[Any], tuple[Shape, DTypeLike]],
    context: Context | None,
    value: ArrayLike,
    out: Out | None,
    options: Mapping[str, object],
    types: Sequence[str] = FLOATS,
) -> Array | Out:
    """Runs an operation from a Reader to a Writer. `result_of` describes a source's result.

    Without `out` the result is an Array, or a NumPy array if the device cannot hold it.
    """
    context = choose_context(context, value, out)
    source = source_of(value, types)
    if out is None:
        shape, dtype = result_of(source)
        try:
            out = cast(Out, context.empty(shape, dtype))
        except OutOfMemory:
            out = cast(Out, np.empty(shape, dtype))
    function_into(context, source, sink_of(out), **options)
    return out
