"""Pictures, NumPy files, and resizing from file to file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict, Unpack

from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .._array import Array
from .._context import Context
from .._host import host_array
from .._operation import choose_context
from .._records import record
from .._resize import Placement, ResizeOptions, _keywords
from .._types import JobOptions, NDArray, Shape, Size, StrPath
from ._writing import WriteOptions


class PictureOptions(TypedDict, total=False):
    rgb8: bool
    background: int


class ResizeFileOptions(ResizeOptions, JobOptions, WriteOptions, total=False):
    rgb8: bool
    skip_bad: bool
    boxes: StrPath
    warps: StrPath
    border: Literal["fill", "repeat"]
    format: str
    encoding: str


@record
class ResizeReport:
    """The result's shape, the files read in order, where each lies, and those left out as bad."""

    shape: Shape
    inputs: list[Path]
    placements: list[Placement]
    skipped: list[Path]


class PictureBatch(NamedTuple):
    """An NHWC or NCHW tensor on the device, and where each picture lies in it."""

    tensor: Array
    placements: list[Placement]


def read_npy(path: StrPath, dtype: DTypeLike | None = None) -> NDArray:
    """A NumPy file in C order. Raises if an integer `dtype` cannot hold a value exactly."""
    return _native.read_npy(path, dtype)


def write_npy(path: StrPath, array: ArrayLike, **options: Unpack[WriteOptions]) -> None:
    """Writes a NumPy file, which appears whole or not at all."""
    _native.write_npy(path, host_array(array), **options)


def read_picture(path: StrPath, **options: Unpack[PictureOptions]) -> NDArray:
    """A PNG, JPEG, WebP, GIF or BMP as uint8 or uint16, grey or RGB(A), turned as its EXIF says.

    `rgb8` gives 8-bit RGB, with alpha laid on the grey `background`.
    """
    return _native.read_picture(path, **options)


def write_picture(path: StrPath, picture: ArrayLike, **options: Unpack[WriteOptions]) -> None:
    """Writes (H, W) or (H, W, 1 to 4) in the format that the extension names.

    Floats that all lie within 0 to 1 are multiplied by 255.
    """
    _native.write_picture(path, host_array(picture), **options)


def list_pictures(folder_or_list: StrPath) -> list[Path]:
    """The pictures in a folder and its subfolders, sorted, or those that a text file lists."""
    return _native.list_pictures(folder_or_list)


def resize_file(
    input: StrPath,
    output: StrPath,
    size: Size | None = None,
    *,
    context: Context | None = None,
    **options: Unpack[ResizeFileOptions],
) -> ResizeReport:
    """Resizes a picture, an array, a folder or a list into an array, picture, TIFF or folder.

    It takes the keywords of `powertrain.resize`, `rgb8` to read every picture as 8-bit RGB,
    `skip_bad` to leave out files that cannot be used, `boxes` for a CSV file of boxes to cut out,
    `warps` for a .npy file of maps, and `format` for the files of an output folder.
    """
    return _native.resize_file(choose_context(context), input, output, **_keywords(size, options))


def resize_files(
    inputs: Iterable[StrPath],
    output: StrPath,
    size: Size | None = None,
    *,
    context: Context | None = None,
    **options: Unpack[ResizeFileOptions],
) -> ResizeReport:
    """`resize_file` for any number of pictures of mixed sizes, into one .npy file or a folder."""
    return _native.resize_files(choose_context(context), inputs, output, **_keywords(size, options))


def load_pictures(
    inputs: Iterable[StrPath],
    size: Size | None = None,
    *,
    context: Context | None = None,
    **options: Unpack[ResizeFileOptions],
) -> PictureBatch:
    """`resize_files`, but the tensor stays on the device."""
    context = choose_context(context)
    tensor, placements = _native.load_pictures(context, inputs, **_keywords(size, options))
    return PictureBatch(Array(context, tensor), placements)
