#!/usr/bin/env python3
"""Times frames on their way to a model beside OpenCV and torch, then checks a long exchange.

Needs an NVIDIA card, OpenCV, torch, CuPy and this package:
    tools/compare/tensors.py [CALLS]
"""

import functools
import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cupy
import cv2
import numpy as np
import torch

import powertrain

YOLO = powertrain.yolo_preset(640)


def by_torch(frames: Any) -> Any:
    """The same letterbox of 1440x1080 frames, without the rounding to whole levels."""
    planes = torch.as_tensor(frames).cuda().permute(0, 3, 1, 2).float()
    small = torch.nn.functional.interpolate(planes, (480, 640), mode="bilinear")
    return torch.nn.functional.pad(small, (0, 0, 80, 80), value=114) / 255


def by_opencv(frame: np.ndarray) -> Any:
    small = cv2.resize(frame, (640, 480))
    padded = cv2.copyMakeBorder(small, 80, 80, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)
    return cv2.dnn.blobFromImage(padded, 1 / 255)


def by_powertrain(frames: Any) -> Any:
    return torch.from_dlpack(powertrain.resize(frames, **YOLO))


def milliseconds(work: Callable[[], object], runs: int) -> float:
    """The median, until the tensor is ready on the card."""
    times = []
    for _ in range(3 + runs):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[3:])


def compare_with_opencv(frames: np.ndarray) -> bool:
    """OpenCV has a frame on each core, and is spared joining its results."""
    cores = len(os.sched_getaffinity(0))
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(cores) as pool:
        ways: tuple[Callable[[], Any], ...] = (
            lambda: np.asarray(powertrain.resize(frames, **YOLO)),
            lambda: list(pool.map(by_opencv, frames)),
        )
        levels = 255 * float(np.abs(ways[0]() - np.concatenate(ways[1]())).max())
        ours, theirs = (milliseconds(way, 15) for way in ways)
    print(
        f"64 frames, NumPy to a new NumPy array: {ours:.2f} ms, OpenCV on {cores} cores "
        f"{theirs:.2f} ms, {theirs / ours:.2f} x; within {levels:.2f} levels"
    )
    return levels < 0.01


def compare_with_torch(frames: np.ndarray) -> bool:
    agree = True
    for name, source, runs in (
        ("64 frames, NumPy", frames, 15),
        ("1 frame, NumPy", frames[:1], 200),
        ("64 frames, CUDA tensor", torch.from_numpy(frames).cuda(), 200),
    ):
        levels = 255 * float((by_powertrain(source) - by_torch(source)).abs().max())
        agree &= levels < 1
        ours, theirs = (
            milliseconds(functools.partial(way, source), runs) for way in (by_powertrain, by_torch)
        )
        print(
            f"{name} to a CUDA tensor: {ours:.2f} ms, torch {theirs:.2f} ms, "
            f"{theirs / ours:.2f} x; within {levels:.2f} levels"
        )
    return agree


def memory_in_use() -> tuple[int, int]:
    """MiB on the card and on the host."""
    free, total = torch.cuda.mem_get_info()
    return (total - free) >> 20, int(Path("/proc/self/statm").read_text().split()[1]) >> 8


def exchange(library: Any, calls: int, rounds: int = 2, **on_card: str) -> bool:
    """Each call reads what the stream has just written, and the stream then reads its result."""
    ramp = library.arange(256 * 256, dtype=library.float32, **on_card).reshape(256, 256)
    halved = ramp.reshape(128, 2, 128, 2).mean((1, 3))
    out = library.empty_like(halved)
    wrong = (halved != halved).sum()
    memory = []
    for turn in range(calls // 2):
        result = library.from_dlpack(powertrain.downsample(ramp + turn))
        result += 1
        powertrain.transform(result, interpolation="nearest", out=out)
        wrong += (out != halved + (turn + 1)).sum() + (result != out).sum()
        if (turn + 1) % (calls // 20) == 0:
            memory.append(memory_in_use())
    card, host = np.subtract(memory, memory[0]).T
    print(
        f"{library.__name__}: {calls} calls, {int(wrong)} wrong values; after each tenth of them, "
        f"MiB more on the card {card} and on the host {host}"
    )
    if card[-1] <= card[2] and host[-1] <= host[2] + 2:
        return int(wrong) == 0
    # The driver takes a few MiB once, at no fixed time. A leak would show in another round too.
    return int(wrong) == 0 and rounds > 1 and exchange(library, calls, rounds - 1, **on_card)


def main() -> int:
    calls = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    print(powertrain.default_context().device.name)
    frames = np.random.default_rng(0).integers(0, 256, (64, 1080, 1440, 3), np.uint8)
    right = compare_with_opencv(frames) & compare_with_torch(frames)
    with torch.cuda.stream(torch.cuda.Stream()):
        right &= exchange(torch, calls, device="cuda")
    with cupy.cuda.Stream(non_blocking=True):
        right &= exchange(cupy, calls)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
