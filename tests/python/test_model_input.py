"""A model's input: saved digests of other libraries' results, refusals, and encoded pictures."""

import hashlib
import json

import numpy as np
import pytest

import powertrain
from powertrain import io
from support import GOLDEN, assert_same, needs, noise

CASES = json.loads((GOLDEN / "model-input" / "cases.json").read_text())
VIT = {"image_processor_type": "ViTImageProcessor", "size": 8, "image_mean": 0.5, "image_std": 0.5}
TIMM = {
    "input_size": [3, 8, 8],
    "crop_pct": 0.9,
    "interpolation": "bicubic",
    "mean": [0.5] * 3,
    "std": [0.5] * 3,
}


def chequered_noise(width, height, channels, seed):
    """The pictures behind the digests. Black and white blocks make the filters overshoot."""
    stream = hashlib.shake_128(str(seed).encode()).digest(height * width * channels)
    rows, columns, _ = np.indices((height, width, 1), sparse=True)
    block = (columns // 7 + rows // 5 * 2 + seed) % 5
    samples = np.frombuffer(stream, np.uint8).reshape(height, width, channels)
    return np.where(block < 2, 255 * block, samples).astype(np.uint8)


def preset_of(folder, files, **options):
    for name, settings in files.items():
        (folder / name).write_text(json.dumps(settings))
    return powertrain.model_preset(folder, **options)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_bits_are_those_of_the_other_library(case, tmp_path):
    pictures = [chequered_noise(*sizes) for sizes in case["pictures"]]
    options = case["options"]
    if "files" in case:
        options = preset_of(tmp_path, case["files"], **options)
    if "yuv" in options:
        pictures = [frame[..., 0] for frame in pictures]
    if "boxes" in case:
        result = np.asarray(powertrain.resize_boxes(pictures, case["boxes"], **options))
    else:
        result = np.asarray(powertrain.resize_batch(pictures, **options))
    assert (list(result.shape), result.dtype) == (case["shape"], case["dtype"])
    assert hashlib.sha256(result.tobytes()).hexdigest().startswith(case["sha256"])


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (VIT | {"image_processor_type": "SamImageProcessor"}, "SamImageProcessor"),
        (VIT | {"size": None}, "size"),
        (VIT | {"image_mean": None}, "image_mean"),
        (VIT | {"resample": 5}, "resample"),
        (VIT | {"do_flip_channel_order": True}, "do_flip_channel_order"),
        ({"pretrained_cfg": TIMM | {"crop_mode": "border"}}, "crop_mode"),
        ({"pretrained_cfg": TIMM | {"crop_pct": 1.15}}, "crop_pct"),
        ({"pretrained_cfg": TIMM | {"input_size": [3, 8, 16]}}, "oblong"),
        ({"model_type": "resnet"}, "preprocessor_config.json"),
    ],
)
def test_a_preset_never_guesses(settings, named, tmp_path):
    with pytest.raises(ValueError, match=named):
        preset_of(tmp_path, {"config.json": settings})


@needs("png")
def test_bytes_and_planes_give_the_tensor_of_their_pixels(tmp_path):
    preset = preset_of(tmp_path, {"preprocessor_config.json": VIT})
    colour, grey, clear = noise(9, 13, 3), noise(12, 10), np.zeros((9, 9, 4), np.uint8)
    encoded = []
    for picture in (colour, grey, clear):
        io.write_picture(tmp_path / "a.png", picture)
        encoded.append((tmp_path / "a.png").read_bytes())
    pixels = [colour, np.dstack([grey] * 3), np.full((9, 9, 3), 255, np.uint8)]
    wanted = powertrain.resize_batch(pixels, **preset)
    assert_same(powertrain.resize_batch(encoded, **preset), wanted)
    planes = [picture.transpose(2, 0, 1).copy() for picture in pixels]
    assert_same(powertrain.resize_batch(planes, layout_in="chw", **preset), wanted)
    with pytest.raises(powertrain.FileError, match="picture 1"):
        powertrain.resize_batch([encoded[0], encoded[1][:-30]], **preset)


def test_a_window_has_a_signed_placement_and_must_fit():
    placement = powertrain.resize_placement((400, 200), 80, shortest=100)
    assert (placement.inner, placement.left, placement.top) == ((200, 100), -60, -10)
    assert_same(powertrain.box_to_source(placement, [[0, 0, 80, 80]]), [[120.0, 20, 280, 180]])
    with pytest.raises(ValueError, match="picture 1"):
        powertrain.resize_batch([noise(16, 16), noise(8, 16)], 16, multiple=8)


@pytest.mark.parametrize("box", [(0, 1, np.nan, 3, 4), (1, 0, 0, 3, 4), (-1, 0, 0, 3, 4)])
def test_a_bad_box_is_named_by_its_row(box):
    with pytest.raises(ValueError, match="row 1"):
        powertrain.resize_boxes([noise(8, 8, 3)], [(0, 0, 0, 4, 4), box], 4)


@pytest.mark.parametrize(("border", "mode"), [("fill", "constant"), ("repeat", "edge")])
def test_warps_lead_from_the_frame_to_the_result(border, mode):
    frame = noise(5, 5, 3)
    maps = [[[1, 0, 2], [0, 1, 0]], [[0, 1, 0], [1, 0, 0]]]
    moved, mirrored = powertrain.warp_batch(frame, maps, 5, border=border, dtype="uint8")
    assert_same(moved, np.pad(frame[:, :3], ((0, 0), (2, 0), (0, 0)), mode))
    assert_same(mirrored, frame.swapaxes(0, 1))
    with pytest.raises(ValueError, match="matrix 1 is singular"):
        powertrain.warp_batch(frame, [maps[0], [[1, 2, 0], [2, 4, 0]]], 5)


def test_the_form_for_matrix_units_gives_the_same_bits(monkeypatch):
    """A device without them emulates them. The other form is checked against the digests."""
    monkeypatch.setenv("POWERTRAIN_TUNING", "resize.tiles=0")
    plain = powertrain.Context()
    monkeypatch.setenv("POWERTRAIN_TUNING", "gpu,resize.tiles=2,resize.fixed_group=64")
    tiled = powertrain.Context()
    sides = [(1, 1), (9, 330), (300, 13), (45, 70), (46, 71), (131, 203), (20, 31), (37, 90)]
    pictures = [noise(*side, 3) for side in sides]
    for options in (
        {"interpolation": "lanczos", "rounding": "pillow12"},
        {"interpolation": "nearest", "rounding": "pillow12"},
        {"interpolation": "linear", "rounding": "torch", "letterbox": True},
        {"interpolation": "cubic", "rounding": "torch", "inner": (77, 101)},
    ):
        wanted, got = (
            powertrain.resize_batch(pictures, (70, 45), context=on, layout="chw", **options)
            for on in (plain, tiled)
        )
        assert_same(got, wanted)
