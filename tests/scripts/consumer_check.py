"""consumer_check.py installed BUILD | subproject: builds and runs a program outside the tree."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tally import first_failure, report, run

ROOT = Path(__file__).resolve().parents[2]


def outside_project(scratch, kind):
    project = shutil.copytree(ROOT / "tests" / "consumer" / kind, scratch / kind)
    shutil.copy(ROOT / "examples" / "quick_start.cpp", project / "main.cpp")
    return project


def exported_internals(library):
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", library).stdout.splitlines()
    headers = "".join(header.read_text() for header in (ROOT / "include").rglob("*.hpp"))

    def is_public(symbol):
        name = symbol.split(maxsplit=2)[2].split("(")[0].split("[")[0].split()[-1]
        parts = name.lstrip("~").replace("~", "").split("::")
        return parts[0] == "powertrain" and "runtime" not in parts and parts[-1] in headers

    return "\n".join(symbol for symbol in symbols if not is_public(symbol)) if symbols else "none"


def installed(scratch, build):
    stage = scratch / "stage"
    install = ["meson", "install", "-C", build, "--no-rebuild", "--destdir", stage]
    yield "meson install", first_failure(install)
    library = next(stage.rglob("libpowertrain.so.1"))
    prefix = next(stage.rglob("bin")).parent
    yield "only the public API is exported", exported_internals(library)
    programs = [[prefix / "bin" / name, "--version"] for name in ("powertrain", "powertrain-bench")]
    yield "the installed programs", first_failure(*programs, cwd=scratch)
    radios = ROOT / "tests" / "golden" / "sinogram" / "transpose_odd_in.npy"
    build_sinograms = [prefix / "bin" / "powertrain", "sino", "build"]
    there_and_back = [*build_sinograms, radios, "stack.h5"], [*build_sinograms, "stack.h5", "o.npy"]
    yield "HDF5 is found when a file needs it", first_failure(*there_and_back, cwd=scratch)

    found = {"PKG_CONFIG_PATH": library.parent / "pkgconfig", "LD_LIBRARY_PATH": library.parent}
    project = outside_project(scratch, "meson")
    steps = [["meson", "setup", "out"], ["ninja", "-C", "out"], ["out/consumer"]]
    yield "pkg-config", first_failure(*steps, cwd=project, **found)

    project = outside_project(scratch, "cmake")
    configure = ["cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    yield "CMake", first_failure(configure, *steps[1:], cwd=project)


def subproject(scratch):
    project = outside_project(scratch, "meson")
    (project / "subprojects").mkdir()
    os.symlink(ROOT, project / "subprojects" / "powertrain")
    # Without the optional features, so that this build is covered too.
    setup = ["meson", "setup", "out", "--force-fallback-for=powertrain", "-Dauto_features=disabled"]
    quickly = ["-Dunity=on", "-Dunity_size=64", "-Dbuildtype=plain"]
    steps = [[*setup, *quickly], ["ninja", "-j1", "-C", "out", "consumer"], ["out/consumer"]]
    yield "a Meson subproject", first_failure(*steps, cwd=project)


with tempfile.TemporaryDirectory() as folder:
    way = {"installed": installed, "subproject": subproject}[sys.argv[1]]
    report(way(Path(folder), *sys.argv[2:]))
