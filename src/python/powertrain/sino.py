"""Parallel-beam tomography, from raw counts to slices.

With A angles, Z detector rows and N detector columns, radios (projections) are (A, Z, N), a stack
of sinograms is (Z, A, N) and one sinogram is (A, N). Arrays are float32 and angles are in degrees.
The centre of column x is at x, and `axis` is the position of the rotation axis on that scale.
"""

from typing import Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._array import Array
from ._context import Context
from ._operation import Out, choose_context, on_device, run, run_on, upload_option
from ._types import Shape

Filter: TypeAlias = Literal["ramp", "shepp_logan", "hann"]
Stitch: TypeAlias = Literal["exact", "nabu"]

_COUNTS = ("float32", "uint8", "uint16")


class CorrectOptions(TypedDict, total=False):
    darks: ArrayLike | None
    minus_log: bool


class StitchOptions(TypedDict, total=False):
    stitch: Stitch


class BuildOptions(StitchOptions, total=False):
    halftomo: bool
    axis: float | None


class WeightOptions(TypedDict, total=False):
    fade: Literal["nabu", "smooth"]


class NormalizeOptions(TypedDict, total=False):
    kind: Literal["chebyshev", "subtraction", "division"]
    array: ArrayLike | None


class StripeOptions(TypedDict, total=False):
    size: int | None


class AxisOptions(TypedDict, total=False):
    full_turn: bool
    search: float


class FilterOptions(TypedDict, total=False):
    filter: Filter


class BackProjectOptions(TypedDict, total=False):
    axis: float | None
    angles: ArrayLike | None
    size: int | None


class FbpOptions(BackProjectOptions, FilterOptions, total=False):
    halftomo: bool


def correct(
    radios: ArrayLike,
    flats: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[CorrectOptions],
) -> Array | Out:
    """Counts to attenuation: -ln T with T = (I - D) / (F - D), both floored at 1e-6.

    Args:
        radios: (A, Z, N) of uint8, uint16 or float32.
        flats: (K, Z, N) or (Z, N); F is their mean.
        darks: The same for D. None stands for zeros.
        minus_log: False stops at the transmission T.
    """
    context = choose_context(context, radios, flats, options.get("darks"), out)
    inputs = [on_device(context, frames, _COUNTS) for frames in (radios, flats)]
    keywords = upload_option(context, options, "darks", _COUNTS)
    return run(_native.correct, _native.correct_into, context, inputs, out, keywords)


def build(
    radios: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[BuildOptions],
) -> Array | Out:
    """Radios (A, Z, N) to sinograms (Z, A, N).

    Args:
        halftomo: Stitches in the same pass.
        axis, stitch: As for `stitch`.
    """
    return run_on(_native.build, _native.build_into, context, radios, out, options)


def build_shape(shape: Shape, **options: Unpack[BuildOptions]) -> Shape:
    """The shape that `build` gives."""
    return _native.build_shape(shape, **options)


def stitch(
    sinograms: ArrayLike,
    axis: float,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[StitchOptions],
) -> Array | Out:
    """Joins the halves of a 360° scan with an off-centre axis into a wider 180° scan.

    Args:
        sinograms: Rows at k * 360° / A; leave out a last one that repeats the first.
        stitch: "exact" (default), or "nabu", which moves the axis to a half-integer as nabu does.
    """
    keywords = {"axis": axis, **options}
    return run_on(_native.stitch, _native.stitch_into, context, sinograms, out, keywords)


def stitch_shape(shape: Shape, axis: float, **options: Unpack[StitchOptions]) -> Shape:
    """The shape that `stitch` gives."""
    return _native.stitch_shape(shape, axis=axis, **options)


def stitched_axis(columns: int, axis: float, **options: Unpack[StitchOptions]) -> float:
    """Where the axis lies in the stitched rows of a detector with this many columns."""
    return _native.stitched_axis(columns, axis=axis, **options)


def weight(
    sinograms: ArrayLike,
    axis: float,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[WeightOptions],
) -> Array | Out:
    """Fades the columns that a 360° scan with an off-centre axis sees twice.

    Args:
        fade: "nabu" (default), a straight ramp, or "smooth", under which opposite rays sum to 1.
    """
    keywords = {"axis": axis, **options}
    return run_on(_native.weight, _native.weight_into, context, sinograms, out, keywords)


def normalize(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[NormalizeOptions],
) -> Array | Out:
    """Normalises each row, as nabu does.

    Args:
        kind: "chebyshev" (default) takes off a parabola; "subtraction" and "division" use `array`.
        array: (N), (1, N) or (A, N), the same for every sinogram.
    """
    context = choose_context(context, sinograms, options.get("array"), out)
    keywords = upload_option(context, options, "array")
    return run_on(_native.normalize, _native.normalize_into, context, sinograms, out, keywords)


def remove_stripes(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[StripeOptions],
) -> Array | Out:
    """Removes the stripes that become rings in a slice, by Vo's sorting method.

    Args:
        size: Columns in the median, from 1 to 255: over twice the widest stripe.
    """
    return run_on(
        _native.remove_stripes, _native.remove_stripes_into, context, sinograms, out, options
    )


def find_axis(
    sinogram: ArrayLike, *, context: Context | None = None, **options: Unpack[AxisOptions]
) -> float:
    """The rotation axis of a sinogram of attenuation, or of the middle one of a stack.

    Args:
        full_turn: The rows cover 360°, not 180°.
        search: For 180°, how many columns to search on either side of the middle (default 50).
    """
    context = choose_context(context, sinogram)
    return _native.find_axis(context, on_device(context, sinogram), **options)


def filter(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[FilterOptions],
) -> Array | Out:
    """Filters each row for `back_project`.

    Args:
        filter: From the sharpest to the smoothest, "ramp" (default), "shepp_logan" or "hann".
    """
    return run_on(_native.filter, _native.filter_into, context, sinograms, out, options)


def back_project(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[BackProjectOptions],
) -> Array | Out:
    """Filtered sinograms to slices. `axis`, `angles` and `size` are as for `fbp`."""
    return run_on(_native.back_project, _native.back_project_into, context, sinograms, out, options)


def back_project_shape(shape: Shape, **options: Unpack[BackProjectOptions]) -> Shape:
    """The shape that `back_project` gives."""
    return _native.back_project_shape(shape, **options)


def fbp(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[FbpOptions],
) -> Array | Out:
    """Filtered back-projection: (Z, A, N) to (Z, size, size), or (A, N) to (size, size).

    Args:
        axis: By default the middle of the detector.
        angles: One for each row, in degrees; by default k * 180° / A.
        size: Pixels along a side of a slice; by default N.
        filter: As for `filter`.
        halftomo: The rows cover 360° about an off-centre axis, neither stitched nor weighted.
    """
    return run_on(_native.fbp, _native.fbp_into, context, sinograms, out, options)


def fbp_shape(shape: Shape, **options: Unpack[FbpOptions]) -> Shape:
    """The shape that `fbp` gives."""
    return _native.fbp_shape(shape, **options)
