"""The docs' code runs. test_distributed.py runs the Python of docs/clusters.md.

`sh` blocks run in order, in a folder that `make_files` in pages/NAME.py has filled with the files
that the page names. Blocks that install software or need other hardware are marked `shell`.
"""

import os
import re
import runpy
import subprocess
from pathlib import Path

import pytest

from support import ROOT, run_page


def shell_blocks(page):
    return re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)


PAGES = [
    page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]) if shell_blocks(page)
]


def test_the_page_on_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page("python.md", {})


def test_the_front_page_prints_what_it_says(capsys):
    run_page("../README.md", {})
    assert f"# {capsys.readouterr().out}" in (ROOT / "README.md").read_text()


@pytest.mark.skipif("POWERTRAIN" not in os.environ, reason="POWERTRAIN does not name the command")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands(page, tmp_path):
    programs = Path(os.environ["POWERTRAIN"]).resolve().parent
    (tmp_path / "build").symlink_to(programs)
    maker = Path(__file__).parent / "pages" / f"{page.stem.lower()}.py"
    if maker.exists():
        runpy.run_path(str(maker))["make_files"](tmp_path)
    path = os.pathsep.join(map(str, [tmp_path, programs, os.environ["PATH"]]))
    done = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", "".join(shell_blocks(page))],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
