"""Tomography, on arrays and on files."""

import numpy as np
import pytest

import powertrain
from powertrain import io, sino
from support import GOLDEN, assert_close, assert_same, disc_radios, noise


def golden(name):
    return (np.load(GOLDEN / "sinogram" / f"{name}_{end}.npy") for end in ("in", "expect"))


def test_correct_uses_flats_and_darks():
    radios = noise(3, 2, 16, dtype=np.uint16) + 11
    flats, darks = np.full((2, 16), 310, np.uint16), np.full((2, 16), 10, np.uint16)
    wanted = -np.log((radios - 10) / np.float32(300))
    assert_close(sino.correct(radios, flats, darks=darks), wanted)


def test_stitching_gives_nabus_numbers(tmp_path):
    radios, wanted = golden("stitch_right_half")
    options = {"axis": 25.5, "stitch": "nabu"}
    assert_close(sino.build(radios, halftomo=True, **options), wanted)
    assert_close(sino.stitch(radios.swapaxes(0, 1), **options), wanted)
    assert sino.build_shape(radios.shape, halftomo=True, **options) == wanted.shape
    assert sino.stitch_shape(sino.build_shape(radios.shape), **options) == wanted.shape
    source = GOLDEN / "sinogram" / "stitch_right_half_in.npy"
    report = io.build_sinograms(source, tmp_path / "out.npy", halftomo=True, **options)
    assert report.stitched_axis == sino.stitched_axis(radios.shape[2], **options) == 25.5
    assert_close(np.load(tmp_path / "out.npy"), wanted)


def test_weight_gives_nabus_numbers(tmp_path):
    sinograms, wanted = golden("weight_left_3d")
    assert_close(sino.weight(sinograms, 8.6, fade="nabu"), wanted)
    source = GOLDEN / "sinogram" / "weight_left_3d_in.npy"
    io.weight_sinograms(source, tmp_path / "out.npy", 8.6, fade="nabu")
    assert_close(np.load(tmp_path / "out.npy"), wanted)


def test_normalize_in_place_and_on_a_file(tmp_path):
    sinograms, row = noise(2, 3, 16, dtype=np.float32), np.arange(16)
    array = powertrain.default_context().upload(sinograms)
    sino.normalize(array, kind="subtraction", array=row, out=array)
    assert_same(array, sinograms - row.astype(np.float32))
    np.save(tmp_path / "a.npy", sinograms)
    io.normalize_sinograms(tmp_path / "a.npy", tmp_path / "b.npy", kind="subtraction", array=row)
    assert_same(np.load(tmp_path / "b.npy"), array)


def test_a_stripe_is_removed():
    sinogram = np.ones((12, 32), np.float32)
    sinogram[:, 9] = 5
    assert_same(sino.remove_stripes(sinogram, size=5), np.ones_like(sinogram))


def test_a_disc_is_found_and_reconstructed():
    sinograms = sino.build(disc_radios(2))
    assert sino.find_axis(sinograms, search=4) == pytest.approx(23.5, abs=0.25)
    geometry = {"angles": np.arange(60) * 3, "axis": 23.5, "size": 16}
    slices = np.asarray(sino.fbp(sinograms, filter="shepp-logan", **geometry))
    assert slices.shape == sino.fbp_shape(sinograms.shape, size=16) == (2, 16, 16)
    np.testing.assert_allclose(slices.mean(axis=(1, 2)), [1, 2], rtol=0.01)
    assert sino.back_project_shape(sinograms.shape, **geometry) == slices.shape
    assert_close(
        sino.back_project(sino.filter(sinograms, filter="shepp_logan"), **geometry), slices
    )


def test_scans_in_files(tmp_path):
    radios, scan = disc_radios(4), tmp_path / "scan.npy"
    np.save(scan, radios)
    (tmp_path / "angles.txt").write_text("\n".join(str(3 * index) for index in range(60)))
    angles = io.read_angles(tmp_path / "angles.txt")
    info = io.describe_scan(scan, arc=180)
    assert (info.slices, info.columns, info.angles) == (4, 48, angles)
    for rows in (slice(1, 3), range(1, 3), (1, 3)):
        assert_same(io.read_scan(scan, rows, arc=180).radios, radios[:, 1:3])

    options = {"angles": angles, "search": 4, "slices": slice(2, None)}
    plan = io.plan_reconstruction(scan, **options)
    assert plan.axis == io.find_scan_axis(scan, **options) == pytest.approx(23.5, abs=0.25)
    assert io.write_axis_sheet(scan, tmp_path / "sheet.png", trials=2, **options) == plan.axis
    assert io.reconstruct_scan(scan, tmp_path / "out.npy", **options).shape == plan.shape
    assert_close(np.load(tmp_path / "out.npy"), sino.fbp(sino.build(radios)[2:], axis=plan.axis))

    row = np.linspace(0, 1, 48)
    steps = {"stripes": True, "normalize": {"kind": "subtraction", "array": row}}
    cleaned = sino.normalize(sino.remove_stripes(sino.build(radios)), **steps["normalize"])
    assert_close(io.reconstruct_slices(scan, arc=180, axis=23.5, **steps), sino.fbp(cleaned))


@pytest.mark.parametrize("method", [sino.fourier, sino.sirt, sino.cgls])
def test_every_method_finds_the_disc_in_a_region(method, tmp_path):
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, (2, 10, 16))
    assert method(disc_radios(2).swapaxes(0, 1), region=(16, 32, 20, 30), out=out) is out
    np.testing.assert_allclose(out.mean(axis=(1, 2)), [1, 2], rtol=0.02)


def test_projections_keep_the_mass():
    slices = noise(2, 8, 8, dtype=np.float32)
    rows = np.asarray(sino.project(slices, angles=[0, 90], columns=12))
    assert rows.shape == sino.project_shape(slices.shape, count=2, columns=12)
    assert_close(rows[:, 0, 2:10], slices.sum(axis=1))
    assert_close(rows[:, 1, 2:10], slices.sum(axis=2)[:, ::-1])


def test_paganin_damps_a_wave_and_unsharp_lifts_it():
    beam = {"delta_beta": 50, "energy": 30, "distance": 0.2, "pixel_size": 3.25}
    wave = np.broadcast_to(np.cos(np.pi * np.arange(96) / 4), (1, 3, 96))
    squared_length = 1.23984199e-9 / 30 * 0.2 * 50 / (4 * np.pi) / 3.25e-6**2
    inner = np.s_[..., sino.paganin_reach(**beam) : -sino.paganin_reach(**beam)]
    damped = np.asarray(sino.paganin(wave, **beam))[inner]
    np.testing.assert_allclose(
        damped * (1 + squared_length * np.pi**2 / 16), wave[inner], atol=1e-3
    )
    lifted = np.asarray(sino.unsharp(wave, amount=2, sigma=1.5))[inner]
    gain = 3 - 2 * np.exp(-((1.5 * np.pi / 4) ** 2) / 2)
    np.testing.assert_allclose(lifted, gain * wave[inner], atol=1e-3)
