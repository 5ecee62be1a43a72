"""Tomography scans in files, and whole jobs on them."""

import importlib.util
from collections.abc import Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _native, sino
from .._context import Context
from .._operation import choose_context, upload_option
from .._records import record
from .._types import JobOptions, NDArray, Shape, StrPath
from ._writing import WriteOptions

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
    data: str
    keys: str
    theta: str
    skip: Sequence[IndexRange | int]
    flat_scale: float
    repair: bool
    plugins: StrPath | None


class ProjectionOptions(TypedDict, total=False):
    zingers: float | bool | None
    bin: int
    paganin: float | None
    energy: float | None
    distance: float | None
    pixel_size: float | None
    unsharp: tuple[float, float] | None


class MethodOptions(TypedDict, total=False):
    method: Literal["fbp", "fourier", "sirt", "cgls"]
    iterations: int | None
    nonnegative: bool


class VolumeOptions(TypedDict, total=False):
    dtype: DTypeLike
    range: tuple[float, float] | None
    per_cm: bool
    circle: bool
    region: tuple[int, int, int, int] | None


class ScanJobOptions(ScanOptions, JobOptions, WriteOptions, total=False):
    slices: IndexRange


class BuildSinogramsOptions(sino.BuildOptions, ProjectionOptions, ScanJobOptions, total=False):
    stripes: sino.StripeOptions | bool | None


class ProjectSlicesOptions(sino.ProjectOptions, JobOptions, WriteOptions, total=False):
    pass


class WeightSinogramsOptions(sino.WeightOptions, ScanJobOptions, total=False):
    pass


class NormalizeSinogramsOptions(sino.NormalizeOptions, ScanJobOptions, total=False):
    pass


class ReconstructOptions(
    sino.StitchOptions,
    sino.FilterOptions,
    ProjectionOptions,
    MethodOptions,
    VolumeOptions,
    ScanJobOptions,
    total=False,
):
    axis: float | tuple[float, float] | None
    last_axis: float | None
    halftomo: bool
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
class Optics:
    """What phase retrieval used, in keV, metres and micrometres."""

    energy: float
    distance: float
    pixel_size: float


@record
class SinogramReport:
    """The shape written, the slabs that it took, and where the axis lies in stitched rows."""

    shape: Shape
    slabs: int
    stitched_axis: float | None
    optics: Optics | None


@record
class ReconstructReport:
    """`axis` is the one given or found, and `shape` is (slices, size, size)."""

    scan: ScanInfo
    axis: float
    shape: Shape
    slabs: int
    last_axis: float | None
    """At the detector's last row if the axis is tilted; `axis` is then at its first."""
    range: tuple[float, float] | None
    """The values that integer slices span."""
    optics: Optics | None


