"""Arrays to and from other frameworks. The tests of CUDA need a card, torch and CuPy."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import powertrain
from support import assert_same, halved, noise, run_python


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class Elsewhere:
    """An array that claims to be on a card."""

    def __init__(self, array, kind=2):
        self.__dlpack__ = lambda stream: array.__dlpack__()
        self.__dlpack_device__ = lambda: (kind, 0)


@pytest.fixture
def context():
    return powertrain.default_context()


@pytest.fixture
def cpu(context):
    if context.device.kind != "cpu":
        pytest.skip("needs a CPU device")
    return context


@pytest.fixture
def torch(context):
    if context.device.platform != "NVIDIA CUDA":
        pytest.skip("needs an NVIDIA card")
    return pytest.importorskip("torch")


def test_any_object_with_dlpack_goes_in_and_receives_a_result():
    image, out = noise(8, 12), np.empty((4, 6), np.uint8)
    powertrain.downsample(OnlyDLPack(image), out=OnlyDLPack(out))
    assert_same(out, halved(image))


def test_a_cpu_device_gives_a_view_that_holds_its_memory(cpu):
    image = noise(600, 800)
    array = powertrain.downsample(image, context=cpu)
    view = np.from_dlpack(array[1:, 2:].swap_axes(0, 1), copy=False)
    assert_same(view, halved(image)[1:, 2:].T)
    view[0, 0] = 7
    assert int(array[1, 2]) == 7
    array.fill(9)
    assert view[-1, -1] == 9
    assert not np.shares_memory(view, np.from_dlpack(array, copy=True))
    del array
    cpu.zeros((300, 400), np.uint8).download()
    assert (view == 9).all()


def test_other_devices_give_a_copy_on_the_host(monkeypatch):
    monkeypatch.setenv("POWERTRAIN_LIMITS", "bus=1")
    context = powertrain.Context()
    for image in (noise(4, 6), noise(0, 6)):
        assert_same(np.from_dlpack(context.upload(image), device="cpu"), image)
    with pytest.raises(BufferError):
        np.from_dlpack(context.upload(noise(4, 6)), device="cpu", copy=False)


def test_a_tensor_of_another_device_is_refused(cpu):
    with pytest.raises(powertrain.DeviceError, match="not an NVIDIA card"):
        powertrain.downsample(Elsewhere(noise(2, 2)), context=cpu)
    with pytest.raises(powertrain.DeviceError, match="host first"):
        powertrain.downsample(Elsewhere(noise(2, 2), 10), context=cpu)


VIEWS = {
    "dense": lambda x: x[:8],
    "turned": lambda x: x[:12, :8].swapaxes(0, 1),
    "cropped": lambda x: x[3:11, 5:17],
    "spaced": lambda x: x[:32:4, :36:3, :2],
    "one channel": lambda x: x[:, :, 1],
}


def exchange_with_fake_cuda():
    context = powertrain.default_context()
    image = noise(40, 48, 3, dtype=np.float32)
    for view in VIEWS.values():
        result = powertrain.downsample(Elsewhere(view(image)))
        assert result.__dlpack_device__() == (2, 0)
        assert_same(context.upload(Elsewhere(result[1:])), halved(view(image))[1:])
        whole, wanted = np.zeros_like(image), np.zeros_like(image)
        view(wanted)[...] = view(image)
        powertrain.downsample(view(image).repeat(2, 0).repeat(2, 1), out=Elsewhere(view(whole)))
        assert_same(whole, wanted)
    pictures = [image, image[5:]]
    assert_same(
        powertrain.resize_batch([Elsewhere(picture) for picture in pictures], 4),
        powertrain.resize_batch(pictures, 4),
    )
    assert_same(
        powertrain.resize_batch(Elsewhere(image[None]), 4), powertrain.resize_batch([image], 4)
    )
    before = context.memory_usage().allocations
    for _ in range(5):
        powertrain.downsample(Elsewhere(image)).__dlpack__()
    assert context.memory_usage().allocations <= before + 2


def test_the_right_bytes_move_to_and_from_a_stand_in_for_cuda(cpu, tmp_path):
    here, fake = Path(__file__).parent, str(tmp_path / "fake_cuda.so")
    subprocess.run(["cc", "-shared", "-fPIC", here / "fake_cuda.c", "-o", fake], check=True)
    run_python(
        f"import sys; sys.path.append({str(here)!r}); import test_dlpack\n"
        "test_dlpack.exchange_with_fake_cuda()",
        LD_PRELOAD=fake,
        POWERTRAIN_CUDA_LIBRARY=fake,
        POWERTRAIN_OPENCL_LIBRARY=fake,
        POWERTRAIN_CHECK_DRIVER="never",
        POWERTRAIN_DEVICE="cpu",
    )


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_cuda_tensors_with_any_strides_go_in_and_receive_results(torch, view):
    image = noise(40, 48, 3, dtype=np.float32)
    result = torch.from_dlpack(powertrain.downsample(view(torch.tensor(image).cuda())))
    assert result.is_cuda
    assert_same(result.cpu(), halved(view(image)))

    whole, wanted = torch.zeros(image.shape, device="cuda"), np.zeros_like(image)
    view(wanted)[...] = view(image)
    out = view(whole)
    assert powertrain.downsample(view(image).repeat(2, 0).repeat(2, 1), out=out) is out
    assert_same(whole.cpu(), wanted)


def test_cuda_tensors_of_other_types(torch):
    cupy = pytest.importorskip("cupy")
    image = noise(8, 12, dtype=np.float32)
    tensor = torch.tensor(image, device="cuda", requires_grad=True)
    for other in (tensor, tensor.bfloat16(), tensor.double(), tensor.long(), cupy.asarray(image)):
        assert_same(powertrain.downsample(other), halved(image))
    assert_same(powertrain.downsample(cupy.asarray(image)[::-1]), halved(image[::-1]))
    assert_same(powertrain.downsample(tensor[0].expand(8, 12)), halved(image[[0] * 8]))
    assert_same(powertrain.default_context().upload(tensor), image)
    assert_same(
        powertrain.resize_batch([tensor, tensor.T], 4), powertrain.resize_batch([image, image.T], 4)
    )
    for ids in (torch.full((2, 2), 20_000_001, device="cuda"), cupy.full((2, 2), 20_000_001.0)):
        with pytest.raises(ValueError, match="20000001"):
            powertrain.downsample(ids)
    with pytest.raises(ValueError):
        powertrain.downsample(tensor, out=torch.empty((4, 5), device="cuda"))


def test_cuda_and_the_library_see_each_other_s_writes(torch, context):
    array = context.zeros((64, 64))
    tensor = torch.from_dlpack(array[1:])
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        tensor += 1
    assert_same(array[1:], np.ones((63, 64), np.float32))
    array.fill(5)
    assert bool((tensor == 5).all())
    wrapped = context.wrap(array.buffer, (4,), np.float32)
    assert torch.from_dlpack(wrapped).tolist() == [5] * 4


def test_the_pool_waits_for_a_stream_that_still_reads(torch):
    context = powertrain.Context()
    ones = torch.from_dlpack(context.upload(np.ones(1 << 20, np.float32)))
    ones.sum().item()  # Loading the kernel would wait for the stream.
    with torch.cuda.stream(torch.cuda.Stream()):
        ones.sum().item()
        torch.cuda._sleep(200_000_000)
        total = ones.sum()
        del ones
        context.zeros(1 << 20).download()
        assert context.memory_usage().allocations == 1
        assert float(total) == 1 << 20


def test_shared_memory_is_given_back(torch):
    context = powertrain.Context()

    def held_after(rounds):
        for _ in range(rounds):
            torch.from_dlpack(context.zeros(1 << 22))
            context.trim()
        return torch.cuda.mem_get_info()[0], len(os.listdir("/proc/self/fd"))

    (free, descriptors), (free_later, descriptors_later) = held_after(2), held_after(50)
    assert free - free_later < 1 << 26 and descriptors_later <= descriptors
