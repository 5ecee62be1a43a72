"""Isochrone smoothing from files to files."""

from collections.abc import Callable, Sequence
from dataclasses import field
from pathlib import Path
from typing import Literal, Unpack

from .. import _native
from .._context import Context
from .._operation import choose_context
from .._records import record
from .._types import JobOptions, StrPath
from ..isochrone import Dropped, MeanOptions
from ._access import TravelOptions
from ._writing import WriteOptions


@record
class IsochroneReport:
    """`size` is the window's side that was used."""

    height: int = 0
    width: int = 0
    bands: int = 0
    pivots: int = 0
    size: int = 0
    dropped: Dropped = field(default_factory=Dropped)


@record
class IsochroneTile:
    """The files of one tile, whose `name` stands for {} in the patterns."""

    name: str
    raster: Path
    catchments: Path
    output: Path
    preview: Path | None


@record
class IsochroneTileOutcome:
    """What became of one tile; `error` says why it failed."""

    tile: IsochroneTile
    status: Literal["done", "skipped", "failed"]
    error: str = ""
    report: IsochroneReport = field(default_factory=IsochroneReport)
    seconds: float = 0


class IsochroneMaskOptions(JobOptions, WriteOptions, TravelOptions, total=False):
    size: int | None
    nodata: float | None
    id_field: str
    minutes: float | None
    no_ids: bool


class IsochroneOptions(IsochroneMaskOptions, MeanOptions, total=False):
    names: Sequence[str]
    preview: StrPath | None
    preview_band: str


class IsochroneStudyOptions(IsochroneOptions, total=False):
    on_tile: Callable[[IsochroneTileOutcome], object] | None


class IsochroneBatchOptions(IsochroneStudyOptions, total=False):
    jobs: int | None


def smooth_isochrones(
    raster: StrPath,
    catchments: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[IsochroneOptions],
) -> IsochroneReport:
    """Smooths one tile.

    Args:
        raster: B data bands, the cell ids and the pivot ids, in a .npy file or any that GDAL reads.
        catchments: Lists (.npy, .npz), stored masks (.tif), or polygons that GDAL reads.
        output: A .npy or .csv file for the table, or a .tif file for B bands.
        size: The window's side in cells. By default it holds every catchment.
        minutes: Searches the catchments, which are then streets or friction as for
            `map_accessibility`.
        no_ids: All bands are data, and every cell is a pivot, numbered row by row.
        sigma, edge, missing, nodata: As for `isochrone.smooth`.
        names: One for each data band.
        id_field, layer: The polygons' field that holds the pivot id, and their layer.
        preview, preview_band: Where to write a PNG map, and its band's name or number from "1".
    """
    context = choose_context(context)
    return _native.smooth_isochrones(context, raster, catchments, output, **options)


def store_isochrone_masks(
    raster: StrPath,
    catchments: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[IsochroneMaskOptions],
) -> IsochroneReport:
    """Stores a tile's catchments as masks in a GeoTIFF, for any raster with the same ids."""
    context = choose_context(context)
    return _native.store_isochrone_masks(context, raster, catchments, output, **options)


def find_isochrone_tiles(
    rasters: StrPath, catchments: StrPath, outputs: StrPath, previews: StrPath | None = None
) -> list[IsochroneTile]:
    """The tiles, in natural order, of patterns with one {} each, such as "tiles/img_{}.tif"."""
    return _native.find_isochrone_tiles(rasters, catchments, outputs, previews)


def is_finished(tile: IsochroneTile, **options: Unpack[IsochroneOptions]) -> bool:
    """Whether a batch made the tile's outputs with these options, from the files as they are."""
    return _native.is_finished(tile, **options)


def smooth_isochrone_tiles(
    rasters: StrPath,
    catchments: StrPath,
    outputs: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[IsochroneBatchOptions],
) -> list[IsochroneTileOutcome]:
    """`smooth_isochrones` for each unfinished tile of `find_isochrone_tiles`.

    A bad tile stops no other, so look for failures in the outcomes.

    Args:
        preview: A pattern too.
        overwrite: Redoes finished tiles too.
        jobs: Tiles in work at once.
        on_tile: Hears of each outcome as its tile ends.
    """
    context = choose_context(context)
    return _native.smooth_isochrone_tiles(context, rasters, catchments, outputs, **options)


def smooth_listed_tiles(
    tiles: Sequence[IsochroneTile],
    *,
    context: Context | None = None,
    **options: Unpack[IsochroneBatchOptions],
) -> list[IsochroneTileOutcome]:
    """`smooth_isochrone_tiles` for tiles of your choice, such as one machine's share."""
    return _native.smooth_listed_tiles(choose_context(context), tiles, **options)
