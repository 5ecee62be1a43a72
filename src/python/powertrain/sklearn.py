"""WLCSS as a scikit-learn classifier. It needs `pip install "powertrain[sklearn]"`."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from . import wlcss
from ._context import Context
from ._host import host_array
from ._types import NDArray

__all__ = ["WLCSSClassifier"]


def _arrays(X: Any) -> list[NDArray]:
    # A DataFrame iterates over its columns' names, and a Series of recordings over them.
    rows = X.to_numpy() if hasattr(X, "to_numpy") else X
    return [
        host_array(row.astype(float) if getattr(row, "dtype", "") == "O" else row) for row in rows
    ]


def _has_channels_first(arrays: list[NDArray]) -> bool:
    """Channels are along the axis that is the same in every series; of two, the shorter one."""
    shapes = {array.shape for array in arrays if array.ndim == 2}
    firsts, lasts = {shape[0] for shape in shapes}, {shape[1] for shape in shapes}
    return len(firsts) == 1 and (len(lasts) > 1 or min(firsts) < min(lasts))


def _without_padding(samples: NDArray) -> NDArray:
    if samples.ndim == 0:
        raise ValueError("expected a list of series, got one series; wrap it in a list")
    present = np.flatnonzero(~np.isnan(samples).all(axis=tuple(range(1, samples.ndim))))
    return samples[: present[-1] + 1 if present.size else 0]


class WLCSSClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gives a time series the class of its most similar template, by WLCSS.

    X is (series, samples), a 3-D array with channels, or a list of series of any lengths. NaN at
    the end of a series is padding. `fit` searches the whole `grid` on the device, so a
    GridSearchCV is needed only for the other parameters.

    Args:
        levels, templates, per_class, table: As for `wlcss.train`.
        grid: Rows of (reward, penalty, accepted), or n for `wlcss.make_grid(n)`. None takes as
            many as fit a fixed budget.
        channels: Whether a series has its channels "first", as in aeon, or "last". "auto" takes
            the axis that is the same in every training series, or of two the shorter one.
        context: None takes the default Context of whichever process does the work.

    Attributes:
        classes_: The labels, sorted.
        model_: The `wlcss.Model`, for `wlcss.spot` and `io.write_model`.
    """

    def __init__(
        self,
        levels: int = 64,
        templates: Literal["all", "one"] = "all",
        grid: ArrayLike | None = None,
        per_class: bool = False,
        table: ArrayLike | None = None,
        channels: Literal["auto", "first", "last"] = "auto",
        context: Context | None = None,
    ) -> None:
        self.levels = levels
        self.templates = templates
        self.grid = grid
        self.per_class = per_class
        self.table = table
        self.channels = channels
        self.context = context

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Quantises, picks templates, and searches for parameters and thresholds."""
        if self.channels not in ("auto", "first", "last"):
            raise ValueError(f"channels: expected auto, first or last, got {self.channels!r}")
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        arrays = _arrays(X)
        check_consistent_length(arrays, labels)
        automatic = self.channels == "auto"
        self._channels_first = (
            _has_channels_first(arrays) if automatic else self.channels == "first"
        )
        classes, indices = np.unique(labels, return_inverse=True)
        names = [str(label) for label in classes]
        self.model_ = wlcss.train(
            self._series(arrays),
            [names[index] for index in indices],
            context=self.context,
            levels=self.levels,
            templates=self.templates,
            grid=wlcss.make_grid(int(self.grid))
            if isinstance(self.grid, int | np.integer)
            else self.grid,
            per_class=self.per_class,
            table=self.table,
        )
        self.classes_: NDArray = classes
        # The model sorts numeric labels by value, where NumPy sorts strings by their letters.
        self._class_of_gesture: NDArray = np.array(
            [names.index(label) for label in self.model_.labels]
        )
        return self

    def predict(self, X: Any) -> NDArray:
        """The label of each series."""
        check_is_fitted(self)
        predictions = wlcss.classify(self.model_, self._series(_arrays(X)), context=self.context)
        gestures = [prediction.gesture for prediction in predictions]
        return self.classes_.take(self._class_of_gesture.take(gestures))

    def decision_function(self, X: Any) -> NDArray:
        """(series, classes) of scores, the highest for the predicted class.

        They are similarities, at most 1. With two classes it is the second's less the first's.
        """
        check_is_fitted(self)
        scores = wlcss.similarities(self.model_, self._series(_arrays(X)), context=self.context)
        if len({gesture.parameters for gesture in self.model_.classes}) > 1:
            thresholds = np.array([gesture.threshold for gesture in self.model_.classes])
            scores = (scores - thresholds) / np.maximum(1 - thresholds, 1e-6)
        scores = scores[:, np.argsort(self._class_of_gesture)]
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _series(self, arrays: list[NDArray]) -> list[NDArray]:
        return [_without_padding(array.T if self._channels_first else array) for array in arrays]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
