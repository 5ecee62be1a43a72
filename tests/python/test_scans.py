"""Scans as other programs write them, and volumes as other programs read them."""

import resource
import warnings

import h5py
import hdf5plugin
import numpy as np
import pytest
import tifffile
import zarr

from powertrain import io, sino
from support import assert_close, assert_same, disc_radios, needs

FRAMES = np.random.default_rng(0).integers(500, 900, (12, 37, 45)).astype("u2")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frames_of(path, rows=(0, None), **options):
    return io.read_scan(path, rows, **options).radios


def write_source(name, frames, **options):
    with h5py.File(name, "w") as file:
        return h5py.VirtualSource(file.create_dataset("frames", data=frames, **options))


def write_virtual(name, parts, shape=FRAMES.shape):
    layout = h5py.VirtualLayout(shape, "u2")
    for place, source in parts:
        layout[place] = source
    with h5py.File(name, "w") as file:
        return h5py.VirtualSource(file.create_virtual_dataset("exchange/data", layout))


def write_nxtomo(entry, frames, keys, **more):
    entry.attrs["NX_class"] = "NXentry" if entry.parent.name == "/" else "NXsubentry"
    angles = (np.cumsum(np.equal(keys, 0)) - 1) * 180 / np.equal(keys, 0).sum()
    entry.update({"definition": "NXtomo", "sample/rotation_angle": angles})
    entry.update({"instrument/detector/data": frames, "instrument/detector/image_key": keys})
    for path, (value, attributes) in more.items():
        entry.create_dataset("instrument/" + path.replace("__", "/"), data=value)
        entry["instrument/" + path.replace("__", "/")].attrs.update(attributes)


FILTERS = {
    "plain": {},
    "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "scaled": {"scaleoffset": 0},
    "bitshuffle": hdf5plugin.Bitshuffle(),
    "bitshuffle-zstd": hdf5plugin.Bitshuffle(nelems=64, cname="zstd"),
    "bitshuffle-alone": hdf5plugin.Bitshuffle(cname="none"),
    "blosc": hdf5plugin.Blosc(),
    "lz4": hdf5plugin.LZ4(nbytes=1000),
    "zstd": hdf5plugin.Zstd(),
    "bzip2": hdf5plugin.BZip2(),
}


@needs("hdf5")
@pytest.mark.parametrize("name", FILTERS)
def test_every_filter_in_any_chunks(name):
    for dtype, chunks in ("<u2", (1, 37, 45)), (">u2", (5, 3, 7)), ("<i4", (12, 16, 45)):
        with h5py.File("scan.h5", "w", userblock_size=1024 * (dtype == "<i4")) as file:
            stored = FRAMES.astype(dtype)
            file.create_dataset("exchange/data", data=stored, chunks=chunks, **FILTERS[name])
        np.testing.assert_array_equal(frames_of("scan.h5"), FRAMES)
        np.testing.assert_array_equal(frames_of("scan.h5", (14, 19)), FRAMES[:, 14:19])


@needs("hdf5")
@needs("codecs")
@pytest.mark.parametrize("name", ["gzip", "bitshuffle", "blosc", "lz4", "zstd"])
def test_a_damaged_chunk_is_named(name):
    with h5py.File("scan.h5", "w") as file:
        data = file.create_dataset(
            "exchange/data", data=FRAMES, chunks=(1, 37, 45), **FILTERS[name]
        )
        data.id.write_direct_chunk((3, 0, 0), data.id.read_direct_chunk((3, 0, 0))[1][:-9])
    with pytest.raises(OSError, match=r"chunk \(3, 0, 0\) is damaged"):
        frames_of("scan.h5")


