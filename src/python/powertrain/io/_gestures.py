"""Time series and gesture models in files, and whole jobs on them."""

import warnings
from collections.abc import Callable, Sequence
from typing import Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from .. import _native, wlcss
from .._context import Context
from .._errors import PowertrainWarning
from .._operation import choose_context
from .._records import record
from .._types import JobOptions, NDArray, Progress, Shape, StrPath
from ._writing import WriteOptions


class SeriesOptions(TypedDict, total=False):
    channels: int | None
    separator: str | None
    encoding: str


class DatasetOptions(SeriesOptions, total=False):
    label: Literal["first", "last", "none"] | None
    rows: Literal["series", "samples"] | None
    label_file: StrPath | None
    known_labels: Sequence[str]
    columns: Sequence[str]
    known_columns: Sequence[str]
    null_labels: Sequence[str]
    rate: float | None
    on_warning: Callable[[str], object] | None


class ExportModelOptions(WriteOptions, total=False):
    prefix: str


class ScoreSeriesOptions(wlcss.ScoreOptions, SeriesOptions, JobOptions, WriteOptions, total=False):
    trace: bool


class TrainGesturesOptions(wlcss.TrainOptions, DatasetOptions, WriteOptions, total=False):
    truth: StrPath | None
    truth_unit: Literal["samples", "time"] | None


class ClassifyGesturesOptions(wlcss.ClassifyOptions, DatasetOptions, WriteOptions, total=False):
    pass


class SpotGesturesOptions(wlcss.SpotOptions, WriteOptions, total=False):
    columns: Sequence[str]
    separator: str | None
    plot: StrPath | None
    truth: StrPath | None
    on_hit: Callable[[wlcss.Hit, str], object] | None
    progress: Progress | None
    truth_unit: Literal["samples", "time"] | None
    encoding: str
    null_labels: Sequence[str]
    rate: float | None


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
class ExportModelReport:
    """What a spotter takes of RAM, and what the model's tables take of flash."""

    prefix: str
    state_bytes: int
    constant_bytes: int


@record
class SpotGesturesReport:
    """There is an evaluation if `truth` was given, or the recording has labels."""

    samples: int
    hits: int
    evaluation: wlcss.SpotEvaluation | None


def read_dataset(path: StrPath, **options: Unpack[DatasetOptions]) -> wlcss.Dataset:
    """(series, labels) from a CSV, TSV, .ts, ARFF or .npy file. What is left out is worked out.

    Args:
        channels: The values in a sample.
        separator: Between the cells of a CSV file.
        label: The column of the labels: "first", "last" or "none".
        rows: What a line is: a whole "series", or one of the "samples".
        label_file: One label a line, for series that have none.
        known_labels: They tell a column of numeric labels from a column of samples.
        columns: The channels among the columns of samples, by name or by number from "1".
        known_columns: A model's names for them, which may come in any order.
        null_labels: Labels that mean background, as an empty one, null, none and NaN do.
        rate: Resamples to so many samples a second, by the file's clock.
        encoding: Of text without a byte order mark, if it is not UTF-8.
        on_warning: Hears of what was mended or left out, in place of `warnings.warn`.
    """
    heard: list[str] = []
    options["on_warning"] = options.get("on_warning") or heard.append
    dataset = _native.read_dataset(path, **options)
    for message in heard:
        warnings.warn(message, PowertrainWarning, stacklevel=2)
    return dataset


def read_integer_series(path: StrPath, **options: Unpack[SeriesOptions]) -> list[NDArray]:
    """One series of whole numbers a line, or a row of a .npy file."""
    return _native.read_integer_series(path, **options)


def read_parameters(path: StrPath, **options: Unpack[SeriesOptions]) -> NDArray:
    """int32 (sets, 3) from one `reward,penalty,accepted` a line."""
    return _native.read_parameters(path, **options)


def read_distance_table(path: StrPath, **options: Unpack[SeriesOptions]) -> NDArray:
    """A square table of distances between symbols."""
    return _native.read_distance_table(path, **options)


def read_model(path: StrPath) -> wlcss.Model:
    """A model from its JSON file."""
    return _native.read_model(path)


def write_model(path: StrPath, model: wlcss.Model, **options: Unpack[WriteOptions]) -> None:
    """Saves a model as JSON, which the command line and the C++ library read too."""
    _native.write_model(path, model, **options)


def export_model(
    path: StrPath, model: wlcss.Model, **options: Unpack[ExportModelOptions]
) -> ExportModelReport:
    """Writes one C99 header that takes a sample at a time and gives the hits of `wlcss.spot`.

    Args:
        prefix: Begins every name in the header; by default the file's name.
    """
    return _native.export_model(path, model, **options)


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
    """`wlcss.train` from a file to a model file, with its keywords and `read_dataset`'s.

    Args:
        truth: A CSV file of `start,end,label`: the data is then a recording with these events.
        truth_unit: "samples" or "time". By default they are times if one has a fraction.
    """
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
        columns, null_labels, rate, separator, encoding: As for `read_dataset`.
        plot: Where to draw the signal, the traces and the hits as SVG.
        truth: A CSV file of the true gestures, `start,end,label`, to measure the hits against.
            Without one, a column of labels serves.
        truth_unit: As for `train_gestures`.
        on_hit: Hears of each hit and its label as soon as it is certain.
    """
    return _native.spot_gestures(choose_context(context), model, recording, output, **options)
