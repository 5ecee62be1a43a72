#!/usr/bin/env python3
"""Compares `model_preset` with models' own processors, then times it beside torchvision on a CPU.

Needs torch, torchvision, transformers, timm and this package. A MODEL is a local folder:
    tools/compare/model_input.py FOLDER_OF_PHOTOGRAPHS [MODEL...]
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import numpy as np
import PIL
import timm.data
import torch
import transformers
from torchvision.transforms import v2
from transformers.image_utils import load_image

import powertrain

Rounding = Literal["pillow", "pillow12", "torch"]
PILLOW: Rounding = "pillow" if int(PIL.__version__.split(".")[0]) >= 13 else "pillow12"


def own_tensors(model: Path, photos: list[Any]) -> Iterator[tuple[Rounding, Any]]:
    if not (model / "preprocessor_config.json").exists():
        settings = json.loads((model / "config.json").read_text())["pretrained_cfg"]
        prepare = timm.data.create_transform(**timm.data.resolve_data_config(settings))
        yield PILLOW, torch.stack([prepare(photo) for photo in photos])
        return
    backends: dict[Rounding, str] = {PILLOW: "pil", "torch": "torchvision"}
    for rounding, backend in backends.items():
        processor = transformers.AutoImageProcessor.from_pretrained(model, backend=backend)
        yield rounding, processor(photos, return_tensors="pt").pixel_values


def agrees(model: Path, paths: list[Path]) -> bool:
    encoded = [path.read_bytes() for path in paths]
    differing = 0
    for rounding, own in own_tensors(model, [load_image(str(path)) for path in paths]):
        preset = powertrain.model_preset(model, rounding)
        count = int((np.asarray(powertrain.resize_batch(encoded, **preset)) != own.numpy()).sum())
        print(f"{model.name}, {rounding}: {count} of {own.numel()} values differ")
        differing += count
    return differing == 0


def compare_times() -> bool:
    """ResNet-50's rule, from frames in memory to floats. torchvision is fastest on HWC memory."""
    frames = np.random.default_rng(0).integers(0, 256, (8, 1080, 1440, 3), np.uint8)
    mean, std = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    steps = v2.Compose(
        [
            v2.Resize(256, v2.InterpolationMode.BICUBIC),
            v2.CenterCrop(224),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize(mean, std),
        ]
    )
    options = powertrain.ResizeOptions(
        shortest=256, centre="even", interpolation="cubic", rounding="torch", layout="chw"
    )
    options.update({"scale": 1 / 255, "mean": mean, "std": std})
    planes = torch.from_numpy(frames).permute(0, 3, 1, 2)
    context = powertrain.Context("cpu")
    cores = len(os.sched_getaffinity(0))
    torch.set_num_threads(1)
    with ThreadPoolExecutor(cores) as pool:
        ways: list[Callable[[], Any]] = [
            lambda: torch.from_dlpack(powertrain.resize(frames, 224, context=context, **options)),
            lambda: torch.stack(list(pool.map(steps, planes))),
        ]
        error = float((ways[0]() - ways[1]()).abs().max())
        ours, theirs = np.median([[milliseconds(way) for way in ways] for _ in range(41)], axis=0)
    print(
        f"8 frames of 1440x1080 on {cores} cores of {context.device.name}: {ours:.2f} ms, "
        f"torchvision {theirs:.2f} ms, {theirs / ours:.2f} x; within {error:.1e}"
    )
    return error < 1e-5


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def main() -> int:
    paths = powertrain.io.list_pictures(sys.argv[1])
    results = [agrees(Path(model), paths) for model in sys.argv[2:]]
    return 0 if compare_times() and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