@needs("hdf5")
def test_virtual_layouts(monkeypatch, tmp_path):
    odd, even = (write_source(f"{k}.h5", FRAMES[k::2], compression="gzip") for k in (1, 0))
    whole, grid = (
        write_source("all.h5", FRAMES),
        write_source("grid.h5", FRAMES.reshape(3, 4, 37, 45)),
    )
    rows = [(np.s_[:, z], write_source(f"row{z}.h5", FRAMES[:, z])) for z in range(37)]
    some, rest = [0, 1, 5, 7], [2, 3, 4, 6, 8, 9, 10, 11]
    for parts in (
        [(np.s_[1::2], odd), (np.s_[::2], even)],
        [(np.s_[..., :20], whole[..., :20]), (np.s_[..., 15:], whole[..., 15:])],
        [(some, whole[some]), (rest, whole[rest])],
        [(np.s_[:], grid)],
        rows,
    ):
        write_virtual("scan.h5", parts)
        assert_same(frames_of("scan.h5", (3, 30)), FRAMES[:, 3:30])

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    many = [(k, write_source(f"f{k}.h5", FRAMES[k % 12, :2], chunks=(1, 9))) for k in range(200)]
    write_virtual("many.h5", many, (200, 2, 45))
    resource.setrlimit(resource.RLIMIT_NOFILE, (150, limits[1]))
    try:
        assert_same(frames_of("many.h5"), FRAMES[np.arange(200) % 12, :2])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)

    (tmp_path / "raw").mkdir()
    write_virtual("scan.h5", [(np.s_[:], whole)])
    (tmp_path / "all.h5").rename("raw/all.h5")
    monkeypatch.setenv("HDF5_VDS_PREFIX", "/absent")
    with pytest.raises(OSError, match=r"source all\.h5 is missing"):
        frames_of("scan.h5")
    monkeypatch.setenv("HDF5_VDS_PREFIX", "/absent:${ORIGIN}/raw")
    assert_same(frames_of("scan.h5"), FRAMES)


@needs("hdf5")
def test_sources_that_are_numbered_by_a_pattern(tmp_path):
    for block in range(3):
        write_source(f"part{block}.h5", FRAMES[4 * block : 4 * block + 4])
    endless = h5py.h5s.UNLIMITED
    place = h5py.h5s.create_simple(FRAMES.shape, (endless, 37, 45))
    place.select_hyperslab((0, 0, 0), (endless, 1, 1), (4, 1, 1), (4, 37, 45))
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_virtual(place, b"part%b.h5", b"frames", h5py.h5s.create_simple((4, 37, 45)))
    with h5py.File("scan.h5", "w") as file:
        h5py.h5d.create(file.id, b"frames", h5py.h5t.NATIVE_UINT16, place, creation)
    assert_same(frames_of("scan.h5", data="frames"), FRAMES)


@needs("hdf5")
def test_a_frame_that_is_missing_is_an_error_only_where_it_is_mapped():
    with h5py.File("short.h5", "w") as file:
        file.create_dataset("frames", FRAMES.shape, "u2", chunks=(1, 37, 45))[:8] = FRAMES[:8]
        short = h5py.VirtualSource(file["frames"])
    holed = write_virtual("holed.h5", [(np.s_[:8], short[:8])])
    for source, problem in (short, "never written"), (holed, "frame 8 has no source"):
        write_virtual("scan.h5", [(np.s_[:], source[:8])], (8, 37, 45))
        assert_same(frames_of("scan.h5"), FRAMES[:8])
        write_virtual("scan.h5", [(np.s_[:], source)])
        with pytest.raises(OSError, match=problem):
            frames_of("scan.h5")

    FRAMES[:5].tofile("first.raw")
    FRAMES[4:].tofile("second.raw")
    size = FRAMES[0].nbytes
    with h5py.File("scan.h5", "w") as file:
        parts = [("first.raw", 0, 5 * size), ("second.raw", size, 7 * size)]
        file.create_dataset("exchange/data", FRAMES.shape, "u2", external=parts)
    assert_same(frames_of("scan.h5"), FRAMES)
    FRAMES[4:9].tofile("second.raw")
    with pytest.raises(OSError, match=r"second\.raw is cut short"):
        frames_of("scan.h5")


