"""Masks, metadata and processes, for the raster functions."""

import math
import multiprocessing

import numpy as np
import pytest

import powertrain
from powertrain import io
from support import assert_same, needs


def test_masked_samples_stay_out_of_means_and_blends():
    heights = np.ma.masked_equal(np.int16([[100, -9, -9, -9], [100, 103, -9, -9]]), -9)
    assert powertrain.downsample(heights).tolist() == [[101, None]]
    assert powertrain.pyramid(heights, min_size=1)[-1].tolist() == [[101]]
    assert powertrain.transform(heights, math.pi).tolist() == heights[::-1, ::-1].tolist()
    with pytest.raises(ValueError, match="out:"):
        powertrain.downsample(heights, out=np.empty((1, 2), np.int16))


def test_masked_bytes_may_take_every_value():
    half = powertrain.downsample(np.ma.array(np.uint8([[0, 0, 255, 7]]), mask=[[0, 0, 0, 1]]))
    assert half.dtype == np.uint8 and half.tolist() == [[0, 255]]


@needs("gdal")
def test_a_masked_array_is_written_with_its_mask_or_as_nodata(tmp_path):
    path, pixels = tmp_path / "a.tif", np.ma.masked_equal(np.int64([[2**40, 5]]), 5)
    io.write_raster(path, pixels)
    assert_same(io.read_raster(path).mask, np.uint8([[255, 0]]))
    io.write_raster(path, pixels, io.RasterMetadata(nodata=-1))
    assert_same(io.read_raster(path).pixels, np.int64([[2**40, -1]]))


@needs("gdal")
def test_control_points_and_domains_make_the_round_trip(tmp_path):
    points, domains = [io.ControlPoint("1", 2, 3, 20, 60)], {"IMAGERY": {"CLOUDCOVER": "12"}}
    metadata = io.RasterMetadata(control_points=points, control_crs="EPSG:4326", domains=domains)
    path = tmp_path / "a.tif"
    path.write_text("notes")
    with pytest.raises(OSError, match="overwrite"):
        io.write_raster(path, np.ones((4, 4), np.uint8), metadata)
    io.write_raster(path, np.ones((4, 4), np.uint8), metadata, overwrite=True)
    got = io.read_raster(path).metadata
    assert (got.control_points, got.domains) == (points, domains) and "4326" in got.control_crs


@needs("gdal")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_writes_a_raster(tmp_path):
    image = np.random.default_rng(0).integers(0, 256, (1500, 1500), np.uint8)
    io.write_raster(tmp_path / "parent.tif", image)
    child = multiprocessing.get_context("fork").Process(
        target=io.write_raster, args=(tmp_path / "child.tif", image), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert (tmp_path / "child.tif").read_bytes() == (tmp_path / "parent.tif").read_bytes()


def test_dask_keeps_the_mask():
    distributed = pytest.importorskip("powertrain.distributed")
    heights = np.ma.masked_equal(np.int16([[100, -9, -9, -9], [100, 103, -9, -9]]), -9)
    half = distributed.downsample(heights).compute(scheduler="synchronous")
    assert half.tolist() == [[101, None]]
