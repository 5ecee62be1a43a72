"""What can be reached from each of many origins. `powertrain.isochrone` offers these names."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._context import Context
from ._host import host_array
from ._operation import choose_context
from ._types import JobOptions, NDArray

Statistic: TypeAlias = Literal["sum", "nearest", "mean", "count", "2sfca"]

_REALS = ("float64", "float32")


class _GroundOptions(TypedDict, total=False):
    ground: Literal["plane", "degrees", "web_mercator"]
    unit: float


class NetworkOptions(_GroundOptions, total=False):
    directed: bool
    reverse: bool
    speed: float
    max_snap: float
    min_piece: float


class FrictionOptions(_GroundOptions, total=False):
    units: Literal["min/m", "km/h"]
    neighbours: int
    corners: Literal["open", "closed"]
    nodata: float | None


class AccessOptions(JobOptions, total=False):
    minutes: float | Sequence[float]
    stats: Statistic | Sequence[Statistic]
    decay: Literal["none", "linear", "exponential", "gaussian"]
    half: float | None


class TripOptions(JobOptions, total=False):
    minutes: float | None


def with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same options, where one limit, statistic or value has become a list of one."""
    return {
        name: [value]
        if name in ("minutes", "stats", "values") and value is not None and np.ndim(value) == 0
        else value
        for name, value in options.items()
    }


def gdal_order(geotransform: Any) -> Sequence[float]:
    """Rasterio's Affine has GDAL's six numbers in another order."""
    numbers: Sequence[float] = (
        geotransform.to_gdal() if hasattr(geotransform, "to_gdal") else geotransform
    )
    return numbers


def _reals(value: ArrayLike) -> NDArray:
    """A masked element is missing."""
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    return host_array(value, _REALS)


class Network:
    """Streets, on the device. An edge is straight, and points join it wherever is nearest.

    Args:
        xy: (N, 2), in metres unless `ground` is "degrees" or "web_mercator".
        edges: (E, 2) of rows of `xy`.
        seconds: (E,). Without them edges are passed at `speed`, 4.8 km/h by default.
        directed: Each edge goes only from its first node to its second.
        reverse: Swaps all directions, which asks who can reach an origin.
        max_snap: The farthest that a point may lie from a street (200 m).
        min_piece: Points join no shorter connected piece, unless it is the longest (5,000 m).
        unit: The metres, or degrees, in one unit of the coordinates.
    """

    def __init__(
        self,
        xy: ArrayLike,
        edges: ArrayLike,
        seconds: ArrayLike | None = None,
        *,
        context: Context | None = None,
        **options: Unpack[NetworkOptions],
    ) -> None:
        self.context = choose_context(context)
        times = None if seconds is None else _reals(seconds)
        self._handle = _native.make_network(
            self.context, _reals(xy), host_array(edges), times, **options
        )


class Friction:
    """A raster of paces, on the device. NaN, `nodata` and values that are not above 0 are barriers.

    Args:
        cells: (H, W), with north up.
        geotransform: GDAL's six numbers, or rasterio's Affine.
        units: "min/m" or "km/h"; required.
        neighbours: 8 (default), or 16 with the knight's moves.
        corners: "closed" bars a diagonal step between two barriers.
        ground, unit: As for a Network.
    """

    def __init__(
        self,
        cells: ArrayLike,
        geotransform: Sequence[float],
        *,
        context: Context | None = None,
        **options: Unpack[FrictionOptions],
    ) -> None:
        self.context = choose_context(context)
        self._handle = _native.make_friction(
            self.context, _reals(cells), gdal_order(geotransform), **options
        )


def access(
    travel: Network | Friction,
    origins: ArrayLike,
    places: ArrayLike,
    values: ArrayLike | None = None,
    *,
    demand: ArrayLike | None = None,
    demand_values: ArrayLike | None = None,
    **options: Unpack[AccessOptions],
) -> NDArray:
    """Statistics over the places that each origin reaches, as float32 (bands, origins).

    Bands run by value, then statistic, then limit. An origin that is not placed gets NaN.

    Args:
        origins, places: (N, 2) and (M, 2), in the coordinates of `travel`.
        values: (M,) or (V, M), with NaN for a missing one. Without them each place counts 1.
        minutes: The limits. Only "nearest" can do without.
        stats: Some of "sum" (default), "nearest", "mean", "count" and "2sfca".
        decay, half: How a place's weight falls with time, and the minutes at which it is a half.
        demand, demand_values: For "2sfca", the homes as (K, 2), and their people (1 each).
    """
    homes = None if demand is None else _reals(demand)
    people = None if demand_values is None else _reals(demand_values)
    if homes is not None and people is None:
        people = np.ones(len(homes))
    amounts = None if values is None else _reals(values)
    return _native.access(
        travel, _reals(origins), _reals(places), amounts, homes, people, **with_lists(options)
    )


def band_names(value_names: Sequence[str], **options: Unpack[AccessOptions]) -> list[str]:
    """The names of the bands of `access`: "jobs_sum_15", "jobs_nearest"."""
    return _native.band_names(value_names, **with_lists(options))


def travel_times(
    travel: Network | Friction,
    origins: ArrayLike,
    places: ArrayLike,
    **options: Unpack[TripOptions],
) -> NDArray:
    """uint32 (n, 3): the origin, the place and the milliseconds of each pair within `minutes`."""
    return _native.travel_times(travel, _reals(origins), _reals(places), **options)


def draw_map(band: ArrayLike, title: str = "") -> NDArray:
    """Colours (H, W) as an RGBA picture with a legend, as the previews are."""
    return _native.draw_map(_reals(band), title)
