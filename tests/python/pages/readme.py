import runpy
from pathlib import Path


def make_files(folder):
    for page in ("resize", "rasters", "tomography", "gestures", "accessibility"):
        runpy.run_path(str(Path(__file__).with_name(f"{page}.py")))["make_files"](folder)
