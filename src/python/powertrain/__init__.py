"""Imaging, tomography, gesture and isochrone kernels on any OpenCL device.

    small = np.asarray(powertrain.downsample(image))

Operations take NumPy arrays, tensors or each other's results, and return an `Array` that stays
on the device. `context=` picks the device, and `out=` an array to write to. Whole jobs on files
are in `io`. `powertrain.sklearn` and `powertrain.distributed` need their extras and an import.
"""

from . import _cpu_driver, _native, io, isochrone, sino, wlcss
from ._array import Array
from ._context import (
    Context,
    Device,
    MemoryUsage,
    default_context,
    driver_problems,
    find_device,
    is_tested_driver,
    known_fault,
    list_devices,
    set_default_context,
)
from ._errors import DeviceError, FileError, OutOfMemory, PowertrainWarning
from ._program import Kernel, LocalMemory, Program, WithOffset
from ._raster import (
    DownsampleOptions,
    PyramidOptions,
    TransformOptions,
    TransformPlacement,
    downsample,
    downsample_shape,
    pyramid,
    pyramid_shapes,
    transform,
    transform_geotransform,
    transform_placement,
    transform_shape,
)
from ._resize import (
    Placement,
    ResizeOptions,
    ResizePreset,
    box_to_output,
    box_to_source,
    model_preset,
    resize,
    resize_batch,
    resize_batch_shape,
    resize_boxes,
    resize_boxes_shape,
    resize_placement,
    resize_placements,
    resize_shape,
    upload_pictures,
    warp_batch,
    warp_batch_shape,
    yolo_preset,
)

__all__ = [
    "Array",
    "Context",
    "Device",
    "DeviceError",
    "DownsampleOptions",
    "FileError",
    "Kernel",
    "LocalMemory",
    "MemoryUsage",
    "OutOfMemory",
    "Placement",
    "PowertrainWarning",
    "Program",
    "PyramidOptions",
    "ResizeOptions",
    "ResizePreset",
    "TransformOptions",
    "TransformPlacement",
    "WithOffset",
    "box_to_output",
    "box_to_source",
    "default_context",
    "downsample",
    "downsample_shape",
    "driver_problems",
    "find_device",
    "has_feature",
    "io",
    "is_tested_driver",
    "isochrone",
    "known_fault",
    "list_devices",
    "pyramid",
    "pyramid_shapes",
    "model_preset",
    "resize",
    "resize_boxes",
    "resize_boxes_shape",
    "warp_batch",
    "warp_batch_shape",
    "resize_batch",
    "resize_batch_shape",
    "resize_placement",
    "resize_placements",
    "resize_shape",
    "set_default_context",
    "sino",
    "transform",
    "transform_geotransform",
    "transform_placement",
    "transform_shape",
    "upload_pictures",
    "wlcss",
    "yolo_preset",
]

__version__ = _native.version()

_cpu_driver.register()


def has_feature(name: str) -> bool:
    """Whether this build reads "png", "jpeg", "webp", "gif", "gdal", "hdf5" or "zip" files."""
    return _native.has_feature(name)
