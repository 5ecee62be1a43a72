"""The gestures that are known to be in a recording."""

import itertools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._records import register

Events: TypeAlias = Iterable[Any]
"""Rows of (start, end, label), or one label for each sample."""


@register
class Event(NamedTuple):
    """A gesture from sample `start` to sample `end`, both included."""

    start: int
    end: int
    label: str


def _label_of(value: object, null_labels: Iterable[object]) -> str:
    """As text, which is empty for background."""
    text = str(value)
    return "" if text.lower() in ("none", "null", "nan", "<na>") or value in null_labels else text


def _sample_number(value: Any) -> int:
    number = float(value)
    if not (math.isfinite(number) and number.is_integer()):
        raise ValueError(
            f"events: expected the number of a sample, got {value}; convert times first"
        )
    return int(number)


def as_events(
    events: Events, null_labels: Iterable[object], samples: int | None = None
) -> list[Event]:
    """`samples` is how many labels there must be, if they are one for each sample."""
    nulls = list(null_labels)
    if hasattr(events, "itertuples"):
        names = {str(name).lower(): name for name in events.columns}  # type: ignore[attr-defined]
        table: Any = events
        if names.keys() >= set(Event._fields):
            table = table[[names[name] for name in Event._fields]]
        events = table.itertuples(index=False)
    items = list(events)
    if items and not isinstance(items[0], tuple | list | np.ndarray | np.void):
        if samples not in (None, len(items)):
            raise ValueError(f"events: there are {len(items)} labels for {samples} samples")
        rows, start = [], 0
        for label, run in itertools.groupby(_label_of(item, nulls) for item in items):
            end = start + sum(1 for _ in run)
            rows.append(Event(start, end - 1, label))
            start = end
    elif any(len(item) != 3 for item in items):
        raise ValueError(
            "events: expected rows of (start, end, label), or one label for each sample"
        )
    else:
        rows = [
            Event(_sample_number(a), _sample_number(b), _label_of(label, nulls))
            for a, b, label in items
        ]
    return [row for row in rows if row.label]
