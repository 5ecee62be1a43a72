"""Halving, pyramids and rigid turns."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._array import Array
from ._context import Context
from ._masked import Unmasked
from ._operation import Out, choose_context, on_device, sink_of, source_of, stream_on
from ._records import record
from ._types import Shape, Size

GeoTransform: TypeAlias = tuple[float, float, float, float, float, float]
"""In GDAL's order, as from rasterio's `transform.to_gdal()`."""

SAMPLES = ("float32", "uint8", "uint16", "int16")


class DownsampleOptions(TypedDict, total=False):
    """The keywords of `downsample`."""

    rounding: Literal["nearest", "truncate"]
    nodata: float | None
    reduction: Literal["mean", "mode"]


class PyramidOptions(DownsampleOptions, total=False):
    """The keywords of `pyramid`."""

    min_size: int | None


class TransformOptions(TypedDict, total=False):
    """The keywords of `transform`."""

    translate: tuple[float, float]
    canvas: Literal["automatic", "same"] | Size
    interpolation: Literal["linear", "nearest", "scatter"]
    fill: float | None
    nodata: float | None


@record
class TransformPlacement:
    """The result's (width, height), and where the centre of pixel (0, 0) lands in it."""

    canvas: tuple[int, int]
    translate: tuple[float, float]


def _unmasked(image: Any, out: object, options: DownsampleOptions | TransformOptions) -> Unmasked:
    """Also sets the options' nodata."""
    if out is not None:
        raise ValueError("out: the result of a masked array is a new one, since it has a mask too")
    unmasked = Unmasked(image, SAMPLES, options.get("nodata"))
    options["nodata"] = unmasked.nodata
    return unmasked


def downsample(
    image: ArrayLike,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[DownsampleOptions],
) -> Array | Out:
    """Reduces each block of 2x2 pixels, or as much of it as exists, to one.

    Args:
        image: HW, HWC or NHWC of uint8, uint16, int16 or float32.
        rounding: For the mean of integers, "nearest" (default) or "truncate".
        nodata: Samples of this value are left out, channel by channel.
        reduction: "mean" (default), or "mode" for classes and palettes.

    The masked samples of a NumPy masked array are left out too, and the result is such an array.
    """
    if np.ma.isMaskedArray(image):
        plain = _unmasked(image, out, options)
        return cast(Out, plain.masked(downsample(plain.samples, context=context, **options)))
    return stream_on(
        _native.downsample_into,
        lambda source: (downsample_shape(source.shape), source.dtype),
        context,
        image,
        out,
        options,
        SAMPLES,
    )


def downsample_shape(shape: Shape) -> Shape:
    """The shape that `downsample` gives: half of each side, rounded up."""
    return _native.downsample_shape(shape)


def pyramid(
    image: ArrayLike,
    *,
    context: Context | None = None,
    out: Sequence[Out] | None = None,
    **options: Unpack[PyramidOptions],
) -> list[Array | Out]:
    """The image, then each `downsample` of the level before.

    Args:
        min_size: Levels are added while their longer side is at least this (default 512).
        out: Receives levels 1 and up, as many as it holds, whatever `min_size` is.
        rounding, nodata, reduction: As for `downsample`.
    """
    if np.ma.isMaskedArray(image):
        plain = _unmasked(image, out, options)
        levels: list[Any] = pyramid(plain.samples, context=context, **options)
        return [cast(Out, level) for level in (image, *map(plain.masked, levels[1:]))]
    context = choose_context(context, image, *(out or ()))
    if out is None:
        base = on_device(context, image, SAMPLES)
        return [Array(context, level) for level in _native.pyramid(context, base, **options)]
    options.pop("min_size", None)
    # The sinks are held here, since the library only borrows them.
    sinks = [sink_of(level) for level in out]
    _native.pyramid_into(context, source_of(image, SAMPLES), sinks, **options)
    return [cast(Out, image), *out]


def pyramid_shapes(shape: Shape, **options: Unpack[PyramidOptions]) -> list[Shape]:
    """The shape of each level of `pyramid`, the image's own first."""
    return _native.pyramid_shapes(shape, **options)


def transform(
    image: ArrayLike,
    angle: float = 0,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[TransformOptions],
) -> Array | Out:
    """Turns and moves an image.

    Args:
        image: HW, HWC or NHWC of uint8, uint16, int16 or float32.
        angle: In radians about the centre of pixel (0, 0); positive is clockwise on the screen.
        translate: Pixels to the right and down.
        canvas: "automatic" (default) just holds the result; or "same", or (width, height).
        interpolation: "linear" (default), "nearest", or "scatter" to move source pixels forwards.
        fill: The value outside the source; by default `nodata`, or else 0.
        nodata: Samples of this value are never blended.

    Nor are the masked samples of a NumPy masked array; the result is such an array.
    """
    if np.ma.isMaskedArray(image):
        plain = _unmasked(image, out, options)
        return cast(Out, plain.masked(transform(plain.samples, angle, context=context, **options)))
    keywords = {"angle": angle, **options}
    return stream_on(
        _native.transform_into,
        lambda source: (transform_shape(source.shape, angle, **options), source.dtype),
        context,
        image,
        out,
        keywords,
        SAMPLES,
    )


def transform_shape(shape: Shape, angle: float = 0, **options: Unpack[TransformOptions]) -> Shape:
    """The shape that `transform` gives."""
    return _native.transform_shape(shape, angle=angle, **options)


def transform_placement(
    size: Size, angle: float = 0, **options: Unpack[TransformOptions]
) -> TransformPlacement:
    """Where `transform` puts an image of (width, height) `size`."""
    return _native.transform_placement(size, angle=angle, **options)


def transform_geotransform(
    geotransform: Sequence[float], size: Size, angle: float = 0, **options: Unpack[TransformOptions]
) -> GeoTransform:
    """The result's geotransform, under which every pixel keeps its place on the ground."""
    return _native.transform_geotransform(geotransform, size, angle=angle, **options)