def _for_scan(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords in the forms that the C++ options have."""
    keywords = dict(options)
    package = importlib.util.find_spec("hdf5plugin")
    if package and package.origin and not keywords.get("plugins"):
        folder = Path(package.origin).parent / "plugins"
        keywords["plugins"] = folder if folder.is_dir() else None
    if isinstance(keywords.get("zingers"), bool | np.bool_):
        keywords["zingers"] = 0.04 if keywords["zingers"] else None
    return keywords


def describe_scan(path: StrPath, **options: Unpack[ScanOptions]) -> ScanInfo:
    """What an HDF5 file, a TIFF, a folder of TIFFs or a .npy file holds.

    The keywords, which every function on scans takes, give what the file does not say.

    Args:
        sinograms: The first axis of the array counts slices, not angles.
        entry: The NXtomo entry, where there are several.
        angles: One for each projection, in degrees.
        arc, endpoint: Or the degrees that they cover, and whether the last is at the arc's end.
        data, keys, theta: The data sets of a file that is neither DXchange nor NXtomo.
        skip: Projections to leave out, each an index or a range.
        flats, darks: Another scan, a file of such frames, or "FILE::PATH".
        flat_scale: Multiplies the flats less the darks.
        air: Columns that the sample never shades, to stand in for the flats.
        correct: Whether the values are counts that need flat and dark correction and -log.
        repair: False keeps bad pixels, projections, flats and darks.
        plugins: A folder of HDF5 filters; by default that of `hdf5plugin`, if it is installed.
    """
    return _native.describe_scan(path, **_for_scan(options))


def read_scan(
    path: StrPath, slices: IndexRange = (0, None), **options: Unpack[ScanOptions]
) -> Scan:
    """Some detector rows of every frame."""
    return _native.read_scan(path, slices, **_for_scan(options))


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
    """`sino.build` on the `slices` of a scan, with its keywords and those of `describe_scan`.

    It also takes the steps of `reconstruct_scan` from `zingers` to `stripes`.
    """
    return _native.build_sinograms(choose_context(context), input, output, **_for_scan(options))


def weight_sinograms(
    input: StrPath,
    output: StrPath,
    axis: float,
    *,
    context: Context | None = None,
    **options: Unpack[WeightSinogramsOptions],
) -> SinogramReport:
    """`sino.weight` on a file, in which an array holds sinograms."""
    return _native.weight_sinograms(
        choose_context(context), input, output, axis=axis, **_for_scan(options)
    )


def normalize_sinograms(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[NormalizeSinogramsOptions],
) -> SinogramReport:
    """`sino.normalize` on a file, in which an array holds sinograms."""
    context = choose_context(context, options.get("array"))
    keywords = upload_option(context, _for_scan(options), "array")
    return _native.normalize_sinograms(context, input, output, **keywords)


def project_slices(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[ProjectSlicesOptions],
) -> SinogramReport:
    """`sino.project` on a file of slices."""
    return _native.project_slices(choose_context(context), input, output, **options)


def _keywords(context: Context, options: Mapping[str, Any]) -> Mapping[str, Any]:
    keywords = _for_scan(options)
    if isinstance(keywords.get("axis"), tuple | list):
        keywords["axis"], keywords["last_axis"] = keywords["axis"]
    if isinstance(keywords.get("normalize"), Mapping):
        keywords["normalize"] = upload_option(context, keywords["normalize"], "array")
    return keywords


def reconstruct_scan(
    input: StrPath,
    output: StrPath,
    *,
    context: Context | None = None,
    **options: Unpack[ReconstructOptions],
) -> ReconstructReport:
    """From a raw scan of any size to slices in .npy, HDF5, TIFF, OME-Zarr or a folder of TIFFs.

    It takes the keywords of `describe_scan` too.

    Args:
        slices: The detector rows to reconstruct, as a slice or (begin, end).
        axis: A column, or those at the first and the last row (the second is also `last_axis`).
            By default it is found, in `axis_slice` and within `search` columns if those are given.
        zingers: True, or the threshold of `sino.remove_zingers`.
        bin: Averages so many pixels each way. `axis` and `slices` still count unbinned ones.
        paganin: δ/β, with `energy` (keV), `distance` (m) and `pixel_size` (µm) or the file's own.
        unsharp: (amount, sigma), as for `sino.unsharp`.
        stripes: True, or a dict of the keywords of `sino.remove_stripes`.
        normalize: True, or a dict of the keywords of `sino.normalize`.
        halftomo: A 360° scan with an off-centre axis.
        overlap: "stitch" (default) joins its halves as `stitch` says; "weight" fades them.
        method: "fbp" (default), "fourier", or "sirt" or "cgls" with `iterations`, `nonnegative`.
        filter, size, region: As for `sino.fbp`.
        dtype, range: uint8 or uint16, and the values that they span; by default from percentiles.
        per_cm: Attenuation per centimetre, not per pixel.
        circle: Zeroes the pixels that some projections miss.
        preview: Where to write a PNG of the middle slice.
    """
    context = choose_context(context)
    return _native.reconstruct_scan(context, input, output, **_keywords(context, options))


def reconstruct_slices(
    input: StrPath, *, context: Context | None = None, **options: Unpack[ReconstructOptions]
) -> NDArray:
    """`reconstruct_scan` into host memory: (slices, size, size)."""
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
