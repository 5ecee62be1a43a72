"""Scores and traces of integer series."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._array import Array
from .._context import Context
from .._errors import OutOfMemory
from .._host import host_array
from .._operation import Out, choose_context, run, sink_of
from .._records import register

Series: TypeAlias = Iterable[ArrayLike]
"""Series of any lengths, each (samples) or (samples, channels); or one array of them."""


@register
class Parameters(NamedTuple):
    """A match, at a distance up to `accepted`, earns `reward`; else each unit costs `penalty`."""

    reward: int = 1
    penalty: int = 0
    accepted: int = 0


class ScoreOptions(TypedDict, total=False):
    table: ArrayLike | None


class DeviceSeries:
    """Series of whole numbers on the device, for scoring them more than once."""

    def __init__(self, series: Series, *, context: Context | None = None) -> None:
        self.context = choose_context(context)
        self._handle = _native.upload_series(self.context, series)
        self._size, self.samples, self.channels = _native.describe_series(self)

    def __len__(self) -> int:
        return self._size


def _on_device(context: Context, series: Series | DeviceSeries) -> DeviceSeries:
    return series if isinstance(series, DeviceSeries) else DeviceSeries(series, context=context)


def _score(
    templates: Series | DeviceSeries,
    streams: Series | DeviceSeries,
    sets: ArrayLike,
    traces: bool,
    context: Context | None,
    out: Out | None,
    options: ScoreOptions,
) -> Array | Out:
    context = choose_context(context, templates, streams, out)
    if isinstance(templates, DeviceSeries) or isinstance(streams, DeviceSeries):
        inputs = [_on_device(context, templates), _on_device(context, streams), sets]
        if traces:
            return run(_native.trace, _native.trace_into, context, inputs, out, options)
        return run(_native.score, _native.score_into, context, inputs, out, options)
    held = [_native.hold_series(series) for series in (templates, streams)]
    if out is None:
        (patterns, _), (count, samples) = map(_native.describe_held_series, held)
        rows = len(np.atleast_2d(host_array(sets)))
        shape = (rows, patterns, samples) if traces else (rows, count, patterns)
        try:
            out = cast(Out, context.empty(shape, "int32"))
        except OutOfMemory:
            out = cast(Out, np.empty(shape, "int32"))
    _native.score_held_into(context, *held, sets, traces, sink_of(out), **options)
    return out


def score_shape(templates: DeviceSeries, streams: DeviceSeries, sets: int) -> tuple[int, ...]:
    """That of `score`'s result, for so many parameter sets."""
    return _native.score_shape(templates, streams, sets)


def trace_shape(templates: DeviceSeries, streams: DeviceSeries, sets: int) -> tuple[int, ...]:
    """That of `trace`'s result, for so many parameter sets."""
    return _native.trace_shape(templates, streams, sets)


def score(
    templates: Series | DeviceSeries,
    streams: Series | DeviceSeries,
    sets: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ScoreOptions],
) -> Array | Out:
    """Every template's score on every stream under every set: int32 (sets, streams, templates).

    Args:
        templates, streams: Lists of series of whole numbers. Unless one is a DeviceSeries, the
            streams and the result may be larger than the device.
        sets: Rows of (reward, penalty, accepted), or one of them.
        table: A square array of distances from a template's symbol (row) to a stream's (column),
            in place of the absolute difference.
    """
    return _score(templates, streams, sets, False, context, out, options)


def trace(
    templates: Series | DeviceSeries,
    streams: Series | DeviceSeries,
    sets: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ScoreOptions],
) -> Array | Out:
    """`score` at every sample: int32 (sets, templates, samples), with the streams end to end."""
    return _score(templates, streams, sets, True, context, out, options)
