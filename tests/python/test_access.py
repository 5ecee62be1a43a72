"""Accessibility, on arrays and on files."""

import numpy as np
import pytest

from pages.accessibility import make_files
from powertrain import io, isochrone
from support import assert_same, needs, run_page

STREET = [(0, 0), (100, 0), (200, 0)], [(0, 1), (1, 2)], [60, 120]


@needs("gdal")
def test_the_page_on_accessibility(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_files(tmp_path)
    run_page("accessibility.md", {})


def test_bands_run_by_value_statistic_and_limit():
    network = isochrone.Network(*STREET)
    values = np.ma.masked_equal([[1, 2, 4], [0, -1, 5]], -1)
    options = {"minutes": [1, 3], "stats": ["count", "nearest"]}
    with pytest.warns(match="1 of 2 points is not placed"):
        bands = isochrone.access(network, [(0, 0), (0, 900)], STREET[0], values, **options)
    assert_same(bands[:, 0], np.float32([2, 3, 0, 1, 2, 3]))
    assert np.isnan(bands[:, 1]).all()
    assert isochrone.band_names(["a"], **options) == ["a_count_1", "a_count_3", "a_nearest"]
    shares = isochrone.access(
        network, STREET[0], [(0, 0)], [6], minutes=1, stats="2sfca", demand=STREET[0]
    )
    assert_same(shares, np.float32([[3, 3, 0]]))
    with pytest.raises(ValueError, match="check the CRS"):
        isochrone.travel_times(network, [(9000, 0)], STREET[0])


def test_masks_from_friction_stop_at_a_barrier():
    place = (0, 80, 0, 0, 0, -80)
    friction = isochrone.Friction([[4.8, 4.8, 0, 4.8, 4.8, 4.8]], place, units="km/h")
    masks = isochrone.masks_from_travel(friction, (1, 6), place, minutes=2)
    assert masks.shape == (1, 6, 5, 1)
    means = isochrone.smooth([[[1, 3, 50, 10, 20, 30]]], masks, sigma=1e6)
    np.testing.assert_allclose(np.ravel(means), [2, 2, np.nan, 20, 20, 20], rtol=1e-6)


@needs("gdal")
def test_a_batch_shares_one_network_and_notices_a_change_to_it(tmp_path):
    make_files(tmp_path)
    (tmp_path / "people.tif").rename(tmp_path / "tile_1.tif")
    patterns = [tmp_path / name for name in ("tile_{}.tif", "edges.csv", "out_{}.tif")]

    def status(**options):
        options |= {"nodes": tmp_path / "nodes.csv", "minutes": 3, "no_ids": True}
        return io.smooth_isochrone_tiles(*patterns, **options)[0].status

    assert [status(), status(), status(speed=9), status(speed=9)] == ["done", "skipped"] * 2
    with (tmp_path / "nodes.csv").open("a") as nodes:
        nodes.write("99,24.9,60.1\n")
    assert status(speed=9) == "done"
