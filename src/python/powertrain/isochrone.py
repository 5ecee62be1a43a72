"""What can be reached from each place: accessibility, and means over each cell's catchment.

`access` and `travel_times` search a Network or a Friction. For `smooth`, catchments first become
masks, uint32 (H, W, K, ceil(K / 32)) for a window of K x K cells: from lists of cell ids, from
polygons or from a search.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._access import (
    AccessOptions,
    Friction,
    FrictionOptions,
    Network,
    NetworkOptions,
    TripOptions,
    access,
    band_names,
    draw_map,
    gdal_order,
    travel_times,
)
from ._array import Array
from ._context import Context
from ._host import host_array
from ._operation import Out, choose_context, on_device, run, sink_of, source_of
from ._records import record
from ._types import NDArray, Shape

__all__ = [
    "AccessOptions",
    "Catchments",
    "DropCounter",
    "Dropped",
    "Friction",
    "FrictionOptions",
    "Grid",
    "MaskOptions",
    "MeanOptions",
    "Network",
    "NetworkOptions",
    "SmoothOptions",
    "TripOptions",
    "access",
    "add_lists",
    "add_polygons",
    "band_names",
    "draw_map",
    "masks_from_lists",
    "masks_from_polygons",
    "masks_from_travel",
    "masks_shape",
    "smooth",
    "to_table",
    "travel_times",
]

Catchments: TypeAlias = Mapping[int, Any]
"""For each pivot a Polygon or MultiPolygon, from Shapely or as GeoJSON, or a list of polygons,
each a list of rings of (x, y). The centre of cell (0, 0) is at (0.5, 0.5)."""

_IDS = ("float64", "float32", "int32", "int64")


class Grid:
    """A raster's two id bands, each (H, W), checked and indexed on the device.

    An id of NaN, -9999 or `nodata` means none. A cell id may cover several cells. The cell with
    the pivot id p has the catchment numbered p.
    """

    def __init__(
        self,
        cell_ids: ArrayLike,
        pivot_ids: ArrayLike,
        nodata: float | None = None,
        *,
        context: Context | None = None,
    ) -> None:
        self.context = choose_context(context, cell_ids, pivot_ids)
        cells, pivots = (source_of(band, [*_IDS, "uint64"]) for band in (cell_ids, pivot_ids))
        self._handle = _native.make_grid_index(self.context, cells, pivots, nodata)
        self.height: int = cells.shape[0]
        self.width: int = cells.shape[1]

    @property
    def pivots(self) -> NDArray:
        """The pivot ids in rising order."""
        return _native.pivots(self)

    @property
    def pivot_cells(self) -> NDArray:
        """For each of `pivots`, the index y * W + x of its cell."""
        return _native.pivot_cells(self)


@record
class Dropped:
    """Cells of catchments that lie outside their window, and the size that would hold them."""

    cells: int = 0
    size_needed: int = 0


class DropCounter:
    """Adds up what the calls that are given it as `counter` drop."""

    def __init__(self, *, context: Context | None = None) -> None:
        self.context = choose_context(context)
        self._handle = _native.make_drop_counter(self.context)

    def read(self) -> Dropped:
        """Waits for the queued work."""
        return _native.read_dropped(self)


class MaskOptions(TypedDict, total=False):
    size: int | None
    counter: DropCounter | None
    first_row: int


class MeanOptions(TypedDict, total=False):
    sigma: float
    edge: Literal["centred", "legacy"]
    missing: Literal["zero", "skip"] | None
    nodata: float | None


class SmoothOptions(MeanOptions, total=False):
    first_row: int
    first_column: int


def masks_shape(grid: Grid, **options: Unpack[MaskOptions]) -> Shape:
    """The shape of the grid's masks."""
    return _native.masks_shape(grid, **options)