@needs("hdf5")
def test_nexus_tells_flips_drift_and_optics():
    beam = np.linspace(1000, 1200, 14)[:, None, None] * np.ones((37, 45))
    frames = np.concatenate([beam[:1], FRAMES, beam[-1:]])[..., ::-1].astype("f4")
    turn = {"transformation_type": "rotation", "units": "deg", "vector": [0, 1, 0]}
    with h5py.File("scan.nxs", "w") as file:
        file.create_group("entry1").attrs["NX_class"] = "NXentry"
        write_nxtomo(
            file.create_group("entry1/tomo"),
            frames,
            [1] + [0] * 12 + [1],
            detector__transformations__ry=(180, turn),
            beam__incident_energy=(30000, {"units": "eV"}),
            detector__distance=("unknown", {}),
            detector__x_pixel_size=(0.0065, {"units": "mm"}),
        )
    io.build_sinograms("scan.nxs", "out.npy", correct=True, skip=[3, (8, 10)])
    wanted = np.delete(-np.log(FRAMES / beam[1:-1]), [3, 8, 9], 0)
    assert_close(np.load("out.npy"), wanted.swapaxes(0, 1).astype("f4"))
    with pytest.raises(ValueError, match=r"needs --distance, since .* is not a number"):
        io.build_sinograms("scan.nxs", "out.npy", paganin=1)
    optics = io.build_sinograms("scan.nxs", "out.npy", paganin=1, distance=0.1).optics
    assert (optics.energy, optics.pixel_size) == pytest.approx((30, 6.5))

    np.save("radios.npy", FRAMES)
    assert len(io.read_scan("radios.npy", flats="scan.nxs").flats) == 2
    assert (
        len(
            io.read_scan("radios.npy", darks="scan.nxs::entry1/tomo/instrument/detector/data").darks
        )
        == 14
    )
    with pytest.raises(OSError, match="is a scan without darks"):
        io.read_scan("radios.npy", darks="scan.nxs")
    radians = io.describe_scan("radios.npy", angles=np.arange(12) * np.pi / 6).angles
    assert radians[3] == pytest.approx(90)


@needs("hdf5")
def test_files_that_bend_their_standard():
    frames = np.concatenate([np.full((1, 37, 45), 1000), FRAMES]).astype("u4")
    frames[:, :, 7] = 2**32 - 1  # A gap between the modules of a photon counter.
    with h5py.File("scan.nx", "w") as file:
        write_nxtomo(file.create_group("scan"), frames, [1] + [0] * 12)
        del file["scan/definition"], file["scan"].attrs["NX_class"]
    with pytest.warns(Warning, match=f"interpolated {12 * 37} bad pixels"):
        io.build_sinograms("scan.nx", "out.npy", correct=True)
    wanted = -np.log(FRAMES[..., [6, 8]].mean(2) / 1000).T
    assert_close(np.load("out.npy")[..., 7], wanted.astype("f4"))

    with h5py.File("scan.h5", "w") as file:
        file.update({"exchange/data": FRAMES, "exchange/data_white": FRAMES[:2]})
        file.create_dataset("exchange/data_dark", (1, 37, 45), "u2", chunks=(1, 37, 45))
        file.update({"cut/data": FRAMES, "cut/rotation_angle": np.arange(12) * 30})
    with pytest.warns(Warning, match="data_dark: holds no frames"):
        io.build_sinograms("scan.h5", "out.npy", correct=True)
    assert io.describe_scan("scan.h5", data="cut/data").angles[-1] == 330


