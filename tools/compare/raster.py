"""Checks powertrain's pyramids against GDAL: a valid COG, equal overviews, time and memory.

Usage: raster.py POWERTRAIN SCENE.tif FOLDER [SIDE]

It needs a Python with GDAL. The first band of SCENE is repeated to SIDE x SIDE pixels (40,000 by
default) in FOLDER, which needs room for two copies.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from osgeo import gdal
from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate

TILE = 256


def measure(label: str, *command: str | Path) -> float:
    """Runs a command, prints its time and peak memory, and returns the seconds."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{label} failed")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1e3:.0f} MB")
    return seconds


def write_mosaic(scene: Path, path: Path, side: int, compression: str) -> None:
    pattern = gdal.Open(str(scene)).ReadAsArray(band_list=[1])
    options = ["TILED=YES", f"COMPRESS={compression}", "NUM_THREADS=ALL_CPUS"]
    mosaic = gdal.GetDriverByName("GTiff").Create(str(path), side, side, options=options)
    for top in range(0, side, TILE):
        rows = pattern.take(np.arange(top, min(top + TILE, side)), axis=0, mode="wrap")
        mosaic.WriteArray(np.tile(rows, side // rows.shape[1] + 1)[:, :side], 0, top)


def overview_checksums(path: Path) -> list[int]:
    dataset = gdal.Open(str(path))
    band = dataset.GetRasterBand(1)
    return [band.GetOverview(level).Checksum() for level in range(band.GetOverviewCount())]


def main() -> None:
    gdal.UseExceptions()
    gdal.SetCacheMax(32 << 20)
    program, scene, folder = map(Path, sys.argv[1:4])
    side = int(sys.argv[4]) if len(sys.argv) > 4 else 40_000
    cog, mosaic, overviews = folder / "cog.tif", folder / "mosaic.tif", folder / "mosaic.tif.ovr"

    measure("COG", program, "transform", scene, cog, "--angle=0.34", "--pyramid", "--cog")
    print("GDAL's warnings and errors on it:", validate(str(cog), full_check=True)[:2])

    # Both read the same file, and write the same levels with the same compression beside it.
    for compression in ("NONE", "DEFLATE"):
        write_mosaic(scene, mosaic, side, compression)
        our_time = measure(f"{compression}, powertrain", program, "pyramid", mosaic, overviews)
        ours = overview_checksums(mosaic)
        overviews.unlink()
        factors = [str(2 << level) for level in range(len(ours))]
        tool = ["gdaladdo", "-ro", "-r", "average", "--config", "GDAL_NUM_THREADS", "ALL_CPUS"]
        their_time = measure(
            "gdaladdo", *tool, "--config", "COMPRESS_OVERVIEW", compression, mosaic, *factors
        )
        equal = overview_checksums(mosaic) == ours
        print(f"{their_time / our_time:.2f} times as fast; equal: {equal}")


if __name__ == "__main__":
    main()
