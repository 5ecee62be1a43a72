#!/usr/bin/env python3
"""Compares the sino commands with nabu and scikit-image, in values and in speed.

Usage: tomography.py POWERTRAIN. Needs numpy, scikit-image, nabu, silx and pyopencl.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from nabu.reconstruction.fbp_opencl import OpenCLBackprojector
from nabu.reconstruction.filtering import SinoFilter
from nabu.reconstruction.sinogram import SinoBuilder, SinoMult, SinoNormalization
from numpy.typing import NDArray
from skimage.data import shepp_logan_phantom
from skimage.transform import iradon, radon, resize

Floats = NDArray[np.float32]


def sino(command: str, array: Floats, *options: object) -> tuple[Floats, float]:
    """Runs one command on an array, and gives its result and its seconds from start to exit."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(source, array)
        words = [sys.argv[1], "sino", command, *map(str, (source, result, *options))]
        seconds = timed(lambda: subprocess.run(words, check=True, capture_output=True))
        return np.load(result), seconds


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(what: str, ours: Floats, theirs: Floats) -> None:
    print(f"{what}: differs by {np.abs(ours - theirs).max():.2g} in {np.abs(theirs).max():.2g}")


def compare_passes() -> None:
    rows = np.random.default_rng(1).random((200, 512), dtype=np.float32)
    for axis in (400.5, 431.0, 77.3):
        ours, _ = sino("build", rows[:, None], "--halftomo", "--axis", axis, "--stitch", "nabu")
        builder = SinoBuilder(sinos_shape=(1, *rows.shape), rot_center=axis, halftomo=True)
        report(f"stitch about {axis}", ours[0], builder.get_sino(rows[:, None].copy(), 0))
        weighted = SinoMult(rows.shape, axis).prepare_sino(rows.copy())
        report(
            f"weight about {axis}",
            sino("weight", rows, "--axis", axis, "--fade", "nabu")[0],
            weighted,
        )
    fitted = SinoNormalization("chebyshev", sinos_shape=(1, *rows.shape)).normalize(rows.copy())
    report("chebyshev", sino("normalize", rows, "--kind", "chebyshev")[0], fitted)
    with tempfile.TemporaryDirectory() as folder:
        array = rows[::-1] + np.float32(0.5)
        np.save(path := Path(folder, "array.npy"), array)
        for kind in ("subtraction", "division"):
            peer = SinoNormalization(kind, sinos_shape=(1, *rows.shape), normalization_array=array)
            ours, _ = sino("normalize", rows, "--kind", kind, "--array", path)
            report(kind, ours, peer.normalize(rows.copy()))


def compare_slices() -> None:
    # With an odd size, scikit-image's centre (size // 2) is ours.
    size, count, slices = 513, 400, 16
    angles = np.arange(count) * 180 / count
    rows = radon(resize(shepp_logan_phantom(), (size, size)), angles).T.astype(np.float32).copy()
    y, x = np.mgrid[:size, :size] - size // 2
    inside = np.hypot(x, y) < size // 2 - 2
    for name in ("ramp", "shepp-logan", "hann"):
        ours, _ = sino("reconstruct", rows, "--axis", size // 2, "--filter", name)
        theirs = iradon(
            rows.T.astype(float), angles, filter_name=name, circle=False, output_size=size
        )
        report(f"iradon, {name}", ours[0][inside], theirs[inside])

    # nabu's OpenCL filter needs pyvkfft, so its NumPy filter feeds the back-projector.
    projector = OpenCLBackprojector(rows.shape, filter_name="none")
    filtered = SinoFilter(rows.shape, padding_mode="edges").filter_sino(rows)
    ours, _ = sino("reconstruct", rows, "--axis", size // 2)
    report("nabu's OpenCL back-projector", ours[0][inside], projector.backproj(filtered)[inside])

    stack = np.repeat(rows[:, None], slices, axis=1)
    own = min(sino("reconstruct", stack, "--axis", size // 2)[1] for _ in range(3)) / slices
    print(f"powertrain: {1e3 * own:.0f} ms a slice, start-up and files included")
    peers = {
        "iradon": partial(iradon, rows.T, angles),
        "nabu": partial(projector.backproj, filtered),
    }
    for name, work in peers.items():
        seconds = min(timed(work) for _ in range(2))
        print(f"{name}: {1e3 * seconds:.0f} ms a slice, {seconds / own:.1f} times as long")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    compare_passes()
    compare_slices()
