"""The steps of `sino` that come before sinograms, and those that come after slices."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict, Unpack

from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import Array
from ._context import Context
from ._operation import FLOATS, Out, choose_context, on_device, stream_on, upload_option
from ._types import Shape

_COUNTS = ("float32", "uint8", "uint16")


class RepairOptions(TypedDict, total=False):
    repairs: Array | None


class CorrectOptions(RepairOptions, total=False):
    darks: ArrayLike | None
    minus_log: bool
    flat_scale: float
    radio_frames: ArrayLike | None
    flat_frames: ArrayLike | None
    repair: bool
    angles: ArrayLike | None


class AirOptions(TypedDict, total=False):
    first: int
    second: int
    width: int


class ZingerOptions(TypedDict, total=False):
    threshold: float
    attenuation: bool


class BinOptions(TypedDict, total=False):
    attenuation: bool


class FinishOptions(TypedDict, total=False):
    scale: float
    circle: tuple[float, float, float] | None
    range: tuple[float, float]


def _same_shape(
    function_into: Callable[..., None],
    context: Context | None,
    radios: ArrayLike,
    out: Out | None,
    options: Mapping[str, object],
    types: Sequence[str] = FLOATS,
) -> Array | Out:
    return stream_on(
        function_into,
        lambda source: (source.shape, "float32"),
        context,
        radios,
        out,
        options,
        types,
    )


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
        flat_scale: Multiplies F - D.
        radio_frames, flat_frames: Ascending frame numbers. F is then linear between runs of flats.
        repair: As `repair` does, with `angles` and `repairs`.
    """
    context = choose_context(context, radios, flats, options.get("darks"), out)
    white = on_device(context, flats, _COUNTS)

    def into(context: Context, source: object, sink: object, **keywords: object) -> None:
        _native.correct_into(context, source, white, sink, **keywords)

    keywords = upload_option(context, options, "darks", _COUNTS)
    return _same_shape(into, context, radios, out, keywords, _COUNTS)


def repair(
    radios: ArrayLike,
    flats: ArrayLike | None = None,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[CorrectOptions],
) -> Array | Out:
    """`correct`, with bad pixels and blank projections interpolated.

    Flats and darks that are unlike the rest are left out. It warns of what it repaired.
    Without `flats`, the radios hold attenuation, and values that are not finite are interpolated.

    Args:
        angles: Which radios are neighbours, if they are not in the order of their angles.
        repairs: A uint32 Array (Z, 5) that takes the place of the warning. It receives each row's
            count of pixels, projections, flats and darks, and 1 if the row has no beam.
    """
    if flats is None:
        return _same_shape(_native.repair_into, context, radios, out, options)
    options["repair"] = True
    return correct(radios, flats, context=context, out=out, **options)


def air_flat(
    radios: ArrayLike, *, context: Context | None = None, **options: Unpack[AirOptions]
) -> Array:
    """Stands in for flats: (Z, N), each row the mean of the brighter of two bands of columns.

    Args:
        first, second, width: Where the bands start, and how wide they are.
    """
    context = choose_context(context, radios)
    return Array(context, _native.air_flat(context, on_device(context, radios, _COUNTS), **options))


def remove_zingers(
    radios: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ZingerOptions],
) -> Array | Out:
    """Replaces each transmission that is far above the median of its 3 x 3 pixels by that median.

    Args:
        threshold: How far (default 0.04).
        attenuation: The values are -ln of the transmission.
    """
    return _same_shape(_native.remove_zingers_into, context, radios, out, options)


def bin(
    radios: ArrayLike,
    size: int = 2,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[BinOptions],
) -> Array | Out:
    """The mean transmission of each `size` x `size` pixels; rows and columns left over are dropped.

    Args:
        attenuation: The values are -ln of the transmission.
    """
    return stream_on(
        _native.bin_into,
        lambda source: (bin_shape(source.shape, size), "float32"),
        context,
        radios,
        out,
        {"size": size, **options},
    )


def bin_shape(shape: Shape, size: int = 2) -> Shape:
    """The shape that `bin` gives."""
    return _native.bin_shape(shape, size=size)


def attenuation(
    radios: ArrayLike, *, context: Context | None = None, out: Out | None = None
) -> Array | Out:
    """-ln max(T, 1e-6) of a transmission (A, Z, N)."""
    return _same_shape(_native.attenuation_into, context, radios, out, {})


def transmission(
    radios: ArrayLike, *, context: Context | None = None, out: Out | None = None
) -> Array | Out:
    """exp(-p) of an attenuation (A, Z, N)."""
    return _same_shape(_native.transmission_into, context, radios, out, {})


def finish(
    slices: ArrayLike,
    dtype: DTypeLike = "float32",
    *,
    context: Context | None = None,
    **options: Unpack[FinishOptions],
) -> Array:
    """Scales slices (Z, H, W), and rounds them to uint8 or uint16 if that is the `dtype`.

    Args:
        circle: (x, y, radius); pixels outside it become 0.
        range: The scaled values that become 0 and the highest integer.
    """
    context = choose_context(context, slices)
    source = on_device(context, slices)
    out = context.empty(source.shape, dtype)
    _native.finish_into(context, source, out, **options)
    return out


def halve(slices: ArrayLike, *, context: Context | None = None) -> Array:
    """The means of 2 x 2 x 2 values of slices (Z, H, W), with each side rounded up."""
    context = choose_context(context, slices)
    source = on_device(context, slices)
    out = context.empty(tuple((side + 1) // 2 for side in source.shape), "float32")
    _native.halve_into(context, source, out)
    return out
