"""Time series and gesture models in files, and whole jobs on them."""

from collections.abc import Callable, Sequence
from typing import Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from .. import _native, wlcss
from .._context import Context
from .._operation import choose_context
from .._records import record
from .._types import JobOptions, NDArray, Progress, Shape, StrPath
from ._writing import WriteOptions


class SeriesOptions(TypedDict, total=False):
    channels: int | None
    separator: str | None


class DatasetOptions(SeriesOptions, total=False):
    label: Literal["first", "last", "none"] | None
    rows: Literal["series", "samples"] | None
    label_file: StrPath | None
    known_labels: Sequence[str]


class ScoreSeriesOptions(wlcss.ScoreOptions, SeriesOptions, JobOptions, WriteOptions, total=False):
    trace: bool


class TrainGesturesOptions(wlcss.TrainOptions, DatasetOptions, total=False):
    pass


class ClassifyGesturesOptions(wlcss.ClassifyOptions, DatasetOptions, total=False):
    pass


class SpotGesturesOptions(wlcss.SpotOptions, total=False):
    columns: Sequence[str]
    separator: str | None
    plot: StrPath | None
    truth: StrPath | None
    on_hit: Callable[[wlcss.Hit, str], object] | None
    progress: Progress | None


@record
class ScoreSeriesReport:
    shape: Shape


@record
class TrainGesturesReport:
    """The model, and how many examples and parameter sets it came from."""

    model: wlcss.Model
    examples: int
    sets: int


@record
class ClassifyGesturesReport:
    """Predictions index `labels`. There is an evaluation if the data has labels."""

    labels: list[str]
    predictions: list[wlcss.Prediction]
    evaluation: wlcss.Evaluation | None


@record
class SpotEvaluation:
    """How the hits compare with the true gestures."""

    gestures: int
    correct: int
    precision: float
    recall: float


@record
class SpotGesturesReport:
    """There is an evaluation if `truth` was given."""

    samples: int
    hits: int
    evaluation: SpotEvaluation | None


def read_dataset(path: StrPath, **options: Unpack[DatasetOptions]) -> wlcss.Dataset:
    """(series, labels) from a CSV, TSV, .ts or .npy file. What is left out is worked out.

    Args:
        channels: The values in a sample.
        separator: Between the cells of a CSV file.
        label: The column of the labels: "first", "last" or "none".
        rows: What a line is: a whole "series", or one of the "samples".
        label_file: One label a line, for series that have none.
        known_labels: They tell a column of numeric labels from a column of samples.
    """
    return _native.read_dataset(path, **options)


def read_integer_series(path: StrPath, **options: Unpack[SeriesOptions]) -> list[NDArray]:
    """One series of whole numbers a line, or a row of a .npy file."""
    return _native.read_integer_series(path, **options)


def read_parameters(path: StrPath) -> NDArray:
    """int32 (sets, 3) from one `reward,penalty,accepted` a line."""
    return _native.read_parameters(path)


def read_distance_table(path: StrPath) -> NDArray:
    """A square table of distances between symbols."""
    return _native.read_distance_table(path)


def read_model(path: StrPath) -> wlcss.Model:
    """A model from its JSON file."""
    return _native.read_model(path)


def write_model(path: StrPath, model: wlcss.Model) -> None:
    """Saves a model as JSON, which the command line and the C++ library read too."""
    _native.write_model(path, model)


def model_to_json(model: wlcss.Model) -> str:
    """The text that `write_model` saves."""
    return _native.model_to_json(model)


def model_from_json(text: str) -> wlcss.Model:
    """The model in the text of `model_to_json`."""
    return _native.model_from_json(text)


def score_series(
    templates: StrPath,
    streams: StrPath,
    output: StrPath,
    sets: ArrayLike,
    *,
    context: Context | None = None,
    **options: Unpack[ScoreSeriesOptions],
) -> ScoreSeriesReport:
    """`wlcss.score`, or with `trace=True` `wlcss.trace`, into a .npy file of any size."""
    context = choose_context(context)
    return _native.score_series(context, templates, streams, output, sets=sets, **options)


def train_gestures(
    data: StrPath,
    model: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[TrainGesturesOptions],
) -> TrainGesturesReport:
    """`wlcss.train` from a file to a model file, with its keywords and `read_dataset`'s."""
    return _native.train_gestures(choose_context(context), data, model, **options)


def classify_gestures(
    model: StrPath,
    data: StrPath,
    output: StrPath | None = None,
    *,
    context: Context | None = None,
    **options: Unpack[ClassifyGesturesOptions],
) -> ClassifyGesturesReport:
    """`wlcss.classify` on a file. `output` gets the labels and similarities as CSV."""
    return _native.classify_gestures(choose_context(context), model, data, output, **options)


def spot_gestures(
    model: StrPath,
    recording: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[SpotGesturesOptions],
) -> SpotGesturesReport:
    """`wlcss.spot` on a recording of any length, into a CSV file of start, end, label and score.

    Args:
        columns: The CSV columns that are the model's channels, by name or by number from "1".
        plot: Where to draw the signal, the traces and the hits as SVG.
        truth: A CSV file of the true gestures, `start,end,label`, to measure the hits against.
        on_hit: Hears of each hit and its label as soon as it is certain.
    """
    return _native.spot_gestures(choose_context(context), model, recording, output, **options)
