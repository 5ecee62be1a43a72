"""The files that docs/isochrones.md names."""

import runpy
from pathlib import Path

import numpy as np

from powertrain import io


def make_files(folder):
    town = runpy.run_path(str(Path(__file__).with_name("accessibility.py")))
    town["make_files"](folder)
    ids = np.arange(36, dtype=np.float32).reshape(6, 6)
    metadata = io.RasterMetadata(crs="EPSG:4326", geotransform=town["PLACE"])
    io.write_raster(folder / "ndvi.tif", ids / 36, metadata)
    for name in ("city.tif", "img_7.tif"):
        io.write_raster(folder / name, np.dstack([ids % 5, ids, ids]), metadata)
    np.savez_compressed(folder / "indexing_arr_7.npz", array=np.repeat(ids, 6, axis=0))
    files = (folder / name for name in ("city.pbf", "homes.csv", "walks.gpkg"))
    io.write_isochrones(*files, minutes=3, like=folder / "city.tif")
