#!/usr/bin/env python3
"""Times a whole reconstruction, from a raw HDF5 scan to a .npy, beside Algotom's on the same cores.

Usage: tomography_job.py POWERTRAIN [ANGLES SLICES COLUMNS]. Needs numpy, h5py and algotom.

Each side corrects with flats and darks, finds the axis and makes every slice under the ramp filter,
twice; the second run counts. Ours is a process from start to exit. Algotom's runs in this one, so
its imports and its compilation are not held against it.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from algotom.prep.calculation import find_center_vo
from algotom.rec.reconstruction import dfi_reconstruction, fbp_reconstruction
from numpy.typing import NDArray

# (x, y, radius) in detector widths: a rod with two inclusions.
DISCS = ((0, 0, 0.42), (0.1, 0.2, 0.1), (-0.2, 0.1, 0.05))
OPEN_BEAM, DARK = 30000, 100


def with_powertrain(method: str, scan: Path, output: Path) -> float:
    command = [sys.argv[1], "sino", "reconstruct", str(scan), str(output), "--method", method]
    return float(subprocess.check_output(command, text=True).split()[1])


def with_algotom(method: str, scan: Path, output: Path) -> float:
    with h5py.File(scan) as file:
        radios, flats, darks, theta = (
            file["exchange"][name][:] for name in ("data", "data_white", "data_dark", "theta")
        )
    flat, dark = flats.mean(0, np.float32), darks.mean(0, np.float32)
    light = (radios - dark) / (flat - dark)
    cores = len(os.sched_getaffinity(0))
    start = time.perf_counter()
    axis = find_center_vo(light[:, light.shape[1] // 2], ncore=cores)
    print(f"(Algotom finds the axis in {time.perf_counter() - start:.1f} s)")
    solve = partial(fbp_reconstruction, gpu=False) if method == "fbp" else dfi_reconstruction
    slices = solve(light, axis, np.radians(theta), ratio=None, filter_name=None, ncore=cores)
    np.save(output, np.moveaxis(slices, 1, 0).astype(np.float32))
    return float(axis)


def write_scan(path: Path, count: int, slices: int, columns: int) -> None:
    angles = np.arange(count) * 180 / count
    turn, place = np.radians(angles)[:, None], (np.arange(columns) - columns / 2 - 2.25) / columns
    attenuation = sum(
        3 * np.sqrt(np.maximum(r * r - (place - x * np.cos(turn) + y * np.sin(turn)) ** 2, 0))
        for x, y, r in DISCS
    )
    random = np.random.default_rng(0)

    def counts(light: NDArray[np.float64] | float, frames: int) -> NDArray[np.uint16]:
        return random.poisson(DARK + light, (frames, slices, columns)).astype(np.uint16)

    with h5py.File(path, "w") as file:
        file["exchange/data"] = counts(OPEN_BEAM * np.exp(-attenuation)[:, None], count)
        file["exchange/data_white"] = counts(OPEN_BEAM, 10)
        file["exchange/data_dark"] = counts(0, 10)
        file["exchange/theta"] = angles


def measure(label: str, job: Callable[[], float], output: Path) -> float:
    """Prints the seconds, the axis, and the rod's attenuation over its true one."""
    for _ in range(2):
        output.unlink(missing_ok=True)
        start = time.perf_counter()
        axis = job()
        seconds = time.perf_counter() - start
    volume = np.load(output, mmap_mode="r")
    side = volume.shape[2]
    core = slice(side // 2 - side // 20, side // 2 + side // 20)
    level = volume[:, core, core].mean() * side / 1.5
    print(f"{label}: {seconds:.2f} s, axis {axis:.2f}, level {level:.3f}", flush=True)
    return seconds


def main() -> None:
    if len(sys.argv) not in (2, 5):
        sys.exit(__doc__)
    count, slices, columns = map(int, sys.argv[2:] or (900, 8, 1024))
    print(f"{count} x {slices} x {columns} u16, with the axis at {columns / 2 + 2.25}")
    with tempfile.TemporaryDirectory() as folder:
        scan, output = Path(folder, "scan.h5"), Path(folder, "slices.npy")
        write_scan(scan, count, slices, columns)
        for ours, theirs in ("fbp", "fbp"), ("fourier", "dfi"):
            own = measure(
                f"powertrain, {ours}", partial(with_powertrain, ours, scan, output), output
            )
            peer = measure(
                f"Algotom, {theirs}", partial(with_algotom, theirs, scan, output), output
            )
            print(f"Algotom takes {peer / own:.1f} times as long")


if __name__ == "__main__":
    main()
