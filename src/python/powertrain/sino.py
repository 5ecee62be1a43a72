"""Parallel-beam tomography, from raw counts to slices.

With A angles, Z detector rows and N detector columns, radios (projections) are (A, Z, N), a stack
of sinograms is (Z, A, N) and one sinogram is (A, N). Arrays are float32 and angles are in degrees.
The centre of column x is at x, and `axis` is the position of the rotation axis on that scale.
"""

from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._array import Array
from ._context import Context
from ._operation import Out, choose_context, on_device, stream_on, upload_option
from ._radios import AirOptions as AirOptions
from ._radios import BinOptions as BinOptions
from ._radios import CorrectOptions as CorrectOptions
from ._radios import FinishOptions as FinishOptions
from ._radios import RepairOptions as RepairOptions
from ._radios import ZingerOptions as ZingerOptions
from ._radios import air_flat as air_flat
from ._radios import attenuation as attenuation
from ._radios import bin as bin
from ._radios import bin_shape as bin_shape
from ._radios import correct as correct
from ._radios import finish as finish
from ._radios import halve as halve
from ._radios import remove_zingers as remove_zingers
from ._radios import repair as repair
from ._radios import transmission as transmission
from ._types import Shape

Filter: TypeAlias = Literal["ramp", "shepp_logan", "hann"]
Stitch: TypeAlias = Literal["exact", "nabu"]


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
    method: Literal["sort", "all"]
    large: int
    snr: float


class PaganinOptions(TypedDict, total=False):
    delta_beta: float
    energy: float
    distance: float
    pixel_size: float
    skip_top: int
    skip_bottom: int


class UnsharpOptions(TypedDict, total=False):
    amount: float
    sigma: float


class AxisOptions(TypedDict, total=False):
    full_turn: bool
    search: float
    endpoint: bool


class FilterOptions(TypedDict, total=False):
    filter: Filter


class BackProjectOptions(TypedDict, total=False):
    axis: float | None
    angles: ArrayLike | None
    size: int | None
    region: tuple[int, int, int, int] | None


class FbpOptions(BackProjectOptions, FilterOptions, total=False):
    halftomo: bool


class IterativeOptions(BackProjectOptions, total=False):
    halftomo: bool
    iterations: int | None
    nonnegative: bool


class ProjectOptions(TypedDict, total=False):
    count: int | None
    angles: ArrayLike | None
    axis: float | None
    columns: int | None


def _step(
    function_into: Callable[..., None],
    shape_of: Callable[..., Shape] | None,
    context: Context | None,
    value: ArrayLike,
    out: Out | None,
    options: Mapping[str, object],
) -> Array | Out:
    """Streams a step. Without `shape_of`, its result has the input's shape."""
    return stream_on(
        function_into,
        lambda source: (shape_of(source.shape, **options) if shape_of else source.shape, "float32"),
        context,
        value,
        out,
        options,
    )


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
    return _step(_native.build_into, _native.build_shape, context, radios, out, options)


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
    return _step(_native.stitch_into, _native.stitch_shape, context, sinograms, out, keywords)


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
        fade: "smooth" (default), under which opposite rays sum to 1, or "nabu", a straight ramp.
    """
    keywords = {"axis": axis, **options}
    return _step(_native.weight_into, None, context, sinograms, out, keywords)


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
    return _step(_native.normalize_into, None, context, sinograms, out, keywords)


def remove_stripes(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[StripeOptions],
) -> Array | Out:
    """Removes the stripes that become rings in a slice, by Vo's methods.

    Args:
        size: Columns in the median, from 1 to 255: over twice the widest stripe.
        method: "sort" (default), or "all", which first mends dead columns and wide stripes.
        large: For "all", the odd number of columns in the median for wide stripes (default 61).
        snr: For "all", how far a column must stand out to count as a stripe (default 3).
    """
    return _step(_native.remove_stripes_into, None, context, sinograms, out, options)


def find_axis(
    sinogram: ArrayLike, *, context: Context | None = None, **options: Unpack[AxisOptions]
) -> float:
    """The rotation axis of a sinogram of attenuation, or of a stack; an error if none shows.

    Args:
        full_turn: The rows cover 360°, not 180°.
        search: For 180°, how many columns to search on either side of the middle (default all).
        endpoint: The last row closes the arc.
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
    return _step(_native.filter_into, None, context, sinograms, out, options)


