"""WLCSS as a scikit-learn classifier. It needs `pip install "powertrain[sklearn]"`."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from . import wlcss
from ._context import Context
from ._host import host_array
from ._types import NDArray

__all__ = ["WLCSSClassifier"]

_SHARPNESS = 6


def _is_nested(rows: Any) -> bool:
    """Whether it is sktime's table with a series in each cell."""
    return (
        isinstance(rows, np.ndarray)
        and rows.ndim == 2
        and rows.size > 0
        and np.ndim(rows[0, 0]) == 1
    )


def _arrays(X: Any) -> list[NDArray]:
    """Each series as an array. Those of a nested table have their channels first."""
    # A DataFrame iterates over its columns' names, and a Series of recordings over them.
    rows = X.to_numpy() if hasattr(X, "to_numpy") else X
    if _is_nested(rows):
        return [np.array([np.asarray(cell, float) for cell in row]) for row in rows]
    is_list = isinstance(rows, list | tuple) or (
        getattr(rows, "ndim", 0) == 1 and rows.dtype == "O"
    )
    if not is_list or len(rows) == 0:
        return list(host_array(check_array(rows, allow_nd=True, ensure_all_finite="allow-nan")))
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

    X is (series, samples), a 3-D array with channels, a list of series of any lengths, or
    sktime's nested DataFrame. NaN at the end of a series is padding. `fit` searches the whole
    `grid` on the device, so a GridSearchCV is needed only for the other parameters.

    Args:
        levels, templates, per_class, table, features, step: As for `wlcss.train`.
        grid: Rows of (reward, penalty, accepted), or n for `wlcss.make_grid(n)`. None takes as
            many as fit a fixed budget, and uses frames too.
        channels: Whether a series has its channels "first", as in aeon, or "last". "auto" takes
            the axis that is the same in every training series, or of two the shorter one.
        context: None takes the default Context of whichever process does the work.

    Attributes:
        classes_: The labels, sorted.
        n_features_in_: The extent of the first series' first axis. Later ones may differ.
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
        features: Literal["frames", "raw"] = "frames",
        step: int | None = None,
    ) -> None:
        self.levels = levels
        self.templates = templates
        self.grid = grid
        self.per_class = per_class
        self.table = table
        self.channels = channels
        self.context = context
        self.features = features
        self.step = step

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Quantises, picks templates, and searches for parameters and thresholds."""
        if self.channels not in ("auto", "first", "last"):
            raise ValueError(f"channels: expected auto, first or last, got {self.channels!r}")
        if y is None:
            raise ValueError("WLCSSClassifier requires y to be passed, but the target y is None")
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        arrays = _arrays(X)
        check_consistent_length(arrays, labels)
        automatic = self.channels == "auto"
        self._channels_first = (
            _has_channels_first(arrays) if automatic else self.channels == "first"
        ) or _is_nested(X.to_numpy() if hasattr(X, "to_numpy") else X)
        self.n_features_in_ = len(arrays[0])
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
            features=self.features,
            step=self.step,
        )
        self.classes_: NDArray = classes
        # The model sorts numeric labels by value, where NumPy sorts strings by their letters.
        self._class_of_gesture: NDArray = np.array(
            [names.index(label) for label in self.model_.labels]
        )
        return self

    def predict(self, X: Any) -> NDArray:
        """The label of each series."""
        scores = self._scores(X)
        return np.asarray(self.classes_.take(scores.argmax(axis=1)))

    def predict_proba(self, X: Any) -> NDArray:
        """(series, classes): a softmax of the similarities.

        Its scale is how far training examples lie from a perfect match. For probabilities that
        match observed frequencies, wrap the estimator in a `CalibratedClassifierCV`.
        """
        scores = self._scores(X)
        spread = 1.0 if self._has_own_parameters() else max(1 - self._thresholds().mean(), 1e-3)
        weights = np.exp(_SHARPNESS * (scores - scores.max(axis=1, keepdims=True)) / spread)
        probabilities: NDArray = weights / weights.sum(axis=1, keepdims=True)
        return probabilities

    def decision_function(self, X: Any) -> NDArray:
        """(series, classes) of scores, the highest for the predicted class.

        They are similarities, at most 1. With two classes it is the second's less the first's.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _has_own_parameters(self) -> bool:
        return len({gesture.parameters for gesture in self.model_.classes}) > 1

    def _thresholds(self) -> NDArray:
        return np.array([gesture.threshold for gesture in self.model_.classes])

    def _scores(self, X: Any) -> NDArray:
        """What `wlcss.classify` ranks the classes by, in the order of `classes_`."""
        check_is_fitted(self)
        scores = wlcss.similarities(self.model_, self._series(_arrays(X)), context=self.context)
        if self._has_own_parameters():
            scores = (scores - self._thresholds()) / np.maximum(1 - self._thresholds(), 1e-6)
        return scores[:, np.argsort(self._class_of_gesture)]

    def _series(self, arrays: list[NDArray]) -> list[NDArray]:
        return [_without_padding(array.T if self._channels_first else array) for array in arrays]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
