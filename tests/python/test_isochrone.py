"""Isochrone smoothing, on arrays and on files."""

import numpy as np
import pytest

import powertrain
from powertrain import io, isochrone
from support import GOLDEN, assert_same, needs, strip_tile, write_study


def test_the_table_is_the_originals():
    raster, lists = np.load(GOLDEN / "isochrone/i06.npy"), np.load(GOLDEN / "isochrone/i06.npz")
    grid = isochrone.Grid(raster[-2], raster[-1])
    masks = isochrone.masks_from_lists(grid, lists["array"], size=9)
    table = isochrone.to_table(grid, isochrone.smooth(raster[:-2], masks, sigma=2, edge="legacy"))
    wanted = np.load(GOLDEN / "isochrone/i06.expect.npy")
    np.testing.assert_allclose(table, wanted, rtol=2e-5, atol=1e-4, strict=True)


def test_lists_and_polygons_whole_or_in_pieces_give_one_mask():
    raster, lists = strip_tile()
    grid, counter = isochrone.Grid(raster[-2], raster[-1]), isochrone.DropCounter()
    assert (grid.height, grid.width) == (5, 6)
    assert list(grid.pivots) == list(grid.pivot_cells) == list(range(30))
    wanted = isochrone.masks_from_lists(grid, lists, size=9, counter=counter)
    assert counter.read() == isochrone.Dropped(cells=10, size_needed=11)

    masks = powertrain.default_context().zeros(isochrone.masks_shape(grid, size=9), np.uint32)
    isochrone.add_lists(grid, lists[:7], 0, masks)
    rings = {
        pivot: [(0, y), (6, y), (6, y + 1), (0, y + 1)]
        for pivot, y in enumerate(np.arange(30) // 6)
    }
    isochrone.add_polygons(grid, {pivot: [[rings[pivot]]] for pivot in range(7, 30)}, masks)
    assert_same(masks, wanted)
    geojson = {pivot: {"type": "Polygon", "coordinates": [ring]} for pivot, ring in rings.items()}
    assert_same(isochrone.masks_from_polygons(grid, geojson, size=9), wanted)
    masks.fill(255)
    assert_same(isochrone.masks_from_polygons(grid, geojson, out=masks), wanted)
    with pytest.raises(ValueError, match="not a Point"):
        isochrone.masks_from_polygons(grid, {0: {"type": "Point", "coordinates": (0, 0)}})


def test_a_study_goes_on_past_a_bad_tile_and_resumes(tmp_path):
    patterns = write_study(tmp_path, 3)
    (tmp_path / "lists_1.npy").write_text("broken")
    heard = []
    outcomes = io.smooth_isochrone_tiles(*patterns, jobs=2, on_tile=heard.append)
    assert [outcome.status for outcome in outcomes] == ["done", "failed", "done"]
    assert sorted(heard, key=lambda outcome: outcome.tile.name) == outcomes
    assert "lists_1.npy" in outcomes[1].error
    assert [io.is_finished(tile) for tile in io.find_isochrone_tiles(*patterns)] == [
        True,
        False,
        True,
    ]
    assert io.smooth_isochrone_tiles(*patterns)[0].status == "skipped"
    with pytest.raises(ZeroDivisionError):
        io.smooth_isochrone_tiles(*patterns, jobs=2, on_tile=lambda _: 1 / 0)


@needs("gdal")
def test_stored_masks_serve_in_place_of_lists(tmp_path):
    (tile,) = io.find_isochrone_tiles(*write_study(tmp_path, 1))
    report = io.store_isochrone_masks(tile.raster, tile.catchments, tmp_path / "masks.tif")
    assert (report.height, report.width, report.pivots, report.size) == (5, 6, 30, 31)
    io.smooth_isochrones(tile.raster, tile.catchments, tmp_path / "a.npy", sigma=2)
    io.smooth_isochrones(tile.raster, tmp_path / "masks.tif", tmp_path / "b.npy", sigma=2)
    assert_same(np.load(tmp_path / "b.npy"), np.load(tmp_path / "a.npy"))
