"""Times `isochrone smooth` on a full tile against the file handling of NumPy and pandas.

    isochrone_tile.py make FOLDER [--side 1000] [--fortran]
    isochrone_tile.py time FOLDER BINARY

The tile is saved as the walkability study saves its own: float64 lists, 600 wide, padded with NaN
and deflated at NumPy's level. Blocks are deflated in parallel, which only saves waiting.
"""

import argparse
import io
import multiprocessing
import os
import struct
import subprocess
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

BANDS, HALO, REACH, LIST_WIDTH, BLOCK_ROWS = 7, 31, 14, 600, 2000


def make_raster(side: int) -> np.ndarray:
    whole = side + 2 * HALO
    raster = np.random.default_rng(1).random((BANDS + 2, whole, whole), np.float32) * 100
    raster[BANDS] = np.arange(whole**2).reshape(whole, whole).T[::-1]
    raster[BANDS + 1] = np.nan
    raster[BANDS + 1, HALO:-HALO, HALO:-HALO] = np.arange(side**2).reshape(side, side).T[::-1]
    return raster


def make_lists(side: int, first: int) -> np.ndarray:
    """One block of rows: ragged discs of 260 cells on average, after the cell's own id."""
    whole = side + 2 * HALO
    random = np.random.default_rng(first)
    pivots = np.arange(first, min(first + BLOCK_ROWS, side**2))
    own = (pivots // side + HALO) * whole + pivots % side + HALO
    dy, dx = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1)
    inside = np.hypot(dy, dx) <= random.uniform(4, REACH, (len(pivots), 1))
    inside &= random.random(inside.shape, np.float32) < 0.925
    column = inside.cumsum(1, dtype=np.int16)
    row, cell = np.nonzero(inside & (column < LIST_WIDTH))
    lists = np.full((len(pivots), LIST_WIDTH), np.nan)
    lists[:, 0] = own
    lists[row, column[row, cell]] = own[row] + (dx * whole - dy)[cell]
    return lists


def deflate(data: bytes) -> bytes:
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH)


def deflated_rows(side: int, first: int) -> tuple[bytes, bytes]:
    data = make_lists(side, first).tobytes()
    return deflate(data), data


def deflated_column(column: np.ndarray) -> tuple[bytes, bytes]:
    data = column.astype(np.float64).tobytes()
    return deflate(data), data


def deflated_blocks(side: int, fortran: bool) -> Iterator[tuple[bytes, bytes]]:
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": fortran, "shape": (side**2, LIST_WIDTH)}
    np.lib.format.write_array_header_1_0(header, fields)
    yield deflate(header.getvalue()), header.getvalue()
    firsts = range(0, side**2, BLOCK_ROWS)
    with multiprocessing.Pool() as pool:
        if fortran:
            blocks = pool.imap(partial(make_lists, side), firsts)
            lists = np.concatenate([block.astype(np.float32) for block in blocks])
            yield from pool.imap(deflated_column, lists.T)
        else:
            yield from pool.imap(partial(deflated_rows, side), firsts)
    yield zlib.compressobj(wbits=-15).flush(), b""


def write_npz(path: Path, blocks: Iterator[tuple[bytes, bytes]]) -> None:
    name, crc, size, stored = b"array.npy", 0, 0, 0
    with path.open("wb") as file:
        file.seek(30 + len(name) + 20)
        for packed, data in blocks:
            crc, size = zlib.crc32(data, crc), size + len(data)
            stored += file.write(packed)
        entry = struct.pack("<5H3L2H", 45, 0, 8, 0, 33, crc, 2**32 - 1, 2**32 - 1, len(name), 20)
        name += struct.pack("<2H2Q", 1, 16, size, stored)
        directory = b"PK\1\2\x2d\3" + entry + bytes(14) + name
        end = struct.pack("<4H2LH", 0, 0, 1, 1, len(directory), file.tell(), 0)
        file.write(directory + b"PK\5\6" + end)
        file.seek(0)
        file.write(b"PK\3\4" + entry + name)


def run(label: str, *command: str | Path) -> float:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{label} failed")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.2f} s ({cpu:.2f} s of CPU), {usage.ru_maxrss / 1024:.0f} MiB")
    return seconds


def compare(folder: Path, binary: Path) -> None:
    import pandas as pd  # Only here, since making a tile does not need it.

    smooth = (binary, "isochrone", "smooth", folder / "raster.npy", folder / "lists.npz")
    run("powertrain, first run", *smooth, folder / "table.npy")
    ours = run("powertrain, lists to CSV", *smooth, folder / "table.csv")
    table = np.load(folder / "table.npy")
    start, cpu_start = time.perf_counter(), time.process_time()
    lists = np.load(folder / "lists.npz")["array"]
    loaded = time.perf_counter()
    lists[np.isnan(lists)] = -9999
    replaced = time.perf_counter()
    pd.DataFrame(table).to_csv(folder / "pandas.csv", index=False)
    end, cpu = time.perf_counter(), time.process_time() - cpu_start
    print(f"NumPy: {loaded - start:.2f} s to load, {replaced - loaded:.2f} s to replace NaN")
    print(f"pandas: {end - replaced:.2f} s")
    print(f"together: {end - start:.2f} s ({cpu:.2f} s of CPU), {(end - start) / ours:.1f} x ours")
    assert np.array_equal(pd.read_csv(folder / "table.csv", dtype=np.float32), table)
    check_sample(np.load(folder / "raster.npy"), lists, table)


def check_sample(raster: np.ndarray, lists: np.ndarray, table: np.ndarray) -> None:
    """Checks 1,000 rows of the table against the definition."""
    weights = np.exp(-(np.mgrid[-15:16, -15:16] ** 2).sum(0) / (2 * 7**2))
    cells = np.argwhere(~np.isnan(raster[-1]))
    for y, x in cells[np.linspace(0, len(cells) - 1, 1000, dtype=int)]:
        window, pivot = raster[:, y - 15 : y + 16, x - 15 : x + 16], int(raster[-1, y, x])
        kept = weights * np.isin(window[-2], lists[pivot])
        want = (window[:BANDS] * kept).sum((1, 2)) / kept.sum()
        np.testing.assert_allclose(table[pivot], [pivot, *want], rtol=1e-5)
    print("the results are right")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=["make", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("binary", type=Path, nargs="?", default=Path("build/powertrain"))
    parser.add_argument("--side", type=int, default=1000)
    parser.add_argument("--fortran", action="store_true")
    args = parser.parse_args()
    if args.action == "time":
        compare(args.folder, args.binary.resolve())
        return
    args.folder.mkdir(parents=True, exist_ok=True)
    np.save(args.folder / "raster.npy", make_raster(args.side))
    write_npz(args.folder / "lists.npz", deflated_blocks(args.side, args.fortran))


if __name__ == "__main__":
    main()
