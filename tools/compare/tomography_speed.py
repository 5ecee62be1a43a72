#!/usr/bin/env python3
"""Times reconstruction and phase retrieval beside nabu, ToMoBAR and CuPy, on one NVIDIA card.

Needs the Python package, CuPy, h5py, scipy and `pip install --no-deps nabu silx tomobar`. Inputs
and results stay on the card. Each reconstruction is of a disc of density 1, whose mean is shown.
A peer's line ends with its time over that of each of our methods. ToMoBAR's values are on
a scale of its own, where the disc is about 2.55.
"""

import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock

import cupy
import numpy as np
from numpy.typing import NDArray

import powertrain
from powertrain import sino

SCANS = ((64, 1500, 2048), (16, 3000, 4096), (16, 1500, 2560))
CONTEXT = powertrain.Context("gpu")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The median milliseconds of three runs, after one that builds the kernels, and the result."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        result = work()
        CONTEXT.finish()
        cupy.cuda.Device().synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:]), result


def peer_classes() -> tuple[Any, Any, Any]:
    """Imports the timed parts alone, without the readers and projectors that they never call."""
    for unused in ("astra", "astra.experimental", "astra.pythonutils", "tomoscan", "tomoscan.io"):
        sys.modules[unused] = MagicMock()
    sys.modules["pydantic"] = MagicMock()
    bare = sys.modules["nabu.reconstruction"] = ModuleType("nabu.reconstruction")
    bare.__path__ = [str(Path(import_module("nabu").__path__[0], "reconstruction"))]
    return (
        import_module("nabu.reconstruction.fbp").CudaBackprojector,
        import_module("nabu.reconstruction.hbp").HierarchicalBackprojector,
        import_module("tomobar.methodsDIR_CuPy").RecToolsDIRCuPy,
    )


def disc_sinogram(angles: int, columns: int) -> NDArray[np.float32]:
    offsets = np.arange(columns) - (columns - 1) / 2
    chords = 2 * np.sqrt(np.maximum((0.4 * columns) ** 2 - offsets**2, 0))
    return np.asarray(chords + np.random.default_rng(0).normal(size=(angles, columns)), np.float32)


def compare_reconstruction(slices: int, angles: int, columns: int) -> None:
    direct, hierarchical, tomobar = peer_classes()
    stack = np.repeat(disc_sinogram(angles, columns)[None], slices, axis=0)
    middle = np.s_[columns // 2 - 20 : columns // 2 + 20]

    own: dict[str, float] = {}

    def show(name: str, work: Callable[[], Any]) -> float:
        took, volume = timed(work)
        patch = volume[slices - 1, middle, middle]
        mean = np.asarray(patch.get() if hasattr(patch, "get") else patch).mean()
        ratios = "".join(f"  {took / ours:5.2f} x {method}" for method, ours in own.items())
        print(f"{slices} x {angles} x {columns}  {name:20}{took:8.1f} ms  disc {mean:.4f}{ratios}")
        return took

    ours, out = CONTEXT.upload(stack), CONTEXT.empty((slices, columns, columns), "float32")
    own.update(
        fbp=show("powertrain fbp", lambda: sino.fbp(ours, out=out)),
        fourier=show("powertrain fourier", lambda: sino.fourier(ours, out=out)),
    )

    theirs, result = cupy.asarray(stack), cupy.zeros(out.shape, np.float32)

    def slice_by_slice(projector: Any) -> Callable[[], Any]:
        def work() -> Any:
            for sinogram, target in zip(theirs, result, strict=True):
                projector.fbp(sinogram, output=target)
            return result

        return work

    show("nabu", slice_by_slice(direct((angles, columns))))
    show("nabu hierarchical", slice_by_slice(hierarchical((angles, columns))))
    radians = np.arange(angles) * np.pi / angles
    tool = tomobar(columns, 0, slices, 0.0, radians, columns, projector="fourier")
    order = ["detY", "angles", "detX"]
    show(
        "ToMoBAR Fourier",
        lambda: tool.FOURIER_INV(theirs, data_axes_labels_order=order, filter_type="ramp"),
    )


def compare_paganin(count: int, side: int, length: float) -> None:
    delta_beta = 4 * np.pi * (length * 1e-6) ** 2 / (1.23984199e-9 / 20 * 0.1)
    beam: sino.PaganinOptions = {
        "delta_beta": delta_beta,
        "energy": 20,
        "distance": 0.1,
        "pixel_size": 1,
    }
    theirs = cupy.random.uniform(0.5, 1.5, (count, side, side), dtype=np.float32)
    ours, out = CONTEXT.upload(theirs.get()), CONTEXT.empty(theirs.shape, "float32")
    own, _ = timed(lambda: sino.paganin(ours, out=out, **beam))
    print(f"{count} x {side} x {side}  powertrain paganin  {own:8.1f} ms")

    result = cupy.empty_like(theirs)
    # The least padding that the filter needs, and what ours rounds it up to.
    for padded in (side + 2 * sino.paganin_reach(**beam), side * 5 // 4):
        took, _ = timed(paganin_by_cupy(theirs, result, padded, length))
        differs = np.abs(result[-1].get() - np.asarray(out[count - 1])).max()
        print(
            f"{count} x {side} x {side}  CuPy, padded to {padded}{took:8.1f} ms"
            f"  differs by {differs:.1e}  {took / own:5.2f} x paganin"
        )


def paganin_by_cupy(frames: Any, out: Any, padded: int, length: float) -> Callable[[], None]:
    margin = (padded - frames.shape[1]) // 2
    squares = cupy.fft.fftfreq(padded)[:, None] ** 2 + cupy.fft.rfftfreq(padded) ** 2
    response = (1 / (1 + (2 * np.pi * length) ** 2 * squares)).astype(np.float32)

    def work() -> None:
        for first in range(0, len(frames), 16):
            batch = np.s_[first : first + 16]
            wide = cupy.pad(frames[batch], ((0, 0), (margin,) * 2, (margin,) * 2), "edge")
            spectra = cupy.fft.rfft2(wide)
            spectra *= response
            out[batch] = cupy.fft.irfft2(spectra)[:, margin:-margin, margin:-margin]

    return work


if __name__ == "__main__":
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    compare_paganin(256, 2048, 20)
    for scan in SCANS:
        compare_reconstruction(*scan)
