"""A vision model's input: resizing, cropping, warping and normalising pictures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import Array
from ._context import Context
from ._dlpack import is_on_cuda
from ._errors import OutOfMemory
from ._host import host_array
from ._operation import Out, choose_context, on_device, sink_of, source_of
from ._records import record
from ._types import NDArray, Shape, Size, StrPath

Box: TypeAlias = tuple[float, float, float, float]
"""(left, top, right, bottom) in pixels, from the picture's top left corner."""

Picture: TypeAlias = ArrayLike | bytes
"""An array, or the content of a PNG, JPEG, WebP, GIF or BMP file."""

PIXELS = ("float32", "uint8", "uint16")


class ResizeOptions(TypedDict, total=False):
    """The keywords of `resize`, in the order in which the steps apply."""

    decode_rgb: bool
    layout_in: Literal["hwc", "chw"]
    yuv: Literal["nv12", "i420"] | None
    colours: Literal["bt601", "bt709", "bt601-full", "bt709-full"] | None
    background: float | Sequence[float] | None
    weigh_by_alpha: bool
    nodata: float | None
    inner: Size | None
    shortest: int | None
    longest: int | None
    multiple: int | None
    pixels: tuple[int, int] | None
    centre: Literal["floor", "even"]
    interpolation: Literal["linear", "nearest", "area", "cubic", "lanczos"]
    antialias: bool
    rounding: Literal["floating", "opencv", "pillow", "pillow12", "torch"]
    letterbox: bool
    anchor: Literal["centre", "corner"]
    upscale: bool
    stride: int
    pad: float | Sequence[float] | Literal["zero"]
    swap_rb: bool
    scale: float
    mean: float | Sequence[float]
    std: float | Sequence[float]
    layout: Literal["hwc", "chw"]
    patches: tuple[int, int, int] | None
    dtype: DTypeLike


class ResizePreset(ResizeOptions, total=False):
    size: Size


@record
class Placement:
    """Where a picture lies in the output. Sizes are (width, height)."""

    source: tuple[int, int]
    inner: tuple[int, int]
    """The resampled picture, without padding and before any window."""
    output: tuple[int, int]
    scale_x: float
    scale_y: float
    left: int
    """The padding; negative where a window cuts the picture."""
    top: int


def yolo_preset(size: Size) -> ResizePreset:
    """The keywords for Ultralytics' YOLO models: `resize(frames, **yolo_preset(640))`.

    Add `swap_rb=True` if the pictures are BGR.
    """
    return ResizePreset(
        size=size, decode_rgb=True, rounding="opencv", letterbox=True, scale=1 / 255, layout="chw"
    )


def model_preset(
    path: StrPath, rounding: Literal["pillow", "pillow12", "torch"] = "pillow"
) -> ResizePreset:
    """The keywords that give a model's own input: `resize_batch(photos, **model_preset(folder))`.

    Args:
        path: A local folder or JSON file: transformers' preprocessor_config.json, or timm's
            config.json. A kind or a setting that is not known raises ValueError.
        rounding: Whose bits to give: Pillow 13, Pillow 12, or torchvision as in transformers 5.
    """
    return _native.model_preset(path, rounding)


def _keywords(size: Size | None, options: Mapping[str, object]) -> dict[str, Any]:
    return dict(options) if size is None else {"size": size, **options}


def _source(picture: Picture) -> Any:
    if isinstance(picture, bytes | bytearray):
        return bytes(picture)
    if isinstance(picture, str) or hasattr(picture, "__fspath__"):
        raise TypeError(f"expected an array or a file's bytes, got the name {picture!r}")
    return source_of(picture, PIXELS)


def _described(sources: Iterable[Any]) -> list[Any]:
    """What a result's shape needs to know, so that nothing is moved for it."""
    return [one if isinstance(one, bytes) else (tuple(one.shape), one.dtype) for one in sources]


def _apply(
    forms: tuple[Callable[..., Shape], Callable[..., _native.Handle], Callable[..., None]],
    context: Context | None,
    pictures: Sequence[Picture],
    extra: Sequence[object],
    out: Out | None,
    keywords: Mapping[str, Any],
) -> Array | Out:
    """Without `out` the result is an Array, or a NumPy array if the device cannot hold it."""
    shape_of, function, function_into = forms
    context = choose_context(context, *pictures, out)
    sources = [_source(picture) for picture in pictures]
    if out is None:
        try:
            return Array(context, function(context, sources, *extra, **keywords))
        except OutOfMemory:
            shape = shape_of(_described(sources), *extra, **keywords)
            out = cast(Out, np.empty(shape, keywords.get("dtype", "float32")))
    function_into(context, sources, *extra, sink_of(out), **keywords)
    return out


