"""What goes in and what comes out."""

import copy
import pickle

import numpy as np
import pytest

import powertrain
from support import assert_same, halved, noise


@pytest.fixture
def context():
    return powertrain.default_context()


@pytest.mark.parametrize(
    "dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
)
def test_every_type_makes_the_round_trip(context, dtype):
    source = noise(3, 4, dtype=dtype)
    array = context.upload(source)
    assert (array.shape, array.dtype, array.strides) == (source.shape, source.dtype, source.strides)
    assert_same(array, source)


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_arrays_without_axes_or_elements(context, shape):
    assert_same(context.upload(np.ones(shape)), np.ones(shape))


def unaligned(image):
    fields = np.zeros(image.shape, [("pad", "u1"), ("value", image.dtype)])
    fields["value"] = image
    return fields["value"]


@pytest.mark.parametrize(
    "view",
    [
        lambda image: image[::-2, 2:10],
        lambda image: image.T,
        lambda image: np.broadcast_to(image[0], image.shape),
        lambda image: np.frombuffer(image.tobytes(), image.dtype).reshape(image.shape),
        lambda image: image.astype(">f4"),
        lambda image: image.astype(np.float64),
        lambda image: image.astype(np.int64),
        lambda image: image.tolist(),
        unaligned,
    ],
)
def test_any_layout_or_wide_type_goes_in(view):
    image = view(noise(8, 12, dtype=np.float32))
    assert_same(powertrain.downsample(image), halved(np.array(image, np.float32)))


def test_torch_tensors_go_in_and_receive_results():
    torch = pytest.importorskip("torch")
    image = noise(8, 12, dtype=np.float32)
    tensor = torch.tensor(image, requires_grad=True)
    assert_same(powertrain.downsample(tensor.T), halved(image.T))
    assert_same(powertrain.downsample(tensor.bfloat16()), halved(image))
    out = torch.empty(6, 4).T
    assert powertrain.downsample(tensor.double(), out=out) is out
    assert_same(out, halved(image))
    assert_same(
        powertrain.wlcss.score(torch.ones(1, 3, dtype=torch.int64), [[1] * 3], (2, 0, 0)),
        np.int32([[[6]]]),
    )


@pytest.mark.parametrize("value", [None, "photo.png", np.ones((2, 2), complex)])
def test_other_things_are_refused(value):
    with pytest.raises(TypeError, match="expected an array of real numbers"):
        powertrain.downsample(value)


def test_results_chain_on_their_own_context(context):
    other = powertrain.Context(context.device)
    image = noise(8, 12)
    quarter = powertrain.downsample(powertrain.downsample(image, context=other))
    assert quarter.context is other
    with pytest.raises(ValueError, match="another Context"):
        powertrain.downsample(quarter, context=context)
    del other
    assert_same(quarter, halved(halved(image)))


def test_out_on_the_device_or_the_host(context):
    image = noise(8, 12)
    for out in (
        context.empty((4, 6), np.uint8),
        np.empty((6, 8), np.uint8)[:, ::-2].T,
        context.pinned((4, 6), "u8"),
    ):
        assert powertrain.downsample(image, out=out) is out
        assert_same(out, halved(image))
    for wrong in (
        np.empty((4, 6)),
        context.empty((4, 5), np.uint8),
        np.broadcast_to(image[0, :6], (4, 6)),
    ):
        with pytest.raises(ValueError):
            powertrain.downsample(image, out=wrong)
    with pytest.raises(TypeError, match="out"):
        powertrain.downsample(image, out=[])


@pytest.mark.parametrize(
    "key", np.s_[1, -1, 1:, ..., (0, 2), (..., slice(1, -1)), (None, 1, ..., 0), 5:2, np.int64(1)]
)
def test_indexing_is_numpys(context, key):
    source = noise(3, 4, 5)
    assert_same(context.upload(source)[key], source[key])


@pytest.mark.parametrize("key", np.s_[3, -4, ::2, [0, 1], (0, 0, 0), True])
def test_indices_without_a_view_are_refused(context, key):
    with pytest.raises(IndexError):
        context.empty((3, 4))[key]


def test_views_share_their_elements(context):
    array, wanted = context.zeros((3, 4)), np.zeros((3, 4), np.float32)
    array[0], wanted[0] = [1, 2, 3, 4], [1, 2, 3, 4]
    array[1:], wanted[1:] = array[:2], wanted[:2].copy()
    array.reshape(-1)[11:].fill(7)
    wanted[2, 3] = 7
    assert_same(array.swap_axes(0, -1).contiguous(), wanted.T)
    assert [float(row[3]) for row in array] == [4, 4, 7]


def test_numpy_works_on_a_copy(context):
    source = noise(3, 4)
    array = context.upload(source)
    assert_same(array / 2, source / 2)
    assert (array == source).all() and np.mean(array) == source.mean()
    with pytest.raises(TypeError):
        array += 1
    with pytest.raises(ValueError):
        np.asarray(array, copy=False)


def test_arrays_pickle_and_copy(context):
    array = context.upload(noise(3, 4))
    for duplicate in (pickle.loads(pickle.dumps(array)), copy.deepcopy(array), array.copy()):
        assert duplicate.context is context and duplicate.buffer != array.buffer
        assert_same(duplicate, array)


def test_a_queue_and_a_buffer_can_be_shared(context):
    array = context.upload(np.arange(6, dtype=np.int32))
    guest = powertrain.Context.adopt(context.queue)
    assert_same(guest.wrap(array.buffer, (2, 2), np.int32, offset=2), np.int32([[2, 3], [4, 5]]))


def test_a_users_kernel_takes_every_kind_of_argument(context):
    program = context.program("""
        kernel void blend(global float* out, global const float* in, ulong offset,
                          local float* tile, float factor, int count, uchar bias, float2 pair) {
            const int x = get_global_id(0);
            if (x < count) {
                tile[get_local_id(0)] = in[offset + x] * factor;
                out[x] = tile[get_local_id(0)] + bias + pair.y;
            }
        }""")
    out, source = context.empty(3), context.upload(np.arange(5), np.float32)
    views = powertrain.WithOffset(source[2:]), powertrain.LocalMemory(4)
    kernel = program.kernel("blend").with_group(1)
    kernel(3, out, *views, 0.5, 3, np.uint8(10), np.float32([0, 100]).tobytes())
    assert_same(out, np.float32([111, 111.5, 112]))
    with pytest.raises(ValueError, match="takes 8 arguments"):
        kernel(3, out)
    with pytest.raises(TypeError, match="upload"):
        kernel(3, np.zeros(3))
