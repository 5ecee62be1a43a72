import numpy as np

from powertrain import io


def make_files(folder):
    scene = np.random.default_rng(0).integers(0, 256, (512, 1024), np.uint8)
    place = io.RasterMetadata("EPSG:32635", (5e5, 10, 0, 6e6, 0, -10))
    io.write_raster(folder / "scene.tif", scene, place)
    io.write_raster(folder / "dem.tif", scene[:8, :8], place)
    io.write_picture(folder / "photo.jpg", scene[:128, :256])
