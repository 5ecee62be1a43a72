import h5py
import numpy as np


def make_files(folder):
    """A rod with an inclusion, as DXchange and in a layout of its own."""
    angles = np.arange(60) * 3.0
    columns = np.arange(64) - 33.25
    inclusion = columns - 9 * np.cos(np.radians(angles))[:, None]
    chords = np.sqrt(np.maximum(0, 22**2 - columns**2)) + np.sqrt(
        np.maximum(0, 5**2 - inclusion**2)
    )
    frames = np.repeat(100 + 30000 * np.exp(-0.03 * chords)[:, None], 16, 1).astype("u2")
    with h5py.File(folder / "scan.h5", "w") as file:
        file.update({"exchange/data": frames, "exchange/theta": angles})
        file["exchange/data_white"] = np.full((2, 16, 64), 30100, "u2")
        file["exchange/data_dark"] = np.full((2, 16, 64), 100, "u2")
    with h5py.File(folder / "other.nxs", "w") as file:
        file.update({"entry/camera/frames": frames, "entry/stage/angle": angles})
