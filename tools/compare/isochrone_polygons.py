"""Compares the masks of `isochrone masks` with GDAL's all-touched rasterising.

    isochrone_polygons.py [BINARY] [--side 40]

Each cell of a raster in EPSG:3035 gets a random polygon, some with holes or several parts. They are
saved in several formats and CRSs, and every mask is compared with gdal.RasterizeLayer's.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr, osr

CELL, WEST, NORTH, SIZE = 100.0, 4_300_000.0, 3_000_000.0, 31
SAVED_AS = {
    "a.gpkg": "EPSG:3035",
    "b.geojson": "EPSG:4326",
    "c.shp": "EPSG:32632",
    "d.fgb": "EPSG:4258",
}
gdal.UseExceptions()


def crs_of(code: str) -> osr.SpatialReference:
    crs = osr.SpatialReference()
    crs.SetFromUserInput(code)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def star(random: np.random.Generator, x: float, y: float, least: float, most: float) -> str:
    count = random.integers(6, 60)
    angles = 2 * np.pi * (np.arange(count) + random.random(count) / 2) / count
    points = x + 1j * y + random.uniform(least, most, count) * np.exp(1j * angles)
    words = [f"{WEST + CELL * p.real} {NORTH - CELL * p.imag}" for p in [*points, points[0]]]
    return f"({','.join(words)})"


def make_polygons(path: Path, side: int) -> None:
    random = np.random.default_rng(1)
    dataset = gdal.GetDriverByName("GPKG").Create(str(path), 0, 0, 0, gdal.GDT_Unknown)
    layer = dataset.CreateLayer("walks", crs_of("EPSG:3035"), ogr.wkbMultiPolygon)
    layer.CreateField(ogr.FieldDefn("pivot", ogr.OFTInteger))
    layer.StartTransaction()
    for pivot in range(side**2):
        x, y, radius = pivot % side + 0.5, pivot // side + 0.5, random.uniform(2, 14)
        parts = [star(random, x, y, radius * 0.6, radius)]
        if pivot % 3 == 0:
            parts[0] += "," + star(random, x, y, radius * 0.2, radius * 0.4)
        if pivot % 4 == 0:
            parts.append(star(random, x + 11, y - 11, 0.1, 3))
        feature = ogr.Feature(layer.GetLayerDefn())
        feature["pivot"] = pivot
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"MULTIPOLYGON(({'),('.join(parts)}))"))
        layer.CreateFeature(feature)
    layer.CommitTransaction()


def make_raster(path: str, side: int, bands: int, driver: str) -> gdal.Dataset:
    raster = gdal.GetDriverByName(driver).Create(path, side, side, bands, gdal.GDT_Float32)
    raster.SetGeoTransform((WEST, CELL, 0, NORTH, 0, -CELL))
    raster.SetSpatialRef(crs_of("EPSG:3035"))
    for band in range(bands):
        raster.GetRasterBand(band + 1).WriteArray(np.arange(side**2).reshape(side, side))
    return raster


def gdal_masks(polygons: Path, side: int) -> np.ndarray:
    dataset = ogr.Open(str(polygons))
    layer, canvas = dataset.GetLayer(), make_raster("", side, 1, "MEM")
    masks = np.zeros((side, side, SIZE, SIZE), bool)
    for y, x in np.ndindex(side, side):
        canvas.GetRasterBand(1).Fill(0)
        layer.SetAttributeFilter(f"pivot = {y * side + x}")
        gdal.RasterizeLayer(canvas, [1], layer, burn_values=[1], options=["ALL_TOUCHED=TRUE"])
        masks[y, x] = np.pad(canvas.ReadAsArray(), SIZE // 2)[y : y + SIZE, x : x + SIZE]
    return masks


def overlaps(polygons: Path, side: int, y: int, x: int, row: int, column: int) -> bool:
    """Whether polygon and cell share any area, by GEOS."""
    dataset = ogr.Open(str(polygons))
    feature = dataset.GetLayer().GetFeature(int(y * side + x + 1))
    west, north = WEST + CELL * (x + column - SIZE // 2), NORTH - CELL * (y + row - SIZE // 2)
    corners = [f"{west + CELL * u} {north - CELL * v}" for u, v in [(0, 0), (1, 0), (1, 1), (0, 1)]]
    cell = ogr.CreateGeometryFromWkt(f"POLYGON(({','.join([*corners, corners[0]])}))")
    return any(part.Intersects(cell) for part in feature.GetGeometryRef())


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("binary", type=Path, nargs="?", default=Path("build/powertrain"))
    parser.add_argument("--side", type=int, default=40)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        source, raster, out = (Path(name, file) for file in ["all.gpkg", "raster.tif", "masks.tif"])
        make_polygons(source, args.side)
        make_raster(str(raster), args.side, 3, "GTiff")
        want = gdal_masks(source, args.side)
        for file, crs in SAVED_AS.items():
            saved = Path(name, file)
            gdal.VectorTranslate(str(saved), str(source), dstSRS=crs)
            start = time.perf_counter()
            subprocess.run([args.binary, "isochrone", "masks", raster, saved, out], check=True)
            seconds = time.perf_counter() - start
            words = np.moveaxis(gdal.Open(str(out)).ReadAsArray(), 0, -1)
            got = (words[..., None] >> np.arange(SIZE, dtype=np.uint32) & 1).astype(bool)
            differing = np.argwhere(got != want)
            ours = sum(overlaps(source, args.side, *at) == got[tuple(at)] for at in differing)
            print(
                f"{saved.suffix} in {crs}, {seconds:.1f} s: {len(differing)} of {want.sum()} cells "
                f"differ from GDAL's; GEOS agrees with powertrain on {ours} of those"
            )


if __name__ == "__main__":
    main()