def resize(
    image: Picture,
    size: Size | None = None,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ResizeOptions],
) -> Array | Out:
    """Resamples, pads, normalises and converts in one launch.

    Args:
        image: HW, HWC or NHWC of uint8, uint16 or float32, with 1 to 4 channels; or a picture
            file's bytes, whose colours are weighted by its alpha.
        size: (width, height), or the side of a square. With `inner`, `shortest` or `multiple` it
            is a window at the centre, or None to keep all.
        decode_rgb: Decodes bytes as 8-bit RGB. Arrays are not affected.
        layout_in: "chw" takes CHW and NCHW.
        yuv, colours: Takes video frames of shape (3h/2, w), in "nv12" or "i420". Their colours
            are "bt601", "bt709", "bt601-full" or "bt709-full".
        background: Lays 2 or 4 channels on this colour by the last, which is dropped.
        weigh_by_alpha: The last of 2 or 4 channels weighs the others.
        nodata: This value and NaN stay out of every blend.
        inner: The resampled size.
        shortest, longest: The shorter side; less, if the longer would then exceed `longest`.
        multiple, pixels: Sides become multiples of this, with an area within (least, most).
        centre: Rounds a window's offset: "floor" (default), or "even" as torchvision and timm.
        interpolation: "linear" (default), "nearest", "area", "cubic" or "lanczos".
        antialias: Widens "linear" when shrinking, as torch does for floats.
        rounding: "floating" (default) rounds nothing. "opencv", "pillow", "pillow12" and "torch"
            give that library's uint8 values; "cubic" and "lanczos" need one of the last three.
        letterbox: Keeps the aspect ratio, and surrounds the picture with `pad`.
        anchor: "centre" (default), or "corner" to pad right and below.
        upscale: Whether a letterbox may enlarge (default True).
        stride: Above 0, cuts a letterbox's padding to its remainder by this.
        pad: A value (default 114), one for each channel, or "zero" for 0 after normalising.
        swap_rb: Exchanges channels 0 and 2.
        scale, mean, std: v = (v * scale - mean[c]) / std[c].
        layout: "hwc" (default) puts the channels last, and "chw" first.
        patches: (side, merge, copies) gives a row for each patch, as Qwen2-VL takes them.
        dtype: float32 (default), float16, uint8 or uint16.
    """
    forms = _native.resize_shape, _native.resize, _native.resize_into
    return _apply(forms, context, [image], [], out, _keywords(size, options))


def resize_shape(shape: Shape, size: Size | None = None, **options: Unpack[ResizeOptions]) -> Shape:
    """The shape that `resize` gives for an input of this shape."""
    return _native.resize_shape([(shape, "uint8")], **_keywords(size, options))


def upload_pictures(
    pictures: Iterable[ArrayLike], *, context: Context | None = None
) -> list[Array]:
    """Puts pictures of one type in one buffer, so that `resize_batch` takes one launch."""
    context = choose_context(context)
    on_host = [host_array(picture, PIXELS) for picture in pictures]
    return [Array(context, handle) for handle in _native.upload_pictures(context, on_host)]


def _listed(pictures: Any, context: Context | None = None, out: object = None) -> list[Picture]:
    if is_on_cuda(pictures):  # One copy and one launch, where each slice would take its own.
        pictures = on_device(choose_context(context, out), pictures, PIXELS)
    if isinstance(pictures, bytes | bytearray):
        raise TypeError("expected a list of pictures, got the bytes of one")
    return list(pictures)


def resize_batch(
    pictures: Iterable[Picture],
    size: Size | None = None,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ResizeOptions],
) -> Array | Out:
    """`resize` for single pictures of mixed sizes, into one tensor. Bytes are decoded by all cores.

    Without `size`, results are padded right and below to the largest, with 0 after normalising.
    """
    forms = _native.resize_batch_shape, _native.resize_batch, _native.resize_batch_into
    return _apply(
        forms, context, _listed(pictures, context, out), [], out, _keywords(size, options)
    )


def resize_batch_shape(
    pictures: Iterable[Picture], size: Size | None = None, **options: Unpack[ResizeOptions]
) -> Shape:
    """The shape that `resize_batch` gives."""
    sources = _described(map(_source, _listed(pictures)))
    return _native.resize_batch_shape(sources, **_keywords(size, options))


def _numbers(values: ArrayLike) -> NDArray:
    return np.ascontiguousarray(host_array(values), np.float64)


