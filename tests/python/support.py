"""Inputs and helpers that the tests share."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import powertrain

ROOT = Path(__file__).resolve().parents[2]
GOLDEN = ROOT / "tests" / "golden"


def needs(feature):
    return pytest.mark.skipif(
        not powertrain.has_feature(feature), reason=f"built without {feature}"
    )


def assert_same(got, wanted):
    """Equal in shape, type and every element."""
    np.testing.assert_array_equal(np.asarray(got), np.asarray(wanted), strict=True)


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(sum(shape)).integers(0, 256, shape).astype(dtype)


def halved(image):
    """`downsample` of an HW or HWC image with even sides."""
    blocks = sum(image[y::2, x::2].astype(np.float64) for y in (0, 1) for x in (0, 1)) / 4
    return (np.floor(blocks + 0.5) if image.dtype.kind in "ui" else blocks).astype(image.dtype)


def assert_close(got, wanted):
    np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4, strict=True)


def disc_radios(slices, angles=60, columns=48):
    """Projections of a centred disc, whose attenuation in slice z is z + 1."""
    row = 2 * np.sqrt(np.maximum(0, 15**2 - (np.arange(columns) - (columns - 1) / 2) ** 2))
    return np.tile(row * np.arange(1, slices + 1)[:, None], (angles, 1, 1)).astype(np.float32)


def gestures(each=6, labels=("bump", "dip", "ramp"), seed=0):
    """Noisy recordings of 20 to 24 samples in three shapes, and their labels."""
    random = np.random.default_rng(seed)
    shapes = (np.sin, lambda phase: -np.sin(phase), lambda phase: phase / 2 - 1)
    phases = [np.linspace(0, np.pi, 20 + index % 5) for index in range(each)]
    series = [
        shape(phase) + random.normal(0, 0.03, len(phase)) for phase in phases for shape in shapes
    ]
    return series, list(labels) * each


def strip_tile(seed=0):
    """A raster of 5 x 6 cells with two bands, and lists in which a cell reaches its whole row."""
    ids = np.arange(30, dtype=np.float32).reshape(5, 6)
    bands = np.random.default_rng(seed).random((2, 5, 6), np.float32)
    return np.concatenate([bands, [ids, ids]]), np.repeat(ids, 6, axis=0).astype(np.float64)


def write_study(folder, count):
    """Tiles in files, and the three patterns that name them."""
    for index in range(count):
        raster, lists = strip_tile(index)
        np.save(folder / f"raster_{index}.npy", raster)
        np.save(folder / f"lists_{index}.npy", lists)
    return folder / "raster_{}.npy", folder / "lists_{}.npy", folder / "out" / "{}.npy"


def run_python(code, **variables):
    """Runs code in a fresh interpreter, which must end cleanly and silently; gives its output."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | variables,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def run_page(name, namespace):
    """Runs a page's `python` blocks in order. Those that start a cluster are marked `py`."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        exec(compile(block, name, "exec"), namespace)
