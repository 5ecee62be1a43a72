"""Prints a checksum of each kind of accessibility result. Every device must print the same lines.

POWERTRAIN_DEVICE=cpu isochrone_devices.py > cpu.txt
POWERTRAIN_DEVICE=gpu isochrone_devices.py | diff cpu.txt -
"""

import sys
import warnings
import zlib

import numpy as np
from numpy.typing import ArrayLike

from powertrain import default_context, isochrone

SIDE, CELL = 90, 50
PLACE = (0, CELL, 0, SIDE * CELL, 0, -CELL)

# This generator's numbers are the same in every version of NumPy.
random = np.random.RandomState(0)


def make_streets() -> isochrone.Network:
    """A jittered lattice in which a tenth of the ways are closed, each way at its own pace."""
    n = np.arange(SIDE**2)
    xy = np.c_[n % SIDE, n // SIDE] * CELL + random.uniform(10, 40, (len(n), 2))
    ends = np.r_[np.c_[n, n + 1][n % SIDE < SIDE - 1], np.c_[n, n + SIDE][:-SIDE]]
    ends = np.r_[ends, ends[:, ::-1]][random.rand(2 * len(ends)) > 0.1]
    return isochrone.Network(xy, ends, random.uniform(10, 90, len(ends)), directed=True)


def make_friction() -> isochrone.Friction:
    speeds = random.uniform(1, 7, (SIDE, SIDE)) * (random.rand(SIDE, SIDE) > 0.15)
    return isochrone.Friction(speeds, PLACE, units="km/h", neighbours=16)


def report(name: str, result: ArrayLike) -> None:
    array = np.nan_to_num(np.asarray(result), nan=-1)
    print(f"{name} {array.shape}: {zlib.crc32(array.tobytes()):08x}", flush=True)


def run(name: str, travel: isochrone.Network | isochrone.Friction) -> None:
    homes, shops = random.uniform(0, SIDE * CELL, (2, 6000, 2))
    values = np.c_[random.randint(0, 9, len(shops)), random.uniform(-1e3, 1e6, len(shops))].T
    report(f"{name}, sums", isochrone.access(travel, homes, shops, values, minutes=[5, 25]))
    weighted = isochrone.access(
        travel,
        homes,
        shops,
        values,
        demand=homes,
        minutes=10,
        stats=["sum", "nearest", "mean", "count", "2sfca"],
        decay="gaussian",
        half=4,
    )
    report(f"{name}, all statistics", weighted)
    report(f"{name}, nearest", isochrone.access(travel, homes, shops[:9], stats="nearest"))
    report(f"{name}, times", isochrone.travel_times(travel, homes[:50], shops))
    report(f"{name}, masks", isochrone.masks_from_travel(travel, (SIDE, SIDE), PLACE, minutes=6))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*not placed")
    print(default_context().device.name, file=sys.stderr)
    run("streets", make_streets())
    run("friction", make_friction())