def _box_table(boxes: ArrayLike) -> NDArray:
    table = _numbers(boxes)
    if table.size > 0 and table.shape[1:] != (5,):
        raise ValueError(f"boxes: expected rows of frame, left, top, right, bottom: {table.shape}")
    return table


def resize_boxes(
    frames: Iterable[Picture],
    boxes: ArrayLike,
    size: Size | None = None,
    *,
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ResizeOptions],
) -> Array | Out:
    """`resize_batch` of what the boxes cut from the frames, which are uploaded once.

    Args:
        boxes: (N, 5): frame, left, top, right, bottom. Corners are clamped to the frame and
            truncated, and a box keeps at least one pixel.
    """
    forms = _native.resize_boxes_shape, _native.resize_boxes, _native.resize_boxes_into
    keywords = _keywords(size, options)
    return _apply(forms, context, _listed(frames, context, out), [_box_table(boxes)], out, keywords)


def resize_boxes_shape(
    frames: Iterable[Picture],
    boxes: ArrayLike,
    size: Size | None = None,
    **options: Unpack[ResizeOptions],
) -> Shape:
    """The shape that `resize_boxes` gives."""
    sources = _described(map(_source, _listed(frames)))
    return _native.resize_boxes_shape(sources, _box_table(boxes), **_keywords(size, options))


def _square_matrices(matrices: ArrayLike) -> NDArray:
    given = _numbers(matrices)
    if given.size > 0 and given.shape[1:] not in ((2, 3), (3, 3)):
        raise ValueError(f"matrices: expected (N, 2, 3) or (N, 3, 3), got {given.shape}")
    square = np.tile(np.eye(3), (len(given), 1, 1))
    if given.size > 0:
        square[:, : given.shape[1]] = given
    return square


def warp_batch(
    frame: Picture,
    matrices: ArrayLike,
    size: Size,
    *,
    border: Literal["fill", "repeat"] = "fill",
    context: Context | None = None,
    out: Out | None = None,
    **options: Unpack[ResizeOptions],
) -> Array | Out:
    """One bilinear warp of the frame for each matrix, with pixel centres on integers.

    Args:
        matrices: (N, 2, 3) or (N, 3, 3), from the frame to the result, as OpenCV takes them.
        border: Outside the frame lies 0 ("fill") or its nearest pixel ("repeat").
        options: Those of `resize` that describe the frame, and those from `swap_rb` on.
    """
    forms = _native.warp_batch_shape, _native.warp_batch, _native.warp_batch_into
    extra = [_square_matrices(matrices), border]
    return _apply(forms, context, [frame], extra, out, _keywords(size, options))


def warp_batch_shape(
    shape: Shape, count: int, size: Size, **options: Unpack[ResizeOptions]
) -> Shape:
    """The shape that `warp_batch` gives for `count` matrices and a frame of this shape."""
    keywords = _keywords(size, options)
    return _native.warp_batch_shape([(shape, "uint8")], np.empty((count, 0)), "fill", **keywords)


def resize_placement(
    source: Size, size: Size | None = None, **options: Unpack[ResizeOptions]
) -> Placement:
    """Where `resize` puts a picture of (width, height) `source`."""
    return _native.resize_placement(source, **_keywords(size, options))


def resize_placements(
    sources: Iterable[Size], size: Size | None = None, **options: Unpack[ResizeOptions]
) -> list[Placement]:
    """Where `resize_batch` puts each picture."""
    return _native.resize_placements(sources, **_keywords(size, options))


def _map_boxes(mapping: Callable[..., Box], placement: Placement, boxes: Any) -> Box | NDArray:
    table = _numbers(boxes if hasattr(boxes, "__len__") else list(boxes))
    if table.ndim == 1 and table.size > 0:
        return mapping(placement, table)
    return np.array([mapping(placement, box) for box in table.tolist()]).reshape(-1, 4)


@overload
def box_to_source(placement: Placement, box: NDArray) -> Box | NDArray: ...
@overload
def box_to_source(placement: Placement, box: Iterable[float]) -> Box: ...
def box_to_source(placement: Placement, box: Iterable[float] | NDArray) -> Box | NDArray:
    """Maps (left, top, right, bottom), or (N, 4), in the output to the source, and clamps it."""
    return _map_boxes(_native.box_to_source, placement, box)


@overload
def box_to_output(placement: Placement, box: NDArray) -> Box | NDArray: ...
@overload
def box_to_output(placement: Placement, box: Iterable[float]) -> Box: ...
def box_to_output(placement: Placement, box: Iterable[float] | NDArray) -> Box | NDArray:
    """Maps (left, top, right, bottom), or (N, 4), in the source to the output."""
    return _map_boxes(_native.box_to_output, placement, box)
