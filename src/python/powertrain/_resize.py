"""Resizing, letterboxing and normalising pictures for a neural network."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import Array
from ._context import Context
from ._host import host_array
from ._operation import Out, choose_context, on_device, run, run_on
from ._records import record
from ._types import Shape, Size

Box: TypeAlias = tuple[float, float, float, float]
"""(left, top, right, bottom) in pixels, from the picture's top left corner."""

PIXELS = ("float32", "uint8", "uint16")


class ResizeOptions(TypedDict, total=False):
    """The keywords of `resize`, in the order in which the steps apply."""

    interpolation: Literal["linear", "nearest", "area"]
    antialias: bool
    rounding: Literal["floating", "opencv"]
    letterbox: bool
    upscale: bool
    stride: int
    pad: float
    swap_rb: bool
    scale: float
    mean: float | Sequence[float]
    std: float | Sequence[float]
    layout: Literal["hwc", "chw"]
    dtype: DTypeLike


class ResizePreset(ResizeOptions):
    size: Size


@record
class Placement:
    """Where a picture lies in the output. Sizes are (width, height)."""

    source: tuple[int, int]
    inner: tuple[int, int]
    """The resampled picture, without padding."""
    output: tuple[int, int]
    scale_x: float
    scale_y: float
    left: int
    top: int


def yolo_preset(size: Size) -> ResizePreset:
    """The keywords for Ultralytics' YOLO models: `resize(frames, **yolo_preset(640))`.

    Add `swap_rb=True` if the pictures are BGR.
    """
    return ResizePreset(size=size, rounding="opencv", letterbox=True, scale=1 / 255, layout="chw")


def resize(
    image: ArrayLike,
    size: Size,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ResizeOptions],
) -> Array | Out:
    """Resamples, pads, normalises and converts in one launch.

    Args:
        image: HW, HWC or NHWC of uint8, uint16 or float32, with 1 to 4 channels.
        size: (width, height), or the side of a square.
        interpolation: "linear" (default), "nearest" or "area".
        antialias: Widens "linear" when shrinking, as torch and Pillow do.
        rounding: "floating" (default) rounds nothing; "opencv" gives cv2.resize's uint8 values.
        letterbox: Keeps the aspect ratio, and centres the picture in `pad` (default 114).
        upscale: Whether a letterbox may enlarge (default True).
        stride: Above 0, cuts a letterbox's padding to its remainder by this.
        swap_rb: Exchanges channels 0 and 2.
        scale, mean, std: v = (v * scale - mean[c]) / std[c].
        layout: "hwc" (default) keeps the axes; "chw" puts the channels first.
        dtype: float32 (default), float16, uint8 or uint16.
    """
    keywords = {"size": size, **options}
    return run_on(_native.resize, _native.resize_into, context, image, out, keywords, PIXELS)


def resize_shape(shape: Shape, size: Size, **options: Unpack[ResizeOptions]) -> Shape:
    """The shape that `resize` gives for an input of this shape."""
    return _native.resize_shape(shape, size=size, **options)


def upload_pictures(
    pictures: Iterable[ArrayLike], *, context: Context | None = None
) -> list[Array]:
    """Puts pictures of one type in one buffer, so that `resize_batch` takes one launch."""
    context = choose_context(context)
    on_host = [host_array(picture, PIXELS) for picture in pictures]
    return [Array(context, handle) for handle in _native.upload_pictures(context, on_host)]


def resize_batch(
    pictures: Iterable[ArrayLike],
    size: Size,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ResizeOptions],
) -> Array | Out:
    """`resize` for HW or HWC pictures of mixed sizes, into one NHWC or NCHW tensor."""
    pictures = list(pictures)
    context = choose_context(context, *pictures, out)
    if any(isinstance(picture, Array) for picture in pictures):
        arrays = [on_device(context, picture, PIXELS) for picture in pictures]
    else:
        arrays = upload_pictures(pictures, context=context)
    keywords = {"size": size, **options}
    return run(_native.resize_batch, _native.resize_batch_into, context, [arrays], out, keywords)


def resize_batch_shape(
    pictures: Iterable[Array], size: Size, **options: Unpack[ResizeOptions]
) -> Shape:
    """The shape that `resize_batch` gives."""
    return _native.resize_batch_shape(pictures, size=size, **options)


def resize_placement(source: Size, size: Size, **options: Unpack[ResizeOptions]) -> Placement:
    """Where `resize` puts a picture of (width, height) `source`."""
    return _native.resize_placement(source, size=size, **options)


def resize_placements(
    sources: Iterable[Size], size: Size, **options: Unpack[ResizeOptions]
) -> list[Placement]:
    """Where `resize_batch` puts each picture."""
    return _native.resize_placements(sources, size=size, **options)


def box_to_source(placement: Placement, box: Iterable[float]) -> Box:
    """Maps (left, top, right, bottom) in the output back to the source, and clamps it there."""
    return _native.box_to_source(placement, box)


def box_to_output(placement: Placement, box: Iterable[float]) -> Box:
    """Maps (left, top, right, bottom) in the source to the output."""
    return _native.box_to_output(placement, box)