def masks_from_lists(
    grid: Grid,
    lists: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[MaskOptions],
) -> Array | Out:
    """Masks from (P, N) lists, whose row p holds the cell ids of catchment p.

    Args:
        lists: NaN, -9999 and other ids that are not on the raster are ignored.
        size: K, which is odd and at most 255. By default it is the least that holds every
            catchment, from 31 up.
        counter: Counts the listed cells that lie outside their window.
        first_row: The row of the raster at which the masks begin.
    """
    context = choose_context(context, grid)
    inputs = [grid, source_of(lists, _IDS)]
    return run(
        _native.masks_from_lists, _native.masks_from_lists_into, context, inputs, out, options
    )


def add_lists(
    grid: Grid, block: ArrayLike, first_pivot: int, masks: Array, **options: Unpack[MaskOptions]
) -> None:
    """Adds a block of the lists, whose first row is `first_pivot`'s, to masks that began as 0."""
    lists = on_device(grid.context, block, _IDS)
    _native.add_lists(grid.context, grid, lists, first_pivot, masks, **options)


def _polygons(shape: Any) -> Sequence[Any]:
    geometry = getattr(shape, "__geo_interface__", shape)
    if not isinstance(geometry, Mapping):
        return list(geometry)
    if geometry["type"] not in ("Polygon", "MultiPolygon"):
        raise ValueError(f"a catchment is a Polygon or a MultiPolygon, not a {geometry['type']}")
    coordinates = geometry["coordinates"]
    return [coordinates] if geometry["type"] == "Polygon" else list(coordinates)


def masks_from_polygons(
    grid: Grid,
    catchments: Catchments,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[MaskOptions],
) -> Array | Out:
    """Masks that hold every cell which a pivot's polygons reach into.

    Args:
        catchments: Polygons by pivot id, with coordinates in cells from the top left corner.
        size, counter, first_row: As for `masks_from_lists`.
    """
    context = choose_context(context, grid)
    pairs = [(pivot, _polygons(shape)) for pivot, shape in catchments.items()]
    allocating, into = _native.masks_from_polygons, _native.masks_from_polygons_into
    return run(allocating, into, context, [grid, pairs], out, options)


def add_polygons(
    grid: Grid, catchments: Catchments, masks: Array, **options: Unpack[MaskOptions]
) -> None:
    """Adds catchments to masks that began as 0."""
    pairs = [(pivot, _polygons(shape)) for pivot, shape in catchments.items()]
    _native.add_polygons(grid.context, grid, pairs, masks, **options)


def masks_from_travel(
    travel: Network | Friction,
    shape: Shape,
    geotransform: Sequence[float],
    minutes: float,
    **options: Unpack[MaskOptions],
) -> Array:
    """Masks of the cells whose centres each cell of a raster reaches within `minutes`.

    Args:
        shape, geotransform: The raster's (H, W) and its place, in the coordinates of `travel`.
        size, counter, first_row: As for `masks_from_lists`, but K may be less than 31.
    """
    handle = _native.masks_from_travel(travel, shape, gdal_order(geotransform), minutes, **options)
    return Array(travel.context, handle)


def smooth(
    bands: ArrayLike,
    masks: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[SmoothOptions],
) -> Array | Out:
    """The weighted mean of each of the (B, H, W) bands over each cell's catchment.

    Args:
        sigma: Of the Gaussian, in cells (default 7).
        edge: "centred" (default), or "legacy" for the walkability study's top and left edges.
        missing: "skip" leaves NaN and `nodata` out, and "zero" counts them as 0. The default is
            "skip", or "zero" with the legacy edge.
        first_row, first_column: The cell at which the masks, and so the results, begin.
    """
    context = choose_context(context, bands, masks, out)
    inputs = [source_of(bands), source_of(masks, ["uint32"])]
    if out is None:
        return Array(context, _native.smooth(context, *inputs, **options))
    _native.smooth_into(context, *inputs, sink_of(out), **options)
    return out


def to_table(grid: Grid, smoothed: ArrayLike) -> NDArray:
    """(B, H, W) results as the study's (H * W, B + 1) table: row p is p, then pivot p's means."""
    return _native.to_table(grid, host_array(smoothed, ["float32"]))
