"""The search for a model."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Unpack

from numpy.typing import ArrayLike

from .. import _native
from .._context import Context
from .._host import host_array
from .._operation import choose_context
from .._records import register
from .._types import NDArray, Progress
from ._events import Events, as_events
from ._model import Model
from ._score import ScoreOptions, Series


@register
class Dataset(NamedTuple):
    """Recordings of one gesture each, with a label for each or none: `train(*dataset)`."""

    series: list[NDArray]
    labels: list[str]


class TrainOptions(ScoreOptions, total=False):
    levels: int
    templates: Literal["all", "one"]
    grid: ArrayLike | None
    per_class: bool
    progress: Progress | None
    features: Literal["frames", "raw"]
    step: int | None
    frame_grid: ArrayLike | None


def as_dataset(series: Series, labels: Iterable[object]) -> Dataset:
    return Dataset([host_array(samples) for samples in series], [str(label) for label in labels])


def train(
    series: Series,
    labels: Iterable[object],
    *,
    context: Context | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Searches a grid of parameters and picks thresholds. Every device gives the same model.

    Args:
        series: Real samples, each series (samples) or (samples, channels).
        labels: One for each series; they become strings.
        levels: How many the samples are quantised to (default 64).
        templates: "all" (default) keeps every example, "one" the best of each class.
        features: "frames" (default) spots in frames, and classifies by frames, samples or both,
            as the examples favour. "raw" uses only the samples.
        step: The samples in a frame; by default a 32nd of the median example.
        grid: Classifies by samples, under the best of these rows of (reward, penalty, accepted).
        frame_grid: The rows to try on frames, in place of the usual eight.
        per_class: Classifies by samples, each class with parameters of its own.
        table: Distances, as for `score`, for series of symbols.
        progress: Hears (done, total).
    """
    return _native.train(choose_context(context), as_dataset(series, labels), **options)


def train_recording(
    samples: ArrayLike,
    events: Events,
    *,
    null_labels: Iterable[object] = (),
    context: Context | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """`train` on the events of a continuous recording, with spotting judged against its background.

    Args:
        samples: (samples) or (samples, channels).
        events: Rows of (start, end, label) with the end included, or one label for each sample.
        null_labels: Labels that mean background, as None, NaN, "", "null" and "none" do.
    """
    values = host_array(samples)
    if values.ndim not in (1, 2):
        raise ValueError(f"samples: expected (samples) or (samples, channels), got {values.shape}")
    rows = values if values.ndim == 2 else values[:, None]
    known = as_events(events, null_labels, len(rows))
    return _native.train_recording(choose_context(context), rows, known, **options)


def make_grid(
    rewards: Iterable[int] | int, penalties: Iterable[int] = (), accepted: Iterable[int] = ()
) -> NDArray:
    """Every combination, less those whose reward and penalty have the ratio of an earlier one.

    `make_grid(n)` takes n values of each: rewards from 1, the others from 0.
    """
    if isinstance(rewards, Iterable):
        return _native.make_grid(rewards, penalties, accepted)
    return _native.make_cube(rewards)


def search_grid(
    series: Series, labels: Iterable[object], **options: Unpack[TrainOptions]
) -> NDArray:
    """The sets that `train` would try. It and the next three are the steps of `train`."""
    return _native.search_grid(as_dataset(series, labels), **options)


def fitness(
    series: Series,
    labels: Iterable[object],
    sets: ArrayLike,
    *,
    context: Context | None = None,
    **options: Unpack[TrainOptions],
) -> NDArray:
    """uint32 (sets, 1), or (sets, classes) with `per_class`; higher is fitter."""
    return _native.fitness(choose_context(context), as_dataset(series, labels), sets, **options)


def fittest(sets: ArrayLike, fitness: ArrayLike) -> NDArray:
    """For each column of `fitness`, the first set that has its highest value."""
    return _native.fittest(sets, host_array(fitness, ["uint32"]))


def train_with(
    series: Series,
    labels: Iterable[object],
    chosen: ArrayLike,
    *,
    context: Context | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """The model with these parameters for samples: one set, or one for each class."""
    return _native.train_with(
        choose_context(context), as_dataset(series, labels), chosen, **options
    )