def back_project(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[BackProjectOptions],
) -> Array | Out:
    """Filtered sinograms to slices. The keywords are as for `fbp`."""
    return _step(
        _native.back_project_into, _native.back_project_shape, context, sinograms, out, options
    )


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
        region: (left, right, top, bottom): only `slice[top:bottom, left:right]` is computed.
        filter: As for `filter`.
        halftomo: The rows cover 360° about an off-centre axis, neither stitched nor weighted.
    """
    return _step(_native.fbp_into, _native.fbp_shape, context, sinograms, out, options)


def fbp_shape(shape: Shape, **options: Unpack[FbpOptions]) -> Shape:
    """The shape that `fbp` gives."""
    return _native.fbp_shape(shape, **options)


def fourier(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[FbpOptions],
) -> Array | Out:
    """The slices of `fbp`, faster, by way of their spectra. It has the same keywords."""
    return _step(_native.fourier_into, _native.fbp_shape, context, sinograms, out, options)


def project(
    slices: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ProjectOptions],
) -> Array | Out:
    """Slices (Z, n, n) to sinograms (Z, A, N), or (n, n) to (A, N), by Joseph's method.

    Args:
        count: That many angles k * 180° / count. Either this or `angles` is required.
        angles, axis: As for `fbp`.
        columns: Of the detector; by default n.
    """
    return _step(_native.project_into, _native.project_shape, context, slices, out, options)


def project_shape(shape: Shape, **options: Unpack[ProjectOptions]) -> Shape:
    """The shape that `project` gives."""
    return _native.project_shape(shape, **options)


def sirt(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[IterativeOptions],
) -> Array | Out:
    """Slices by SIRT, which suits few or noisy projections.

    Args:
        iterations: By default 100.
        nonnegative: Clips at 0 after each step.
        axis, angles, size, region, halftomo: As for `fbp`.
    """
    return _step(_native.sirt_into, _native.iterative_shape, context, sinograms, out, options)


def cgls(
    sinograms: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[IterativeOptions],
) -> Array | Out:
    """Slices by conjugate gradients, by default in 10 `iterations`. Otherwise as `sirt`."""
    return _step(_native.cgls_into, _native.iterative_shape, context, sinograms, out, options)


def iterative_shape(shape: Shape, **options: Unpack[IterativeOptions]) -> Shape:
    """The shape that `sirt` and `cgls` give."""
    return _native.iterative_shape(shape, **options)


def paganin(
    transmission: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[PaganinOptions],
) -> Array | Out:
    """Paganin's phase retrieval on projections (A, Z, N) of transmission. Take -ln of the result.

    Args:
        delta_beta: The sample's δ / β. This and the next three are required.
        energy: Of the beam, in keV.
        distance: From the sample to the detector, in metres.
        pixel_size: In micrometres.
        skip_top, skip_bottom: Rows that are read, but left out of the result.
    """
    return _step(_native.paganin_into, _native.paganin_shape, context, transmission, out, options)


def paganin_shape(shape: Shape, **options: Unpack[PaganinOptions]) -> Shape:
    """The shape that `paganin` gives."""
    return _native.paganin_shape(shape, **options)


def paganin_reach(**options: Unpack[PaganinOptions]) -> int:
    """How many rows on either side bear on a row of the result of `paganin`."""
    return _native.paganin_reach(**options)


def unsharp(
    transmission: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[UnsharpOptions],
) -> Array | Out:
    """(1 + amount) T - amount G(T) for each projection T of (A, Z, N), where G is a Gaussian blur.

    Args:
        amount: By default 1.
        sigma: In pixels, at most 64; by default 1.
    """
    return _step(_native.unsharp_into, None, context, transmission, out, options)


def unsharp_reach(**options: Unpack[UnsharpOptions]) -> int:
    """The radius of the Gaussian in `unsharp`."""
    return _native.unsharp_reach(**options)
