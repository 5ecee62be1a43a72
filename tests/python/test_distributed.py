"""A real cluster of two processes on loopback gives what one process does."""

import itertools
import os
import signal
import sys

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import powertrain
from pages.accessibility import make_files
from powertrain import distributed, io, wlcss
from support import assert_same, disc_radios, gestures, needs, noise, run_page, write_study

GRID = wlcss.make_grid([4, 8], [1, 3], [0, 3, 6])


@pytest.fixture(scope="module")
def client():
    device = powertrain.default_context().device
    # PoCL can show one CPU as two devices. Other drivers ignore the variable.
    variables = {"POCL_DEVICES": "pthread pthread", "POWERTRAIN_DEVICE": device.platform}
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": variables}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # Its health routes.
    # By default a cluster gives up on a killed worker that takes 15 s to come back.
    patience = {"distributed.deploy.lost-worker-timeout": "10m"}
    with (
        dask.config.set({"distributed.worker.profile.enabled": False, **patience}),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def on_each_worker(client, function):
    client.wait_for_workers(2, timeout=180)
    workers = client.scheduler_info()["workers"]
    return client.gather([client.submit(function, workers=[name], pure=False) for name in workers])


def test_warnings_on_a_worker_reach_the_client(client):
    def warn():
        powertrain._errors.warn("a doubtful tile")

    with pytest.warns(powertrain.PowertrainWarning, match="a doubtful tile"):
        client.submit(warn, pure=False).result()


def test_each_worker_keeps_one_context_on_a_device_of_its_own(client):
    def describe():
        context = distributed.worker_context()
        alike = [
            one for one in powertrain.list_devices() if one.platform == context.device.platform
        ]
        return os.getpid(), id(context), context.device.selector, len(alike)

    first, second = seen = on_each_worker(client, describe)
    assert on_each_worker(client, describe) == seen
    assert len({os.getpid(), first[0], second[0]}) == 3
    assert len({first[2], second[2]}) == min(2, first[3])


def test_blocks_of_an_array(client):
    image = noise(101, 77)
    blocks = da.from_array(image, ((1, 32, 35, 33), 25))
    wanted = powertrain.pyramid(image, min_size=20, rounding="truncate")
    levels = distributed.pyramid(blocks, min_size=20, rounding="truncate")
    assert [level.shape for level in levels] == [level.shape for level in wanted]
    for level, expected in zip(dask.compute(*levels), wanted, strict=True):
        assert_same(level, expected)

    frames, yolo = noise(5, 20, 10, 3), powertrain.yolo_preset(16)
    for chunks in ((2, -1, -1, -1), 3):
        tensor = distributed.map_blocks(powertrain.resize, da.from_array(frames, chunks), **yolo)
        assert tensor.shape == (5, 3, 16, 16)
        assert_same(tensor, powertrain.resize(frames, **yolo))
    with pytest.raises(ValueError, match="must keep the first axis"):
        distributed.map_blocks(powertrain.resize, frames[0], **yolo)


def test_slabs_of_a_scan(client, tmp_path):
    scan, output = tmp_path / "scan.npy", tmp_path / "slices.npy"
    np.save(scan, disc_radios(8))
    options = {"arc": 180, "search": 4, "slices": slice(1, None)}
    volume = distributed.reconstruct_slices(scan, slab=3, **options)
    assert volume.chunks[0] == (3, 3, 1)
    with pytest.raises(ZeroDivisionError):
        distributed.write_npy(output, volume, progress=lambda *_: 1 / 0)
    assert list(tmp_path.iterdir()) == [scan]
    distributed.write_npy(output, volume)
    assert_same(np.load(output), io.reconstruct_slices(scan, **options))

    np.save(scan, disc_radios(12) / 400)
    options = {"bin": 2, "paganin": 20, "energy": 30, "distance": 0.1, "pixel_size": 3}
    options |= {"method": "fourier", "dtype": "uint8", "axis": (23, 24), "slices": (2, 12)}
    volume = distributed.reconstruct_slices(scan, slab=2, **options).compute()
    wanted = io.reconstruct_slices(scan, **options)
    np.testing.assert_allclose(volume, wanted, atol=1, strict=True)


def test_slices_of_a_grid(client):
    series, labels = gestures()
    for options in ({"grid": GRID}, {"grid": GRID, "per_class": True}):
        model = distributed.train(series, labels, tasks=3, **options)
        assert model == wlcss.train(series, labels, **options)
    levels = wlcss.quantise(model.quantiser, series)
    assert_same(
        distributed.score(levels[:3], levels, GRID, tasks=5), wlcss.score(levels[:3], levels, GRID)
    )


def test_tiles_of_a_study(client, tmp_path):
    patterns = write_study(tmp_path, 3)
    (tmp_path / "lists_1.npy").write_text("broken")
    outcomes = distributed.smooth_isochrone_tiles(*patterns, sigma=2)
    alone = io.smooth_isochrone_tiles(*patterns[:2], tmp_path / "alone_{}.npy", sigma=2)
    for outcome, wanted in zip(outcomes, alone, strict=True):
        assert (outcome.status, outcome.error, outcome.report) == (
            wanted.status,
            wanted.error,
            wanted.report,
        )
    assert outcomes[2].tile.output.read_bytes() == alone[2].tile.output.read_bytes()
    again = distributed.smooth_isochrone_tiles(*patterns, sigma=2)
    assert [outcome.status for outcome in again] == ["skipped", "failed", "skipped"]


@needs("gdal")
@pytest.mark.parametrize("output", ["map.tif", "table.csv"])
def test_rows_of_an_accessibility_map(client, tmp_path, output):
    make_files(tmp_path)
    inputs = tmp_path / "city.pbf", tmp_path / "clinics.csv"
    options = {"minutes": [2, 5], "stats": ["sum", "mean"], "values": "beds", "decay": "linear"}
    options |= {"cell": 3} if output == "map.tif" else {"origins": tmp_path / "homes.csv"}
    report = distributed.map_accessibility(*inputs, tmp_path / output, **options)
    assert report == io.map_accessibility(*inputs, tmp_path / f"alone-{output}", **options)
    spread, alone = (tmp_path / name for name in (output, f"alone-{output}"))
    if output == "map.tif":
        assert_same(io.read_raster(spread).pixels, io.read_raster(alone).pixels)
    else:
        assert spread.read_text() == alone.read_text()


def kill_a_worker_part_way(client):
    """Makes one of the cluster's workers die, by its id, as its second task asks for a Context."""
    victim = on_each_worker(client, os.getpid)[0]

    def arm():
        calls = itertools.count(1)

        def trace(frame, *_):
            if frame.f_code is distributed.worker_context.__code__ and next(calls) == 2:
                os.kill(victim, signal.SIGKILL)

        if os.getpid() == victim:
            sys.settrace(trace)

    on_each_worker(client, arm)
    return victim


def tiles(folder):
    patterns = write_study(folder, 12)
    spread = distributed.smooth_isochrone_tiles(*patterns)
    alone = io.smooth_isochrone_tiles(*patterns[:2], folder / "alone_{}.npy")
    assert len(list((folder / "out").iterdir())) == 24  # With their receipts.
    return ([np.load(outcome.tile.output) for outcome in outcomes] for outcomes in (spread, alone))


def slabs(folder):
    np.save(folder / "scan.npy", disc_radios(12))
    volume = distributed.reconstruct_slices(folder / "scan.npy", slab=1, arc=180, axis=23.5)
    distributed.write_npy(folder / "out.npy", volume)
    return np.load(folder / "out.npy"), io.reconstruct_slices(
        folder / "scan.npy", arc=180, axis=23.5
    )


def blocks(_):
    image = noise(64, 64)
    return distributed.downsample(da.from_array(image, 16)).compute(), powertrain.downsample(image)


def grid(_):
    models = (train(*gestures(), grid=GRID) for train in (distributed.train, wlcss.train))
    return map(io.model_to_json, models)


@pytest.mark.parametrize("job", [tiles, slabs, blocks, grid])
def test_a_killed_worker_changes_no_result(client, tmp_path, job):
    victim = kill_a_worker_part_way(client)
    assert_same(*job(tmp_path))
    assert victim not in on_each_worker(client, os.getpid)


def test_the_page_on_clusters(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiles").mkdir()
    write_study(tmp_path / "tiles", 2)
    np.save("scan.npy", disc_radios(2))
    run_page("clusters.md", {"__name__": "page", "client": client})
