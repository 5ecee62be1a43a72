#!/usr/bin/env python3
"""Holds the sources to the table of includes in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FAMILIES = ("imaging", "sinogram", "wlcss", "isochrone")
JOBS = {"raster": "imaging", **{family: family for family in FAMILIES}}

# What each folder may include besides itself, `support` and the public headers.
ALLOWED: dict[str, tuple[str, ...]] = {
    "src/support": (),
    "src/runtime": (),
    "src/io": (),
    **{f"src/{family}": ("runtime/",) for family in FAMILIES},
    **{f"src/pipeline/{job}": (f"{family}/", "io/", "runtime/") for job, family in JOBS.items()},
    "src/reference": (),
    "src/cli": ("reference/",),
    "src/python": ("reference/",),
    "bench": (
        *(f"{folder.name}/" for folder in (ROOT / "bench").iterdir() if folder.is_dir()),
        "reference/",
        "cli/command.hpp",
        "runtime/profiling.hpp",
        "runtime/tuning",
    ),
    "include": (),
}
SYSTEM_HEADER = re.compile(
    r"sys/.*|(unistd|fcntl|dlfcn|pthread|sched|spawn|poll|dirent|windows|io)\.h"
)
NEEDS_A_DEVICE = re.compile(r"powertrain/(context|program|device)\.hpp")


def faults_of(file: Path) -> Iterator[str]:
    name = file.relative_to(ROOT).as_posix()
    folder = next((folder for folder in ALLOWED if name.startswith(f"{folder}/")), None)
    if folder is None:
        yield f"{name}: its folder is not in the table"
        return
    own = (f"{folder.removeprefix('src/')}/", "support/") if folder != "include" else ()
    for mark, header in re.findall(r'^#include (["<])(\S+)[">]', file.read_text(), re.MULTILINE):
        if mark == '"' and not header.startswith((*own, *ALLOWED[folder])):
            yield f"{name}: {folder} may not include {header}"
        elif SYSTEM_HEADER.fullmatch(header) and not name.startswith(("src/support/os/", "bench/")):
            yield f"{name}: system calls belong in src/support/os, so it may not include {header}"
        elif NEEDS_A_DEVICE.fullmatch(header) and folder in ("src/support", "src/io"):
            yield f"{name}: {folder} knows no device, so it may not include {header}"


def main() -> int:
    files = (
        file for top in ("src", "bench", "include") for file in sorted(ROOT.glob(f"{top}/**/*.?pp"))
    )
    faults = [fault for file in files for fault in faults_of(file)]
    print("\n".join(faults), end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
