"""Accessibility from files to files. The keywords are the command line's flags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from .. import _native
from .._access import AccessOptions, TripOptions, with_lists
from .._context import Context
from .._operation import choose_context, source_of
from .._records import record
from .._types import JobOptions, NDArray, StrPath
from ._writing import WriteOptions


class TravelOptions(TypedDict, total=False):
    layer: str
    nodes: StrPath | None
    crs: str
    encoding: str
    mode: Literal["walk", "bike"]
    speed: float | None
    time_field: str
    direction: Literal["both", "oneway", "forward"] | None
    reverse: bool
    max_snap: float
    min_piece: float
    units: Literal["min/m", "km/h"] | None
    neighbours: int
    corners: Literal["open", "closed"]


class MapGridOptions(TypedDict, total=False):
    like: StrPath | None
    cell: float | None


class AccessibilityOptions(TravelOptions, MapGridOptions, AccessOptions, WriteOptions, total=False):
    values: str | Sequence[str]
    tag: str
    origins: StrPath | None
    demand: StrPath | None
    demand_value: str
    preview: StrPath | None
    preview_band: str


class OutlineOptions(TravelOptions, MapGridOptions, JobOptions, WriteOptions, total=False):
    minutes: float | Sequence[float]


class TravelTimeOptions(TravelOptions, TripOptions, WriteOptions, total=False):
    pass


@record
class AccessibilityReport:
    """The bands' names and legends, and the grid. Points as origins make one column, with `ids`."""

    names: list[str]
    titles: list[str]
    height: int
    width: int
    ids: list[str]
    crs: str
    geotransform: tuple[float, ...] | None
    inputs: list[Path]


def _keywords(options: Mapping[str, Any]) -> dict[str, Any]:
    """The flags --stat and --value may keep their names."""
    plural = {"stat": "stats", "value": "values"}
    return with_lists({plural.get(name, name): value for name, value in options.items()})


def map_accessibility(
    travel: StrPath,
    places: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[AccessibilityOptions],
) -> AccessibilityReport:
    """Maps what can be reached from each cell, as `powertrain isochrone access` does.

    Args:
        travel: An OpenStreetMap extract, lines, a table of edges with `nodes`, or friction.
        places: Points, a raster, or an extract with `tag`.
        output: A .tif file, or with `origins` a .csv file.
        minutes, stats, decay, half: As for `isochrone.access`.
        values: The places' fields or bands.
    """
    context = choose_context(context)
    return _native.map_accessibility(context, travel, places, output, **_keywords(options))


class Accessibility:
    """`map_accessibility` in parts: it reads the inputs once, and then gives any rows."""

    def __init__(
        self,
        travel: StrPath,
        places: StrPath,
        *,
        context: Context | None = None,
        **options: Unpack[AccessibilityOptions],
    ) -> None:
        self.context = choose_context(context)
        # The library keeps the callback for progress.
        self._options = _keywords(options)
        self._handle = _native.open_accessibility(self.context, travel, places, **self._options)
        self.report = _native.accessibility_report(self)

    def rows(self, first: int, end: int) -> NDArray:
        """float32 (end - first, width, bands)."""
        return _native.accessibility_rows(self, first, end)


def write_accessibility(
    report: AccessibilityReport,
    results: ArrayLike,
    output: StrPath,
    **options: Unpack[AccessibilityOptions],
) -> None:
    """Writes all the rows of an `Accessibility`, and the preview if one is asked for."""
    _native.write_accessibility(report, source_of(results), output, **_keywords(options))


def write_isochrones(
    travel: StrPath,
    points: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[OutlineOptions],
) -> None:
    """Writes a .gpkg or .geojson file with the cells that each point reaches within `minutes`."""
    _native.write_isochrones(choose_context(context), travel, points, output, **with_lists(options))


def write_travel_times(
    travel: StrPath,
    origins: StrPath,
    places: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[TravelTimeOptions],
) -> None:
    """Writes a .csv file of from_id,to_id,seconds for the pairs within `minutes`, or for all."""
    _native.write_travel_times(choose_context(context), travel, origins, places, output, **options)