@needs("hdf5")
def test_an_hdf5_output_replaces_only_an_earlier_volume():
    np.save("scan.npy", disc_radios(2))
    for _ in range(2):
        report = io.reconstruct_scan("scan.npy", "out.h5", dtype="uint8", pixel_size=1.5)
    with h5py.File("out.h5", "a") as file:
        stored = file["exchange/data"]
        assert_same(stored[:], io.reconstruct_slices("scan.npy", dtype="uint8", range=report.range))
        assert (stored.attrs["range_low"], stored.attrs["range_high"]) == report.range
        assert stored.attrs["pixel_size"] == 1.5
        file["labels"] = [1]
    with pytest.raises(OSError, match="holds /labels"):
        io.reconstruct_scan("scan.npy", "out.h5")
    io.reconstruct_scan("scan.npy", "out.h5", overwrite=True)

    write_virtual("virtual.h5", [(np.s_[:], write_source("raw.h5", FRAMES))])
    for name, target in ("link.h5", "virtual.h5"), ("scan.h5", "link.h5"):
        with h5py.File(name, "w") as file:
            file["exchange/data"] = h5py.ExternalLink(target, "exchange/data")
    for name in "raw.h5", "virtual.h5", "link.h5":
        with pytest.raises(OSError, match="is an input"):
            io.build_sinograms("scan.h5", name, overwrite=True)


@needs("tiff")
def test_tiffs_of_other_programs():
    for options in (
        {},
        {"tile": (16, 32), "compression": "zlib"},
        {"byteorder": ">", "rowsperstrip": 5, "bigtiff": True},
    ):
        tifffile.imwrite("scan.tif", FRAMES, **options)
        assert_same(frames_of("scan.tif", (9, 33)), FRAMES[:, 9:33])
    with pytest.raises(OSError, match="TIFF from elsewhere"):
        np.save("scan.npy", FRAMES)
        io.build_sinograms("scan.npy", "scan.tif")
    io.build_sinograms("scan.npy", "out.tif", pixel_size=2)
    with tifffile.TiffFile("out.tif") as file:
        np.testing.assert_array_equal(file.asarray(), FRAMES.swapaxes(0, 1))
        assert file.pages[3].resolution == (5000, 5000)


@pytest.mark.parametrize("memory", [0, 1, 3 << 20])
def test_zarr_has_the_means_of_its_levels_for_any_slabs(memory):
    np.save("scan.npy", disc_radios(11, 8))
    options = {"axis": 23.5, "size": 141, "arc": 180, "pixel_size": 1.3}
    with warnings.catch_warnings(action="ignore"):
        io.reconstruct_scan("scan.npy", "out.zarr", memory=memory, **options)
    level, group = (
        io.reconstruct_slices("scan.npy", **options),
        zarr.open_group("out.zarr", mode="r"),
    )
    datasets = group.attrs["multiscales"][0]["datasets"]
    assert [entry["coordinateTransformations"][0]["scale"][0] for entry in datasets] == [
        1.3,
        2.6,
        5.2,
    ]
    for entry in datasets:
        assert_close(group[entry["path"]][:], level)
        even = np.pad(level, [(0, side % 2) for side in level.shape], "edge")
        level = even.reshape([n for side in even.shape for n in (side // 2, 2)]).mean((1, 3, 5))
    with pytest.raises(OSError, match="holds the slices 0:11"):
        io.reconstruct_scan("scan.npy", "out.zarr", slices=(2, 4), **options)


def test_the_steps_on_radios():
    radios, flats = FRAMES.astype("f4"), np.full((37, 45), 1000, "f4")
    wanted = radios / 1000
    wanted[2, 3, 4] = wanted[2, 3, [3, 5]].mean()
    radios[2, 3, 4] = np.nan
    with pytest.warns(Warning, match="interpolated 1 bad pixel"):
        assert_close(sino.repair(radios, flats, minus_log=False), wanted)
    with pytest.warns(Warning, match="interpolated 1 bad pixel"):
        assert_close(sino.repair(radios / 1000), wanted)
    assert_close(sino.bin(wanted, 3), wanted[:, :36].reshape(12, 12, 3, 15, 3).mean((2, 4)))
    flats[5, 5] = 1001
    assert_same(sino.remove_zingers(flats[None]), np.full((1, 37, 45), 1000, "f4"))
    np.save("slices.npy", wanted[:, :, :37])
    io.project_slices("slices.npy", "out.npy", count=4)
    assert_close(np.load("out.npy"), sino.project(wanted[:, :, :37], count=4))
