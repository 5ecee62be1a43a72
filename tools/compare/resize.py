#!/usr/bin/env python3
"""Compares `powertrain resize` with Ultralytics' letterbox and torch's antialiased resize.

Needs the packages ultralytics, opencv-python and torch:
    tools/compare/resize.py build/powertrain FOLDER_OF_PHOTOGRAPHS
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch
import ultralytics
from ultralytics.data.augment import LetterBox
from ultralytics.utils.ops import scale_boxes

Rows = list[dict[str, str]]


def resize(
    program: Path, source: Path, size: tuple[int, int], *options: str
) -> tuple[np.ndarray, Rows]:
    """The tensor and the placements that the command gives."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.npy")
        command: list[str | Path] = [
            program,
            "resize",
            source,
            out,
            "--size",
            "{}x{}".format(*size),
            "--rgb8",
            *options,
        ]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        tensor: np.ndarray = np.load(out)
        return tensor, list(csv.DictReader(io.StringIO(printed)))


def read_rgb(path: Path | str) -> np.ndarray:
    return np.asarray(cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB))


def check_letterbox(program: Path, folder: Path) -> bool:
    cases = differing = 0
    tensor_error = box_error = 0.0
    for width, height in [(640, 640), (416, 256), (1280, 1280)]:
        for upscale in (True, False):
            flags = ["--preset", "yolo", *([] if upscale else ["--no-upscale"])]
            batch, rows = resize(program, folder, (width, height), *flags)
            for in_batch, row in zip(batch, rows, strict=True):
                picture = read_rgb(row["file"])
                strided, _ = resize(
                    program, Path(row["file"]), (width, height), *flags, "--stride", "32"
                )
                for got, auto in ((in_batch, False), (strided, True)):
                    letterbox = LetterBox((height, width), auto=auto, scaleup=upscale, stride=32)
                    want = letterbox(image=picture).transpose(2, 0, 1)
                    cases += 1
                    differing += not np.array_equal(np.rint(got * 255), want)
                    tensor_error = max(tensor_error, np.abs(got - want / np.float32(255)).max())
                if upscale:
                    box_error = max(box_error, box_difference(row, (width, height)))
    print(
        f"Ultralytics {ultralytics.__version__}, OpenCV {cv2.__version__}: {differing} of {cases} "
        f"letterboxes differ; tensors within {tensor_error:.1e}, "
        f"boxes within {box_error:.1e} pixels"
    )
    return differing == 0 and box_error < 1e-3


def box_difference(row: dict[str, str], size: tuple[int, int]) -> float:
    """Ultralytics maps back by the ratio of the rounded sizes, for each axis."""
    boxes = np.sort(np.random.default_rng(1).uniform(0, size, (100, 2, 2)), axis=1)
    source = (int(row["width"]), int(row["height"]))
    padding = (int(row["left"]), int(row["top"]))
    scale = np.divide((int(row["inner_width"]), int(row["inner_height"])), source)
    got = np.clip((boxes - padding) / scale, 0, source)
    want = scale_boxes(size[::-1], boxes.reshape(-1, 4).copy(), source[::-1])
    return float(np.abs(got.reshape(-1, 4) - want).max())


def check_antialias(program: Path, folder: Path) -> bool:
    errors = {torch.float64: 0.0, torch.float32: 0.0}
    for size in [(224, 224), (37, 501), (1300, 97)]:
        batch, rows = resize(program, folder, size, "--antialias", "--layout", "chw")
        for got, row in zip(batch, rows, strict=True):
            picture = torch.from_numpy(read_rgb(row["file"])).permute(2, 0, 1)[None]
            for dtype, error in errors.items():
                want = torch.nn.functional.interpolate(
                    picture.to(dtype), size[::-1], mode="bilinear", antialias=True
                )
                errors[dtype] = max(error, np.abs(got - want[0].numpy()).max())
    print(
        f"torch {torch.__version__}: antialiasing within {errors[torch.float64]:.1e} of its "
        f"float64 and {errors[torch.float32]:.1e} of its float32 result, on values up to 255"
    )
    return errors[torch.float64] < 1e-3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    checks = (check_letterbox, check_antialias)
    results = [check(arguments.program, arguments.folder) for check in checks]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
