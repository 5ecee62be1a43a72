"""Times `isochrone access` from file to file beside pandana: places within 15 minutes of each node.

    isochrone_access.py city FOLDER EXTRACT PLACES.csv VALUE   (it needs GDAL's ogr2ogr)
    isochrone_access.py grid FOLDER [--side 500]               (--side 1581 has ten times the nodes)

Both programs read the same three tables and write a CSV, each in a process of its own and on all
cores. A city's streets are every way with a highway tag. pandana moves places to nodes and counts
no gap, so for a city its sums are close and for the grid they are the same.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

METRES_IN_15_MINUTES = 1200


def make_grid(folder: Path, side: int) -> None:
    """Nodes 50 m apart and jittered by 15 m, with a fifth of the streets missing."""
    random = np.random.default_rng(0)
    n = np.arange(side**2)
    xy = np.c_[n % side, n // side] * 50.0 + random.uniform(-15, 15, (len(n), 2)) + (4e5, 6e6)
    ends = np.r_[np.c_[n, n + 1][n % side < side - 1], np.c_[n, n + side][:-side]]
    ends = ends[random.random(len(ends)) >= 0.2]
    write_network(folder, xy.round(2), ends, np.hypot(*(xy[ends[:, 0]] - xy[ends[:, 1]]).T))
    places = pd.read_csv(folder / "nodes.csv")
    places.assign(value=random.poisson(0.3, len(places))).to_csv(folder / "places.csv", index=False)


def make_city(folder: Path, extract: Path, places: Path, value: str) -> None:
    command = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", str(extract), "lines"]
    text = subprocess.check_output([*command, "-where", "highway is not null"])
    lines = [np.array(way["geometry"]["coordinates"]) for way in json.loads(text)["features"]]
    pairs = np.concatenate([np.stack([line[:-1], line[1:]], 1) for line in lines])
    xy, ends = np.unique(pairs.reshape(-1, 2), axis=0, return_inverse=True)
    east, north = np.radians(pairs[:, 1] - pairs[:, 0]).T
    metres = 6371000 * np.hypot(east * np.cos(np.radians(pairs[:, 0, 1])), north)
    write_network(folder, xy, ends.reshape(-1, 2), metres)
    table = pd.read_csv(places).rename(columns={"lon": "x", "lat": "y", value: "value"})
    table[["x", "y", "value"]].fillna(0).to_csv(folder / "places.csv", index=False)


def write_network(folder: Path, xy: np.ndarray, ends: np.ndarray, metres: np.ndarray) -> None:
    used = np.unique(ends)
    nodes = pd.DataFrame({"id": used, "x": xy[used, 0], "y": xy[used, 1]})
    nodes.to_csv(folder / "nodes.csv", index=False)
    edges = pd.DataFrame({"u": ends[:, 0], "v": ends[:, 1], "length": metres.round(3)})
    edges.to_csv(folder / "edges.csv", index=False)
    print(f"{len(nodes)} nodes, {len(edges)} edges")


def pandana_job(folder: Path) -> None:
    pandana = importlib.import_module("pandana")
    nodes = pd.read_csv(folder / "nodes.csv", index_col="id")
    edges, places = pd.read_csv(folder / "edges.csv"), pd.read_csv(folder / "places.csv")
    network = pandana.Network(nodes.x, nodes.y, edges.u, edges.v, edges[["length"]])
    network.set(network.get_node_ids(places.x, places.y), places.value)
    network.aggregate(METRES_IN_15_MINUTES, "sum", decay="flat").to_csv(folder / "pandana.csv")


def run(label: str, *command: str | Path) -> None:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=quiet, stderr=quiet).pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{label} failed: {' '.join(map(str, command))}")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.2f} s ({cpu:.2f} s of CPU), {usage.ru_maxrss / 1024:.0f} MiB")


def compare(folder: Path, binary: Path, crs: str, with_pandana: bool) -> None:
    edges, places, nodes, ours = (folder / f"{n}.csv" for n in ("edges", "places", "nodes", "ours"))
    options = f"--crs {crs} --minutes 15 --value value --min-piece 0".split()
    files = edges, places, ours, "--nodes", nodes, "--origins", nodes
    run("powertrain, from tables", binary, "isochrone", "access", *files, *options)
    if with_pandana and importlib.util.find_spec("pandana"):
        run("pandana", sys.executable, __file__, "pandana", folder)
        got, theirs = (pd.read_csv(file).iloc[:, 1] for file in (ours, folder / "pandana.csv"))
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
    folder.mkdir(parents=True, exist_ok=True)
    if args.action == "grid":
        make_grid(folder, args.side)
        compare(folder, binary, "EPSG:32635", not args.no_pandana)
        return
    extract, places, value = args.city
    make_city(folder, Path(extract), Path(places), value)
    to_map = binary, "isochrone", "access", extract, places, folder / "map.tif", "--value", value
    for label in ("powertrain, first run", "powertrain, from the extract to a map"):
        run(label, *to_map, "--minutes", "15")
    compare(folder, binary, "EPSG:4326", not args.no_pandana)


if __name__ == "__main__":
    main()
