"""Gestures in a continuous recording."""

import threading
from collections.abc import Callable, Iterable
from typing import TypedDict, Unpack

from numpy.typing import ArrayLike

from .. import _native
from .._context import Context
from .._host import host_array
from .._operation import choose_context
from .._records import record
from .._types import NDArray
from ._events import Events, as_events
from ._model import Model


@record
class Hit:
    """A gesture from sample `start` to sample `end`, both included."""

    start: int
    end: int
    gesture: int
    """An index into the model's classes."""
    template_index: int
    score: int
    """Its gain; in a model without frames, the template's trace at `end`."""
    label: str = ""


@record
class HitCounts:
    """A `SpotEvaluation` of one label."""

    label: str
    hits: int
    events: int
    correct: int
    precision: float
    recall: float
    f1: float


@record
class SpotEvaluation:
    """How hits compare with the true gestures. A share is 0 if there is nothing to divide by."""

    hits: int
    events: int
    correct: int
    precision: float
    recall: float
    f1: float
    classes: list[HitCounts]


class SpotOptions(TypedDict, total=False):
    window: int | None
    threshold: float | None
    on_traces: Callable[[NDArray], object] | None


class Spotter:
    """`spot` for samples that arrive in pieces, with the same hits for any pieces."""

    def __init__(
        self, model: Model, *, context: Context | None = None, **options: Unpack[SpotOptions]
    ) -> None:
        self.context = choose_context(context)
        self._handle = _native.make_spotter(self.context, model, **options)
        self._channels = model.channels
        self._options = options  # The handle only borrows the callback.
        self._lock = threading.Lock()

    def push(self, samples: ArrayLike) -> list[Hit]:
        """Takes (samples, channels), and returns the hits that later samples cannot change."""
        values = host_array(samples)
        if values.ndim > 1 and values.shape[1:] != (self._channels,):
            raise ValueError(f"spot: expected (samples, {self._channels}), got {values.shape}")
        with self._lock:
            return _native.spotter_push(self, values)

    def finish(self) -> list[Hit]:
        """Ends the recording and returns its last hits. The next push begins a new one."""
        with self._lock:
            return _native.spotter_finish(self)

    @property
    def delay(self) -> int:
        """How many samples follow a hit's end before `push` returns it."""
        return _native.spotter_delay(self)


def spot(
    model: Model,
    recording: ArrayLike,
    *,
    context: Context | None = None,
    **options: Unpack[SpotOptions],
) -> list[Hit]:
    """All the hits in a recording of (samples) or (samples, channels), in order.

    Args:
        window: A hit is the maximum within so many samples; by default the template's length.
        threshold: The least gain of a hit, or below 1 a share of the highest possible score.
        on_traces: Sees the traces block by block, as int32 (templates, frames or samples).
    """
    spotter = Spotter(model, context=context, **options)
    return spotter.push(recording) + spotter.finish()


def evaluate_hits(
    hits: Iterable[Hit | tuple[int, int, object]],
    events: Events,
    *,
    null_labels: Iterable[object] = (),
) -> SpotEvaluation:
    """Precision, recall and F1 of hits, or of rows of (start, end, label), against true events.

    In order of start, a hit claims the first free event of its label with which it shares half or
    more of their union. `events` and `null_labels` are as for `train_recording`.
    """
    found = [
        hit if isinstance(hit, Hit) else Hit(hit[0], hit[1], 0, 0, 0, str(hit[2])) for hit in hits
    ]
    return _native.evaluate_hits(found, as_events(events, null_labels))
