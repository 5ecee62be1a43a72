"""Builds the wheel, installs it in a temporary folder and runs tests/python against it.

Run it with a Python that has tools/requirements.txt. Further arguments go to pytest.
"""

import os
import sys
import tempfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from tally import first_failure, report, run

ROOT = Path(__file__).resolve().parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def stray_files(wheel):
    """What is missing from the package, and what has no place in the wheel."""
    package = ROOT / "src" / "python"
    sources = (package / "powertrain").rglob("*")
    wanted = {"powertrain/bin/powertrain"} | {
        str(path.relative_to(package))
        for path in sources
        if path.suffix in (".py", ".pyi", ".typed")
    }
    with zipfile.ZipFile(wheel) as archive:
        held = {
            name
            for name in archive.namelist()
            if ".dist-info/" not in name and not name.endswith("/")
        }
    return " ".join(name for name in wanted ^ held if not name.startswith("powertrain/_native.cp"))


def test_outcomes(scratch, site):
    results = scratch / "results.xml"
    pytest = [
        sys.executable,
        "-B",
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        f"--junitxml={results}",
    ]
    outcome = run(*pytest, ROOT / "tests" / "python", *sys.argv[1:], cwd=scratch, PYTHONPATH=site)
    print(outcome.stdout)
    for case in ElementTree.parse(results).iter("testcase") if results.exists() else ():
        if case.find("skipped") is None:
            faults = case.findall("failure") + case.findall("error")
            yield case.get("name"), "\n".join(fault.text or "failed" for fault in faults)
    yield "pytest's status", outcome.returncode and f"it ended with {outcome.returncode}"


def checks(scratch):
    quickly = ["-Dbuildtype=plain", "-Doptimization=0", "-Dunity_size=1000"]
    settings = [f"--config-settings=setup-args={option}" for option in quickly]
    build = [
        *PIP,
        "wheel",
        "--no-build-isolation",
        "--no-deps",
        "--wheel-dir",
        scratch,
        *settings,
        ROOT,
    ]
    # The build must find the Meson that is installed beside this Python.
    fault = first_failure(
        build, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    )
    yield "the wheel builds", fault
    if fault:
        return
    wheel, site = next(scratch.glob("*.whl")), scratch / "site"
    yield "the wheel holds the package alone", stray_files(wheel)
    yield (
        "the wheel installs",
        first_failure([*PIP, "install", "--no-deps", "--no-index", "--target", site, wheel]),
    )
    yield from test_outcomes(scratch, site)


with tempfile.TemporaryDirectory() as folder:
    report(checks(Path(folder)))
