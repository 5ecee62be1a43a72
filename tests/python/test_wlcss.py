"""Gestures, on arrays, on files and through scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import powertrain
from powertrain import io, wlcss
from powertrain.sklearn import WLCSSClassifier
from support import GOLDEN, ROOT, assert_same, gestures

GRID = wlcss.make_grid([4, 8], [1, 3], [0, 3, 6])


@pytest.fixture(scope="module")
def model():
    return wlcss.train(*gestures(), grid=GRID)


def test_scores_and_traces_are_the_originals(tmp_path):
    files = [GOLDEN / "wlcss" / f"w00.{part}.csv" for part in ("templates", "streams")]
    templates, streams = map(io.read_integer_series, files)
    sets = io.read_parameters(GOLDEN / "wlcss/w00.params.csv")
    wanted = np.load(GOLDEN / "wlcss/w00.expect.npy")
    assert_same(wlcss.score(templates, streams, sets), wanted)
    assert_same(wlcss.score(templates, streams, wlcss.Parameters(*sets[1])), wanted[1:2])
    on_device = wlcss.DeviceSeries(stream.astype(float) for stream in streams)
    assert (len(on_device), on_device.samples) == (len(streams), sum(map(len, streams)))
    assert_same(
        wlcss.trace(templates, on_device, sets), np.load(GOLDEN / "wlcss/w00_trace.expect.npy")
    )
    patterns = wlcss.DeviceSeries(templates)
    assert wlcss.score_shape(patterns, on_device, len(sets)) == wanted.shape
    assert wlcss.trace_shape(patterns, on_device, 2) == (2, len(templates), on_device.samples)
    assert io.score_series(*files, tmp_path / "out.npy", sets).shape == wanted.shape
    assert_same(np.load(tmp_path / "out.npy"), wanted)


def test_a_table_has_a_row_for_each_symbol_of_the_template(tmp_path):
    (tmp_path / "table.csv").write_text("0,3\n5,0\n")
    table = io.read_distance_table(tmp_path / "table.csv")
    assert int(wlcss.score([[0]], [[1]], (1, 1, 0), table=table)[0, 0, 0]) == -3


@pytest.mark.parametrize(
    ("streams", "sets", "message"),
    [
        ([[1, 2.5]], (1, 0, 0), "series 0: .*2.5"),
        ([[1], [2**40]], (1, 0, 0), "series 1"),
        ([1, 2, 3], (1, 0, 0), "a list of series"),
        ([[1], [[1, 2]]], (1, 0, 0), "series 1 has 2 channels"),
        ([[1]], (1, 0), "rows of"),
    ],
)
def test_wrong_series_are_named(streams, sets, message):
    with pytest.raises(ValueError, match=message):
        wlcss.score([[1]], streams, sets)


def test_a_model_classifies_new_series(model):
    series, labels = gestures(seed=1)
    predictions = wlcss.classify(model, series)
    assert [model.labels[prediction.gesture] for prediction in predictions] == labels
    assert wlcss.evaluate(model, predictions, labels).classes[0].confusion == [6, 0, 0, 0]
    assert list(wlcss.similarities(model, series).max(axis=1)) == [
        one.similarity for one in predictions
    ]
    assert wlcss.fit_quantiser(gestures()[0]) == model.quantiser
    first, example = model.classes[0], gestures()[0][:1]
    assert_same(wlcss.quantise(model.quantiser, example)[0], first.raw_templates[0])
    assert_same(wlcss.frame_levels(model.frames, example)[0], first.templates[0])


def test_a_model_is_plain_data(model):
    assert io.model_from_json(io.model_to_json(model)) == model
    changed = pickle.loads(pickle.dumps(model))
    assert changed == model
    changed.classes[0].raw_templates.pop()
    assert changed != model
    with pytest.raises(ValueError):
        wlcss.check_model(changed)


def test_spotting_whole_in_pieces_and_from_a_file(model, tmp_path):
    rest = np.full(40, 0.0)
    recording = np.concatenate([part for one in gestures(1)[0] for part in (rest, one)] + [rest])
    traces = []
    hits = wlcss.spot(model, recording, threshold=0.3, on_traces=traces.append)
    assert [model.labels[hit.gesture] for hit in hits] == ["bump", "dip", "ramp"]
    assert np.concatenate(traces, axis=1).shape == (18, len(recording))
    spotter = wlcss.Spotter(model, threshold=0.3)
    assert spotter.delay > 0
    assert spotter.push(recording[:50]) + spotter.push(recording[50:]) + spotter.finish() == hits
    with pytest.raises(ValueError, match="samples, 1"):
        spotter.push(np.zeros((4, 2)))

    paths = [tmp_path / name for name in ("model.json", "recording.npy", "hits.csv")]
    io.write_model(paths[0], model)
    np.save(paths[1], recording)
    heard = []
    report = io.spot_gestures(*paths, threshold=0.3, on_hit=lambda hit, _: heard.append(hit))
    assert (report.samples, report.hits, heard) == (len(recording), 3, hits)


def test_a_recording_trains_from_events_or_from_a_label_for_each_sample():
    rest = np.zeros(25)
    series, labels = gestures()
    samples = np.concatenate([part for one in series for part in (rest, one)])
    ends = np.cumsum([len(rest) + len(one) for one in series]) - 1
    events = [
        (end + 1 - len(one), end, y) for end, one, y in zip(ends, series, labels, strict=True)
    ]
    per_sample = np.full(len(samples), None)
    for start, end, label in events:
        per_sample[start : end + 1] = label
    model = wlcss.train_recording(samples, events)
    assert model.frames.validation.background == 18 * 25
    table = pd.DataFrame(events, columns=["start", "end", "label"])[["label", "end", "start"]]
    for same in (per_sample, pd.Series(per_sample).fillna(np.nan), table):
        assert wlcss.train_recording(samples[:, None], same) == model
    idle = [label or 0 for label in per_sample]
    result = wlcss.evaluate_hits(wlcss.spot(model, samples), idle, null_labels=[0])
    assert (result.events, result.f1, result.classes[0].label) == (18, 1, "bump")
    assert wlcss.evaluate_hits(events[:9], events).recall == 0.5
    with pytest.raises(ValueError, match="convert times"):
        wlcss.train_recording(samples, [(0.5, 1.25, "bump")])


def test_the_model_on_the_page_opens(tmp_path):
    page = (ROOT / "docs/gestures.md").read_text()
    (tmp_path / "model.json").write_text(page.split("```json")[1].split("```")[0])
    assert io.read_model(tmp_path / "model.json").frames.step == 2


def test_reading_warns_of_what_it_mends(tmp_path):
    (tmp_path / "data.csv").write_bytes("é,1,,3\n".encode("latin-1"))
    with pytest.warns(powertrain.PowertrainWarning, match="interpolated 1 sample"):
        series, labels = io.read_dataset(tmp_path / "data.csv", encoding="latin1")
    assert (list(series[0]), labels) == ([1, 2, 3], ["é"])


def test_training_and_classifying_files(model, tmp_path):
    data, saved = tmp_path / "data.csv", tmp_path / "model.json"
    lines = [";".join([label, *map(str, one)]) for one, label in zip(*gestures(), strict=True)]
    data.write_text("\n".join(lines))
    assert wlcss.train(*io.read_dataset(data, separator=";", label="first"), grid=GRID) == model
    assert io.train_gestures(data, saved, grid=GRID).model == io.read_model(saved) == model
    assert io.classify_gestures(saved, data).evaluation.accuracy == 1


@pytest.mark.parametrize("per_class", [False, True])
@pytest.mark.parametrize("labels", [(10, 2, -1), ("10", "2", "-1"), (True, False, False)])
def test_the_estimator_returns_the_labels_that_it_was_given(labels, per_class):
    estimator = WLCSSClassifier(grid=GRID, per_class=per_class).fit(*gestures(labels=labels))
    series, wanted = gestures(labels=labels, seed=1)
    assert_same(estimator.predict(series), wanted)
    scores = estimator.decision_function(series)
    best = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
    assert_same(estimator.classes_[best], wanted)
    probabilities = estimator.predict_proba(series)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert_same(estimator.classes_[probabilities.argmax(axis=1)], wanted)


def test_the_estimator_takes_padding_and_channels_on_either_axis(model):
    series, labels = gestures()
    padded = np.array([np.pad(one, (0, 24 - len(one)), constant_values=np.nan) for one in series])
    for X in (padded, padded[:, None], padded[..., None], [one[None] for one in series]):
        assert WLCSSClassifier(grid=GRID).fit(X, labels).model_ == model


def test_the_estimator_takes_a_nested_table(model):
    series, labels = gestures()
    table = pd.DataFrame({"x": [pd.Series(one) for one in series]})
    assert WLCSSClassifier(grid=GRID).fit(table, labels).model_ == model


@pytest.mark.filterwarnings("ignore")
def test_the_estimator_passes_scikit_learns_checks():
    estimator = WLCSSClassifier(grid=((8, 1, 2), (8, 1, 8)), features="raw")
    # Series may have any length, and NaN is padding.
    exempt = {
        "check_classifiers_train",
        "check_n_features_in_after_fitting",
        "check_estimators_nan_inf",
    }
    results = check_estimator(estimator, on_fail=None)
    assert {one["check_name"] for one in results if one["status"] == "failed"} <= exempt


def test_the_estimator_works_with_scikit_learns_tools():
    series, labels = gestures()
    estimator = WLCSSClassifier(grid=GRID, context=powertrain.default_context())
    with pytest.raises(NotFittedError):
        estimator.predict(series)
    assert clone(estimator).context is estimator.context
    assert list(cross_val_score(estimator, series, labels, cv=2)) == [1, 1]
    search = GridSearchCV(WLCSSClassifier(grid=4), {"levels": [16, 32]}, cv=2, error_score="raise")
    best = pickle.loads(pickle.dumps(search.fit(series, labels).best_estimator_))
    assert best.model_.quantiser.levels == search.best_params_["levels"]
    assert best.score(*gestures(seed=1)) == 1
