"""Models, and the classes that they give to series."""

from collections.abc import Iterable, Sequence
from dataclasses import field
from typing import TypedDict, Unpack

from .. import _native
from .._context import Context
from .._operation import choose_context
from .._records import record
from .._types import NDArray, Progress
from ._score import Parameters, Series


@record
class Quantiser:
    """Maps each channel's values from `low` to `high` onto the levels 0 to `levels - 1`."""

    levels: int
    low: list[float]
    high: list[float]


@record
class SpotValidation:
    """How spotting did on the training events, each with its own template left out."""

    events: int = 0
    background: int = 0
    """The samples between them; 0 if they were cut examples, joined by made-up rest."""
    precision: float = 0
    recall: float = 0
    f1: float = 0


@record
class Frames:
    """How a model makes frames of `step` samples, and finds gestures among them."""

    step: int
    cuts: list[list[float]] = field(repr=False)
    """For each channel's mean, then for its mean change. A level counts the cuts below a value."""
    parameters: Parameters
    quiet: int
    """A frame within this distance of each of the 4 before it earns a hit nothing."""
    threshold: int
    """The least gain of a hit."""
    validation: SpotValidation = field(default_factory=SpotValidation)


@record
class Gesture:
    """One class of a model."""

    label: str
    parameters: Parameters
    threshold: float
    """The similarity below which `classify` can reject a series."""
    templates: list[NDArray] = field(repr=False)
    """Levels of frames if the model has frames, else of samples."""
    spot_thresholds: list[int] = field(repr=False, default_factory=list)
    """Without frames: for each template, the least trace value that `spot` reports."""
    raw_templates: list[NDArray] = field(repr=False, default_factory=list)
    """With frames: templates of samples, if `classify` is to compare those."""


@record
class Validation:
    """How a model did on its training examples, each with its own template left out."""

    examples: int = 0
    accuracy: float = 0
    f1: float = 0


@record
class Model:
    """Plain data, which pickles. `powertrain.io.write_model` saves it as JSON."""

    quantiser: Quantiser
    classes: list[Gesture]
    table: NDArray | None = None
    validation: Validation = field(default_factory=Validation)
    frames: Frames | None = None
    columns: Sequence[str] = ()
    """The channels' names, if the training file gave them."""
    rate: float | None = None
    """The samples in a second, likewise."""
    blend: Parameters | None = None
    """With raw templates: `classify` also compares the frames, under these, and averages."""

    @property
    def channels(self) -> int:
        return len(self.quantiser.low)

    @property
    def labels(self) -> list[str]:
        return [gesture.label for gesture in self.classes]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and _native.models_are_equal(self, other)


@record
class Prediction:
    """`gesture` is an index into the model's classes, even if the series is rejected."""

    gesture: int
    similarity: float
    rejected: bool


@record
class ClassResult:
    label: str
    confusion: list[int]
    """How many series of this label were given each class, and last how many were rejected."""
    precision: float
    recall: float
    f1: float


@record
class Evaluation:
    """A rejected series counts as wrong. `f1` is the mean over the classes that occur."""

    correct: int
    accuracy: float
    f1: float
    classes: list[ClassResult]


class ClassifyOptions(TypedDict, total=False):
    reject: bool
    progress: Progress | None


def fit_quantiser(series: Series, levels: int = 64) -> Quantiser:
    """A quantiser that spans the range of each channel."""
    return _native.fit_quantiser(series, levels)


def quantise(quantiser: Quantiser, series: Series) -> list[NDArray]:
    """Real samples as levels, which `score` takes."""
    return _native.quantise(quantiser, series)


def frame_levels(frames: Frames, series: Series) -> list[NDArray]:
    """Real samples as frames of levels, as the templates of a model with these frames are."""
    return _native.frame_levels(frames, series)


def check_model(model: Model) -> None:
    """Raises ValueError if the parts of a model that you made or changed do not fit together."""
    _native.check_model(model)


def classify(
    model: Model,
    series: Series,
    *,
    context: Context | None = None,
    **options: Unpack[ClassifyOptions],
) -> list[Prediction]:
    """Gives each series the class of the most similar template.

    Args:
        reject: Rejects a series whose similarity is below its class's threshold.
        progress: Hears (done, total).
    """
    return _native.classify(choose_context(context), model, series, **options)


def similarities(model: Model, series: Series, *, context: Context | None = None) -> NDArray:
    """float64 (series, classes): the similarity, at most 1, to each class's nearest template."""
    return _native.similarities(choose_context(context), model, series)


def evaluate(
    model: Model, predictions: Iterable[Prediction], labels: Iterable[object]
) -> Evaluation:
    """Accuracy, F1 and the confusion matrix of predictions against the true labels."""
    return _native.evaluate(model, predictions, [str(label) for label in labels])
