"""installed_check.py [FEATURE...]: uses an installed package, with NumPy alone beside it.

It runs the four families from Python and from the command, in a folder whose name is not ASCII.
The package must have each FEATURE.
"""

import os
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import powertrain
from powertrain import io, isochrone, sino, wlcss
from tally import first_failure, report

PICTURE = np.kron(np.arange(12, dtype=np.uint8).reshape(2, 2, 3) * 20, np.ones((32, 48, 1), "u1"))
DISC = np.tile(2 * np.sqrt(np.maximum(0, 15**2 - (np.arange(48) - 23.5) ** 2)), (60, 2, 1))


def features():
    assert [name for name in sys.argv[1:] if not powertrain.has_feature(name)] == []


def pictures():
    for suffix, tolerance in {"png": 0, "bmp": 0, "jpg": 2, "webp": 2}.items():
        io.write_picture(f"größe 写真.{suffix}", PICTURE)
        io.resize_file(f"größe 写真.{suffix}", "мал.png", size=(48, 32), interpolation="nearest")
        assert (
            np.abs(io.read_picture("мал.png") - PICTURE[::2, ::2].astype(int)).mean() <= tolerance
        )
        assert f"größe 写真.{suffix}" in os.listdir()


def tomography():
    np.save("scan.npy", DISC)
    io.reconstruct_scan("scan.npy", "slices.npy", arc=180, axis=23.5)
    assert abs(np.load("slices.npy")[0, 24, 24] - 1) < 0.01
    assert abs(float(sino.fbp(sino.build(DISC), axis=23.5)[0, 24, 24]) - 1) < 0.01


def gestures():
    Path("données.csv").write_text("13,11,12,9,10\n", encoding="utf-16")
    streams = io.read_integer_series("données.csv")
    assert int(wlcss.score([[11, 12, 9, 10]], streams, sets=[(8, 1, 0)])[0, 0, 0]) == 32


def isochrones():
    ids = np.arange(30).reshape(5, 6)
    grid = isochrone.Grid(cell_ids=ids, pivot_ids=ids)
    masks = isochrone.masks_from_lists(grid, np.repeat(ids, 6, axis=0))
    means = isochrone.smooth(np.ones((2, 5, 6)), masks, sigma=7)
    assert np.allclose(isochrone.to_table(grid, means)[7], [7, 1, 1])


def works_or_says_what_to_install(library, job):
    """On a thread that ends, as a Dask worker's may."""
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(job).result()
        print(f"{library} is present")
    except powertrain.FileError as error:
        assert library.lower() not in sys.argv[1:] and f"install {library}" in str(error), error
        print(f"{library} is absent")


def gdal():
    def job():
        io.write_raster("höhe.tif", PICTURE)
        io.build_pyramid("höhe.tif", "höhe.tif", min_size=32)
        assert np.array_equal(io.read_raster("höhe.tif", level=1).pixels, PICTURE[::2, ::2])

    works_or_says_what_to_install("GDAL", job)


def hdf5():
    def job():
        io.reconstruct_scan("scan.npy", "срезы.h5", arc=180, axis=23.5)
        io.reconstruct_scan("scan.npy", "срезы.h5", arc=180, axis=23.5)
        assert np.load("slices.npy")[0].tobytes() in Path("срезы.h5").read_bytes()

    works_or_says_what_to_install("HDF5", job)


def command():
    fault = first_failure([sys.executable, "-m", "powertrain", "demo", "démo"])
    assert not fault, fault
    assert all(io.read_picture(file).size for file in Path("démo").glob("*.png"))
    assert [file for file in Path().rglob("*") if file.name.startswith(".")] == []


def fault_of(check):
    try:
        check()
    except Exception:
        return traceback.format_exc()
    return ""


with tempfile.TemporaryDirectory(prefix="żółw 亀 ") as folder:
    os.chdir(folder)
    checks = [features, pictures, tomography, gestures, isochrones, gdal, hdf5, command]
    faults = [(check.__name__, fault_of(check)) for check in checks]
    os.chdir("..")
report(faults)
