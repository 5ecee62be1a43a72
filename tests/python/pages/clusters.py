import runpy
from pathlib import Path

make_files = runpy.run_path(str(Path(__file__).with_name("tomography.py")))["make_files"]
