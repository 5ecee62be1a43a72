"""Times `isochrone access` from file to file beside pandana: places within 15 minutes of each node.

    isochrone_access.py city FOLDER EXTRACT PLACES.csv VALUE   (it needs GDAL's ogr2ogr)
    isochrone_access.py grid FOLDER [--side 500]               (--side 1581 has ten times the nodes)

Both programs read the same three tables and write a CSV, each in a process of its own and on all
cores; ours has its kernels cached. A city's streets are every way with a highway tag. pandana moves
places to nodes and counts no gap, so for a city its sums are close. On the grid they differ only
by the rounding of times.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

METRES_IN_15_MINUTES = 1200
GRID_CRS = "EPSG:32635"


def make_grid(folder: Path, side: int) -> str:
    """Nodes 50 m apart and jittered by 15 m, with a fifth of the streets missing."""
    random = np.random.default_rng(0)
    n = np.arange(side**2)
    xy = np.c_[n % side, n // side] * 50.0 + random.uniform(-15, 15, (len(n), 2)) + (4e5, 6e6)
    ends = np.r_[np.c_[n, n + 1][n % side < side - 1], np.c_[n, n + side][:-side]]
    ends = ends[random.random(len(ends)) >= 0.2]
    xy = xy.round(2)
    places = pd.DataFrame(xy[np.unique(ends)], columns=["x", "y"])
    places.assign(value=random.poisson(0.3, len(places))).to_csv(folder / "places.csv", index=False)
    return write_network(folder, xy, ends, np.hypot(*(xy[ends[:, 0]] - xy[ends[:, 1]]).T))


def make_city(folder: Path, extract: Path, places: Path, value: str) -> str:
    command = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", str(extract), "lines"]
    text = subprocess.check_output([*command, "-where", "highway is not null"])
    lines = [np.array(way["geometry"]["coordinates"]) for way in json.loads(text)["features"]]
    pairs = np.concatenate([np.stack([line[:-1], line[1:]], 1) for line in lines])
    xy, ends = np.unique(pairs.reshape(-1, 2), axis=0, return_inverse=True)
    east, north = np.radians(pairs[:, 1] - pairs[:, 0]).T
    metres = 6371000 * np.hypot(east * np.cos(np.radians(pairs[:, 0, 1])), north)
    table = pd.read_csv(places).rename(columns={"lon": "x", "lat": "y", value: "value"})
    table[["x", "y", "value"]].fillna(0).to_csv(folder / "places.csv", index=False)
    return write_network(folder, xy, ends.reshape(-1, 2), metres)


def write_network(folder: Path, xy: np.ndarray, ends: np.ndarray, metres: np.ndarray) -> str:
    used = np.unique(ends)
    nodes = pd.DataFrame({"id": used, "x": xy[used, 0], "y": xy[used, 1]})
    nodes.to_csv(folder / "nodes.csv", index=False)
    edges = pd.DataFrame({"u": ends[:, 0], "v": ends[:, 1], "length": metres.round(3)})
    edges.to_csv(folder / "edges.csv", index=False)
    return f"{len(nodes)} nodes, {len(edges)} edges"


def pandana_job(folder: Path) -> None:
    pandana = importlib.import_module("pandana")
    nodes = pd.read_csv(folder / "nodes.csv", index_col="id")
    edges, places = pd.read_csv(folder / "edges.csv"), pd.read_csv(folder / "places.csv")
    network = pandana.Network(nodes.x, nodes.y, edges.u, edges.v, edges[["length"]])
    network.set(network.get_node_ids(places.x, places.y), places.value)
    start = time.perf_counter()
    sums = network.aggregate(METRES_IN_15_MINUTES, "sum", decay="flat")
    (folder / "pandana.txt").write_text(f"its aggregate alone: {time.perf_counter() - start:.2f} s")
    sums.to_csv(folder / "pandana.csv")


def run(*command: str | Path) -> str:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=quiet, stderr=quiet).pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    cpu = usage.ru_utime + usage.ru_stime
    return f"{seconds:.2f} s ({cpu:.2f} s of CPU), {usage.ru_maxrss / 1024:.0f} MiB"


def our_job(folder: Path, binary: Path, crs: str) -> str:
    edges, places, nodes, ours = (folder / f"{n}.csv" for n in ("edges", "places", "nodes", "ours"))
    options = f"--crs {crs} --minutes 15 --value value --min-piece 0".split()
    files = edges, places, ours, "--nodes", nodes, "--origins", nodes
    return run(binary, "isochrone", "access", *files, *options)


def compare_with_pandana(folder: Path) -> None:
    print("pandana:", run(sys.executable, __file__, "pandana", folder))
    print((folder / "pandana.txt").read_text())
    got, theirs = (pd.read_csv(folder / name).iloc[:, 1] for name in ("ours.csv", "pandana.csv"))
    print(f"equal at {(got == theirs).mean():.2%} of nodes; correlation {got.corr(theirs):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=["city", "grid", "pandana"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("city", nargs="*")
    parser.add_argument("--side", type=int, default=500)
    parser.add_argument("--binary", type=Path, default=Path("build/powertrain"))
    parser.add_argument("--no-pandana", action="store_true")
    args = parser.parse_args()
    folder, binary = args.folder, args.binary.resolve()
    if args.action == "pandana":
        pandana_job(folder)
        return
    if not args.no_pandana and not importlib.util.find_spec("pandana"):
        raise SystemExit("install pandana, or give --no-pandana")
    small = folder / "small"
    small.mkdir(parents=True, exist_ok=True)
    # A child's peak memory starts at its parent's, so another process makes the tables.
    with ProcessPoolExecutor(1) as maker:
        maker.submit(make_grid, small, 80).result()
        our_job(small, binary, GRID_CRS)  # This fills the cache of kernels.
        if args.action == "grid":
            print(maker.submit(make_grid, folder, args.side).result())
        else:
            extract, places, value = args.city
            print(maker.submit(make_city, folder, Path(extract), Path(places), value).result())
            options = folder / "map.tif", "--value", value, "--minutes", "15"
            to_map = binary, "isochrone", "access", extract, places, *options
            run(*to_map)
            print("powertrain, from the extract to a map:", run(*to_map))
    crs = GRID_CRS if args.action == "grid" else "EPSG:4326"
    print("powertrain, from tables:", our_job(folder, binary, crs), flush=True)
    if not args.no_pandana:
        compare_with_pandana(folder)


if __name__ == "__main__":
    main()
