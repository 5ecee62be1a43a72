"""h5py and Zarr arrays and memory maps as input and as `out`."""

import h5py
import numpy as np
import pytest
import zarr

import powertrain

IMAGE = np.random.default_rng(0).integers(0, 256, (1501, 1203, 3), np.uint8)
HALVED = (751, 602, 3)


@pytest.fixture(params=["", "bus=1,"])
def small(request, monkeypatch):
    monkeypatch.setenv("POWERTRAIN_LIMITS", request.param + "allocation=1M,memory=8M")
    return powertrain.Context()


@pytest.fixture(params=["h5py", "zarr", "memmap"])
def store(request, tmp_path):
    with h5py.File(tmp_path / "arrays.h5", "w") as file:

        def create(name, shape, dtype):
            chunks = (100, 200, 3)
            if request.param == "h5py":
                return file.create_dataset(name, shape, dtype, chunks=chunks)
            if request.param == "zarr":
                return zarr.create_array(tmp_path / name, shape=shape, dtype=dtype, chunks=chunks)
            return np.memmap(tmp_path / name, dtype, "w+", shape=shape)

        yield create


def test_stores_larger_than_the_device_are_input_and_output(small, store):
    source, out = store("in", IMAGE.shape, "u1"), store("out", HALVED, "u1")
    source[...] = IMAGE
    assert powertrain.downsample(source, out=out, context=small) is out
    on_device = powertrain.downsample(powertrain.Context().upload(IMAGE[:400, :400]))
    np.testing.assert_array_equal(out[:200, :200], on_device)
    np.testing.assert_array_equal(out[-1, -1], IMAGE[-1, -1])
    np.testing.assert_array_equal(out[...], powertrain.downsample(IMAGE, context=small))


def test_a_result_that_the_device_cannot_hold_is_a_numpy_array(small):
    result = powertrain.downsample(IMAGE.astype(">f8"), context=small)
    assert isinstance(result, np.ndarray)
    want = IMAGE[:1500, :1202].reshape(750, 2, 601, 2, 3).mean((1, 3), dtype=np.float32)
    np.testing.assert_array_equal(result[:750, :601], want)


def test_the_error_of_a_store_reaches_the_caller(small):
    class Failing:
        shape, dtype = IMAGE.shape, IMAGE.dtype

        def __getitem__(self, key):
            if key[0].stop > 700:
                raise TimeoutError("the server went away")
            return IMAGE[key]

    with pytest.raises(TimeoutError, match="went away"):
        powertrain.downsample(Failing(), context=small)
