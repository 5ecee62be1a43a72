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
        grid: Rows of (reward, penalty, accepted); by default as many as fit a fixed budget.
        per_class: Gives each class parameters of its own.
        table: Distances, as for `score`, for series of symbols.
        progress: Hears (done, total).
    """
    return _native.train(choose_context(context), as_dataset(series, labels), **options)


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
    """The model with these parameters: one set, or one for each class."""
    return _native.train_with(
        choose_context(context), as_dataset(series, labels), chosen, **options
    )
