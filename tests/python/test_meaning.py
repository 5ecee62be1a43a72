"""An array's meaning survives a call, or the call is refused."""

import numpy as np
import pytest

import powertrain
from support import assert_same

HEIGHTS = np.ma.masked_equal(np.int16([[100, -9999], [100, 100]]), -9999)


@pytest.mark.parametrize(
    "call",
    [
        lambda: powertrain.downsample(list(HEIGHTS)),
        lambda: powertrain.resize(HEIGHTS, 1),
        lambda: powertrain.default_context().upload(HEIGHTS),
        lambda: powertrain.downsample(np.zeros((4, 4), np.int16), out=HEIGHTS),
    ],
)
def test_a_mask_is_never_dropped(call):
    with pytest.raises(ValueError, match="mask"):
        call()


def test_a_mask_that_hides_nothing_and_a_filled_array_work():
    assert_same(powertrain.default_context().upload(HEIGHTS[1:]), np.int16([[100, 100]]))
    assert_same(powertrain.downsample(HEIGHTS.filled(), nodata=-9999), np.int16([[100]]))


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64, np.float64])
def test_whole_numbers_are_never_rounded(dtype):
    for call in (powertrain.downsample, powertrain.pyramid):
        with pytest.raises(ValueError, match="20000001"):
            call(np.full((2, 2), 20_000_001, dtype), reduction="mode")
    assert int(powertrain.downsample(np.full((2, 2), 2**25, dtype))[0, 0]) == 2**25


def test_measurements_are_rounded_but_never_to_infinity():
    assert_same(powertrain.downsample([[1e9 + 0.5]]), np.float32([[1e9]]))
    with pytest.raises(ValueError, match="1e.300"):
        powertrain.downsample([[0.5, 1e300]])


def test_indices_into_a_palette_are_not_taken_for_greys():
    picture = pytest.importorskip("PIL.Image").new("P", (4, 4))
    with pytest.raises(ValueError, match="palette"):
        powertrain.resize(picture, 2)
