"""Exceptions, warnings, and options that are wrong."""

import pickle
import warnings

import numpy as np
import pytest

import powertrain
from powertrain import io, isochrone
from support import noise, strip_tile


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"letterbx": True}, TypeError, "resize: unknown option 'letterbx'; .* letterbox"),
        ({"layout": "nchw"}, ValueError, "resize: layout: expected one of hwc, chw, got 'nchw'"),
        ({"stride": -1}, ValueError, "stride: expected at least 0, got -1"),
        ({"stride": 2**70}, ValueError, "stride: expected at most"),
        ({"stride": 1.5}, TypeError, "stride: expected an integer, got 1.5"),
        ({"pad": "grey"}, TypeError, "pad: expected a number"),
        ({"swap_rb": "no"}, TypeError, "swap_rb: expected True or False"),
        ({"size": (1, 2, 3)}, ValueError, "size: expected 2 values, got 3"),
        ({"size": 0}, ValueError, "resize"),
        ({"mean": [0] * 5}, ValueError, "mean"),
        ({"dtype": complex}, TypeError, "dtype: expected an integer or floating-point type"),
        ({"context": "gpu"}, TypeError, "context: expected a Context"),
    ],
)
def test_a_wrong_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        powertrain.resize(noise(4, 4, 3), **{"size": 2, **options})


def test_files_raise_what_open_would(tmp_path):
    missing = tmp_path / "no: such \udcff.npy"
    with pytest.raises(FileNotFoundError) as raised:
        io.read_npy(missing)
    assert raised.value.filename == str(missing)
    with pytest.raises(FileNotFoundError):
        io.write_npy(tmp_path / "no folder" / "a.npy", [1])
    (tmp_path / "text.npy").write_text("not an array")
    with pytest.raises(powertrain.FileError, match="text.npy") as raised:
        io.read_npy(tmp_path / "text.npy")
    assert isinstance(raised.value, OSError)


def test_devices_raise_runtime_and_memory_errors():
    context = powertrain.default_context()
    assert context.device in powertrain.list_devices()
    with pytest.raises(
        RuntimeError, match=f"(?s)no OpenCL device matches.*{context.device.selector}"
    ):
        powertrain.Context("no such device")
    with pytest.raises(powertrain.DeviceError, match="undeclared_name") as raised:
        context.program("kernel void broken() { undeclared_name; }")
    assert pickle.loads(pickle.dumps(raised.value)).code == raised.value.code != 0
    with pytest.raises(MemoryError):
        context.empty(context.device.max_allocation + 1, np.uint8)
    assert context.empty(4).size == 4


def test_warnings_point_at_the_caller(tmp_path):
    paths = [tmp_path / name for name in ("raster.npy", "lists.npy", "out.npy")]
    for path, array in zip(paths, strip_tile(), strict=False):
        np.save(path, array)
    with pytest.warns(powertrain.PowertrainWarning, match="11") as caught:
        report = io.smooth_isochrones(*paths, size=9)
    assert [warning.filename for warning in caught] == [__file__]
    assert report.dropped == isochrone.Dropped(cells=10, size_needed=11)
    with warnings.catch_warnings(action="error"), pytest.raises(powertrain.PowertrainWarning):
        io.smooth_isochrones(*paths, size=9)
