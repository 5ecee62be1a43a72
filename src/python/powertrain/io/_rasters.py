"""Rasters through GDAL, and whole jobs on images of any size."""

from dataclasses import field
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._context import Context
from .._host import host_array
from .._masked import Unmasked
from .._operation import choose_context
from .._raster import DownsampleOptions, GeoTransform, PyramidOptions, TransformOptions
from .._records import record
from .._types import JobOptions, NDArray, Shape, StrPath
from ._writing import WriteOptions


@record
class RasterBand:
    """A sample stands for `sample * scale + offset`, in `unit`."""

    description: str = ""
    colour: str = ""
    """GDAL's name for the band's role: "Gray", "Red", "Alpha" and so on."""
    scale: float = 1
    offset: float = 0
    unit: str = ""
    tags: dict[str, str] = field(default_factory=dict)


@record
class ControlPoint:
    """The place `column`, `row`, counted from the raster's top left corner, lies at x, y, z."""

    name: str = ""
    column: float = 0
    row: float = 0
    x: float = 0
    y: float = 0
    z: float = 0


@record
class RasterMetadata:
    """What a raster says about its pixels."""

    crs: str = ""
    """Read as WKT; "EPSG:32618" and PROJ strings can be written too."""
    geotransform: GeoTransform | None = None
    nodata: float | None = None
    bands: list[RasterBand] = field(default_factory=list)
    palette: list[tuple[int, int, int, int]] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    domains: dict[str, dict[str, str]] = field(default_factory=dict)
    """The tags of GDAL's other domains, such as "RPC"."""
    control_points: list[ControlPoint] = field(default_factory=list)
    control_crs: str = ""
    epoch: float | None = None
    """The year of the coordinates in a dynamic CRS."""
    bits: int = 0
    """How many bits a sample has if it is stored in fewer than its type's, else 0."""


@record
class Raster:
    """`pixels` is (H, W) or (H, W, bands). The file has `levels` - 1 overviews."""

    pixels: NDArray
    metadata: RasterMetadata
    levels: int
    mask: NDArray | None = None
    """(H, W), 0 where a pixel is not valid, if the file has a mask besides nodata and alpha."""


@record
class RasterReport:
    """The output's type, the shape of each of its levels, and how many chunks it took."""

    dtype: np.dtype[Any]
    shapes: list[Shape]
    chunks: int


class TiffOptions(TypedDict, total=False):
    compression: Literal["none", "deflate", "lzw", "zstd", "jpeg"] | None
    tile_size: int | None
    cog: bool


class WriteRasterOptions(TiffOptions, WriteOptions, total=False):
    pass


class LevelOptions(WriteRasterOptions, JobOptions, total=False):
    level_format: Literal["npy", "tif", "png", "jpg", "webp"]


class DownsampleRasterOptions(DownsampleOptions, WriteRasterOptions, JobOptions, total=False):
    pass


class BuildPyramidOptions(PyramidOptions, LevelOptions, total=False):
    pass


class TransformRasterOptions(TransformOptions, LevelOptions, total=False):
    pyramid: PyramidOptions | bool | None


def read_raster(path: StrPath, level: int = 0) -> Raster:
    """A whole raster in any format that GDAL knows. Level 1 is its first overview."""
    return _native.read_raster(path, level=level)


def write_raster(
    path: StrPath,
    pixels: ArrayLike,
    metadata: RasterMetadata | None = None,
    *,
    mask: ArrayLike | None = None,
    **options: Unpack[WriteRasterOptions],
) -> None:
    """Writes (H, W) or (H, W, bands) as a tiled GeoTIFF.

    Args:
        pixels: The masked samples of a masked array become nodata, or else the file's mask.
        mask: (H, W), zero or False where a pixel is not valid.
        compression: "none", "deflate" (default), "lzw", "zstd", or "jpeg", which is lossy.
        tile_size: A power of two from 64 to 4096.
        cog: Lays the file out as a Cloud Optimized GeoTIFF.
    """
    integers = (f"{sign}int{bits}" for sign in ("u", "") for bits in (8, 16, 32, 64))
    types = ("float32", "float64", *integers)
    metadata = metadata or RasterMetadata()
    valid = None if mask is None else host_array(mask) != 0
    if isinstance(pixels, np.ma.MaskedArray) and metadata.nodata is not None:
        pixels = Unmasked(pixels, types, metadata.nodata).samples
    elif isinstance(pixels, np.ma.MaskedArray) and np.ma.is_masked(pixels):
        hidden = np.atleast_3d(np.ma.getmaskarray(pixels))
        if (hidden != hidden[..., :1]).any():
            raise ValueError("the bands differ in their masks: give the metadata a nodata value")
        valid = ~hidden[..., 0] if valid is None else valid & ~hidden[..., 0]
        pixels = pixels.data
    flags = None if valid is None else host_array(valid)
    _native.write_raster(path, host_array(pixels, types), metadata, mask=flags, **options)


def downsample_raster(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[DownsampleRasterOptions],
) -> RasterReport:
    """`powertrain.downsample` from file to file, with its keywords and those of `write_raster`."""
    return _native.downsample_raster(choose_context(context), input, output, **options)


def build_pyramid(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[BuildPyramidOptions],
) -> RasterReport:
    """`powertrain.pyramid` from file to file, with its keywords and those of `write_raster`.

    A .tif output gets the levels as overviews, and a .ovr output only levels 1 and up. Any other
    is a folder of files in `level_format`: "npy" (default), "tif", "png", "jpg" or "webp".
    """
    return _native.build_pyramid(choose_context(context), input, output, **options)


def transform_raster(
    input: StrPath,
    output: StrPath,
    angle: float = 0,
    *,
    context: Context | None = None,
    **options: Unpack[TransformRasterOptions],
) -> RasterReport:
    """`powertrain.transform` from file to file, with its keywords and those of `write_raster`.

    With `pyramid=True`, or a dict of `powertrain.pyramid`'s keywords, the output is the result's
    pyramid, as from `build_pyramid`.
    """
    return _native.transform_raster(choose_context(context), input, output, angle=angle, **options)
