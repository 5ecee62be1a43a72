import numpy as np

from powertrain import io


def make_files(folder):
    random = np.random.default_rng(0)
    (folder / "photos" / "dogs").mkdir(parents=True)
    for name in ("a.jpg", "dogs/b.png"):
        io.write_picture(folder / "photos" / name, random.integers(0, 256, (30, 40, 3), np.uint8))
    io.write_picture(folder / "logo.png", random.integers(0, 256, (90, 90, 4), np.uint8))
    (folder / "boxes.csv").write_text("frame,left,top,right,bottom\nb.png,2,3,20,25\n")
