"""Tomography scans in files, and whole jobs on them."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import _native, sino
from .._context import Context
from .._operation import choose_context, upload_option
from .._records import record
from .._types import JobOptions, NDArray, Shape, StrPath

IndexRange: TypeAlias = slice | range | tuple[int, int | None]
"""From a first index to one past the last."""


class ScanOptions(TypedDict, total=False):
    sinograms: bool
    entry: str
    angles: ArrayLike | None
    arc: float | None
    endpoint: bool
    flats: StrPath | None
    darks: StrPath | None
    air: IndexRange | None
    correct: bool | None


class ScanJobOptions(ScanOptions, JobOptions, total=False):
    slices: IndexRange


class BuildSinogramsOptions(sino.BuildOptions, ScanJobOptions, total=False):
    pass


class WeightSinogramsOptions(sino.WeightOptions, ScanJobOptions, total=False):
    pass


class NormalizeSinogramsOptions(sino.NormalizeOptions, ScanJobOptions, total=False):
    pass


class ReconstructOptions(sino.BuildOptions, sino.FilterOptions, ScanJobOptions, total=False):
    axis_slice: int | None
    search: float
    stripes: sino.StripeOptions | bool | None
    normalize: sino.NormalizeOptions | bool | None
    overlap: Literal["stitch", "weight"]
    size: int | None
    preview: StrPath | None


class AxisSheetOptions(TypedDict, total=False):
    trials: int
    step: float


class _AxisSheetJobOptions(ReconstructOptions, AxisSheetOptions, total=False):
    pass


@record
class ScanInfo:
    """What a scan holds. `flats` and `darks` count frames."""

    format: str
    dtype: np.dtype[Any]
    slices: int
    columns: int
    angles: list[float] = field(repr=False)
    angles_assumed: bool
    """Neither the file nor the options gave them."""
    flats: int
    darks: int


@record
class Scan:
    """Uncorrected frames, each array (frames, Z, N), and the radios' angles in degrees."""

    radios: NDArray
    flats: NDArray | None
    darks: NDArray | None
    angles: list[float]


@record
class SinogramReport:
    """The shape written, the slabs that it took, and where the axis lies in stitched rows."""

    shape: Shape
    slabs: int
    stitched_axis: float | None


@record
class ReconstructReport:
    """`axis` is the one given or found, and `shape` is (slices, size, size)."""

    scan: ScanInfo
    axis: float
    shape: Shape
    slabs: int


def describe_scan(path: StrPath, **options: Unpack[ScanOptions]) -> ScanInfo:
    """What a DXchange or NXtomo file, a TIFF, a folder of TIFFs or a .npy file holds.

    The keywords, which every function on scans takes, give what the file does not say.

    Args:
        sinograms: The first axis of the array counts slices, not angles.
        entry: The NXtomo entry, where there are several.
        angles: One for each projection, in degrees.
        arc, endpoint: Or the degrees that they cover, and whether the last is at the arc's end.
        flats, darks: Files of flat and dark frames.
        air: Columns that the sample never shades, to stand in for the flats.
        correct: Whether the values are counts that need flat and dark correction and -log.
    """
    return _native.describe_scan(path, **options)


def read_scan(
    path: StrPath, slices: IndexRange = (0, None), **options: Unpack[ScanOptions]
) -> Scan:
    """Some detector rows of every frame."""
    return _native.read_scan(path, slices, **options)


def read_angles(path: StrPath) -> list[float]:
    """Angles from a .npy file, or from text with one number on each line."""
    return _native.read_angles(path)


def build_sinograms(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[BuildSinogramsOptions],
) -> SinogramReport:
    """`sino.build` on the `slices` of a scan, with its keywords and those of `describe_scan`."""
    return _native.build_sinograms(choose_context(context), input, output, **options)


def weight_sinograms(
    input: StrPath,
    output: StrPath,
    axis: float,
    *,
    context: Context | None = None,
    **options: Unpack[WeightSinogramsOptions],
) -> SinogramReport:
    """`sino.weight` on a file, in which an array holds sinograms."""
    return _native.weight_sinograms(choose_context(context), input, output, axis=axis, **options)


def normalize_sinograms(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[NormalizeSinogramsOptions],
) -> SinogramReport:
    """`sino.normalize` on a file, in which an array holds sinograms."""
    context = choose_context(context, options.get("array"))
    keywords = upload_option(context, options, "array")
    return _native.normalize_sinograms(context, input, output, **keywords)


def _keywords(context: Context, options: Mapping[str, Any]) -> Mapping[str, Any]:
    normalize = options.get("normalize")
    if not isinstance(normalize, Mapping):
        return options
    return {**options, "normalize": upload_option(context, normalize, "array")}


def reconstruct_scan(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[ReconstructOptions],
) -> ReconstructReport:
    """From a raw scan of any size to slices in a .npy, HDF5 or TIFF file, or a folder of TIFFs.

    It takes the keywords of `describe_scan` too.

    Args:
        slices: The detector rows to reconstruct, as a slice or (begin, end).
        axis: By default it is found in `axis_slice`, within `search` columns of the middle.
        stripes: True, or a dict of the keywords of `sino.remove_stripes`.
        normalize: True, or a dict of the keywords of `sino.normalize`.
        halftomo: A 360° scan with an off-centre axis.
        overlap: "stitch" (default) joins its halves as `stitch` says; "weight" fades them.
        filter, size: As for `sino.fbp`.
        preview: Where to write a PNG of the middle slice.
    """
    context = choose_context(context)
    return _native.reconstruct_scan(context, input, output, **_keywords(context, options))


def reconstruct_slices(
    input: StrPath, *, context: Context | None = None, **options: Unpack[ReconstructOptions]
) -> NDArray:
    """`reconstruct_scan` into host memory: float32 (slices, size, size)."""
    context = choose_context(context)
    return _native.reconstruct_slices(context, input, **_keywords(context, options))


def plan_reconstruction(
    input: StrPath, *, context: Context | None = None, **options: Unpack[ReconstructOptions]
) -> ReconstructReport:
    """What `reconstruct_scan` would report, without making a slice."""
    context = choose_context(context)
    return _native.plan_reconstruction(context, input, **_keywords(context, options))


def find_scan_axis(
    input: StrPath, *, context: Context | None = None, **options: Unpack[ReconstructOptions]
) -> float:
    """The axis that `reconstruct_scan` finds when it is given none."""
    context = choose_context(context)
    return _native.find_scan_axis(context, input, **_keywords(context, options))


def write_axis_sheet(
    input: StrPath,
    png: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[_AxisSheetJobOptions],
) -> float:
    """Draws one slice under `trials` (9) axes, `step` (2) columns apart, for choosing by eye.

    They lie around the given or found axis, which is returned.
    """
    context = choose_context(context)
    return _native.write_axis_sheet(context, input, png, **_keywords(context, options))
