"""Gesture recognition with the warping longest common subsequence, in exact integers.

A series is an array of (samples) or (samples, channels), and functions take lists of them. The
scikit-learn estimator is `powertrain.sklearn.WLCSSClassifier`.
"""

from ._model import (
    ClassifyOptions,
    ClassResult,
    Evaluation,
    Gesture,
    Model,
    Prediction,
    Quantiser,
    Validation,
    check_model,
    classify,
    evaluate,
    fit_quantiser,
    quantise,
    similarities,
)
from ._score import (
    DeviceSeries,
    Parameters,
    ScoreOptions,
    Series,
    score,
    score_shape,
    trace,
    trace_shape,
)
from ._spot import Hit, SpotOptions, Spotter, spot
from ._train import (
    Dataset,
    TrainOptions,
    fitness,
    fittest,
    make_grid,
    search_grid,
    train,
    train_with,
)

__all__ = [
    "ClassResult",
    "ClassifyOptions",
    "Dataset",
    "DeviceSeries",
    "Evaluation",
    "Gesture",
    "Hit",
    "Model",
    "Parameters",
    "Prediction",
    "Quantiser",
    "ScoreOptions",
    "Series",
    "SpotOptions",
    "Spotter",
    "TrainOptions",
    "Validation",
    "check_model",
    "classify",
    "evaluate",
    "fit_quantiser",
    "fitness",
    "fittest",
    "make_grid",
    "quantise",
    "score",
    "score_shape",
    "search_grid",
    "similarities",
    "spot",
    "trace",
    "trace_shape",
    "train",
    "train_with",
]
