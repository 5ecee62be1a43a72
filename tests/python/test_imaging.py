"""Resizing, pyramids and turns, on arrays and on files."""

import math

import numpy as np
import pytest

import powertrain
from powertrain import io
from support import GOLDEN, assert_same, halved, needs, noise

YOLO = powertrain.yolo_preset(16)


def golden(name):
    return (np.load(GOLDEN / "imaging" / f"{name}_{end}.npy") for end in ("in", "want"))


def test_resize_gives_the_golden_tensor():
    frames, wanted = golden("yolo_batch_stride_tie")
    options = {**powertrain.yolo_preset((64, 64)), "stride": 32, "swap_rb": True}
    assert powertrain.resize_shape(frames.shape, **options) == wanted.shape
    np.testing.assert_allclose(powertrain.resize(frames, **options), wanted, atol=1e-6, strict=True)


def test_a_batch_equals_its_pictures_and_their_files(tmp_path):
    pictures = [noise(20, 10, 3), noise(9, 31, 3)]
    wanted = np.stack([powertrain.resize(picture, **YOLO) for picture in pictures])
    assert_same(powertrain.resize_batch(iter(pictures), **YOLO), wanted)
    on_device = powertrain.upload_pictures(pictures)
    out = powertrain.default_context().empty(powertrain.resize_batch_shape(on_device, **YOLO))
    assert_same(powertrain.resize_batch(on_device, out=out, **YOLO), wanted)

    (tmp_path / "in").mkdir()
    for index, picture in enumerate(pictures):
        io.write_npy(tmp_path / "in" / f"{index}.npy", picture)
    paths = io.list_pictures(tmp_path / "in")
    tensor, placements = io.load_pictures(paths, **YOLO)
    assert_same(tensor, wanted)
    assert placements == powertrain.resize_placements([(10, 20), (31, 9)], **YOLO)
    report = io.ResizeReport(wanted.shape, paths, placements, [])
    assert io.resize_files(paths, tmp_path / "listed.npy", **YOLO) == report
    assert io.resize_file(tmp_path / "in", tmp_path / "found.npy", **YOLO) == report
    assert_same(io.read_npy(tmp_path / "found.npy", np.float64), wanted.astype(np.float64))


def test_boxes_map_through_a_letterbox():
    placement = powertrain.resize_placement((320, 160), 640, letterbox=True)
    assert (placement.inner, placement.left, placement.top) == ((640, 320), 0, 160)
    assert powertrain.box_to_output(placement, (0, 0, 10, 20)) == (0, 160, 20, 200)
    assert powertrain.box_to_source(placement, np.array([0, 0, 20, 200])) == (0, 0, 10, 20)


def test_downsample_takes_its_options():
    image, wanted = golden("downsample_nodata_f32")
    np.testing.assert_allclose(powertrain.downsample(image, nodata=-9999), wanted, rtol=1e-6)
    assert int(powertrain.downsample(np.uint8([[1, 2], [2, 2]]), rounding="truncate")[0, 0]) == 1


def test_pyramid_levels_new_or_in_place():
    image = noise(16, 24)
    wanted = [image, halved(image), halved(halved(image))]
    assert powertrain.pyramid_shapes(image.shape, min_size=6) == [level.shape for level in wanted]
    out = [powertrain.default_context().empty((8, 12), np.uint8), np.empty((4, 6), np.uint8)]
    for levels in (powertrain.pyramid(image, min_size=6), powertrain.pyramid(image, out=out)):
        for level, expected in zip(levels, wanted, strict=True):
            assert_same(level, expected)
    assert_same(out[1], wanted[2])


def test_transform_turns_and_moves():
    image, turn = noise(4, 6), math.pi / 2
    assert_same(powertrain.transform(image, turn, interpolation="nearest"), np.rot90(image, -1))
    moved = powertrain.transform(
        image, translate=(1, 0), canvas=(7, 4), interpolation="nearest", fill=9
    )
    assert_same(moved, np.pad(image, ((0, 0), (1, 0)), constant_values=9))
    assert powertrain.transform_shape(image.shape, turn, canvas="same") == image.shape
    assert powertrain.transform_placement((6, 4), turn, canvas="auto").canvas == (4, 6)
    ground = powertrain.transform_geotransform((0, 1, 0, 0, 0, 1), (6, 4), turn)
    assert ground == pytest.approx((0, 0, 1, 4, -1, 0))


@needs("gdal")
def test_raster_jobs_keep_the_metadata(tmp_path):
    image, source, output = noise(128, 192), tmp_path / "in.tif", tmp_path / "out.tif"
    band = io.RasterBand("height", tags={"clé": "valeur"})
    metadata = io.RasterMetadata("EPSG:32618", (10, 2, 0, 90, 0, -2), bands=[band])
    io.write_raster(source, image, metadata, compression="lzw", tile_size=64)

    assert io.downsample_raster(source, output) == io.RasterReport(np.uint8, [(64, 96)], chunks=1)
    half = io.read_raster(output)
    assert_same(half.pixels, halved(image))
    assert half.metadata.geotransform == (10, 4, 0, 90, 0, -4) and "32618" in half.metadata.crs
    assert half.metadata.bands[0].tags == band.tags

    assert len(io.build_pyramid(source, output, min_size=48, cog=True).shapes) == 3
    assert_same(io.read_raster(output, level=2).pixels, halved(halved(image)))
    io.transform_raster(source, output, math.pi, interpolation="nearest", pyramid={"min_size": 96})
    assert_same(io.read_raster(output, level=1).pixels, halved(image[::-1, ::-1]))
    with pytest.raises(TypeError, match="pyramid: unknown option 'size'"):
        io.transform_raster(source, output, pyramid={"size": 96})
    with pytest.raises(FileNotFoundError):
        io.read_raster(tmp_path / "missing.tif")


@needs("png")
def test_pictures_make_the_round_trip(tmp_path):
    picture = noise(5, 7, 3)[..., ::-1]
    io.write_picture(tmp_path / "a.png", picture)
    assert_same(io.read_picture(tmp_path / "a.png"), picture)
