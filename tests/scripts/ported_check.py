"""ported_check.py WORD...: the goldens and the guarantees on outputs, for a command that is built
for another system. The words start it, as in `wine powertrain.exe`; paths are given relative.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import numpy as np

from tally import report, run

PROGRAM = sys.argv[1:]
GOLDEN = Path(__file__).resolve().parents[1] / "golden"
GREY = np.full((8, 8), 200, np.uint8)


def product(*words, status=0):
    done = run(*PROGRAM, *words)
    assert done.returncode == status, done.stdout
    return done.stdout


def halve(output, *flags, status=0):
    np.save("grey.npy", GREY)
    return product("downsample", "grey.npy", output, *flags, status=status)


def golden(folder, case):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    words = [word.replace("{out}", "out") for word in case["args"]]
    if case.get("error"):
        done = run(*PROGRAM, *words)
        assert done.returncode in (1, 2) and done.stdout and not Path("out.npy").exists()
        return
    product(*words)
    got, want = np.load("out.npy"), np.load(case["expect"])
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    close = np.isclose(got.astype(float), want, case["rtol"], case["atol"], equal_nan=True)
    assert close.mean() >= case.get("min_equal", 1)


def an_earlier_result_is_replaced():
    np.save("größe 写真.npy", GREY)
    halve("größe 写真.npy")
    assert np.load("größe 写真.npy").shape == (4, 4)
    assert sorted(os.listdir()) == ["grey.npy", "größe 写真.npy"]


def an_input_is_kept_under_any_name():
    np.save("grey.npy", GREY)
    os.link("grey.npy", "alias.npy")
    assert "is an input" in halve("alias.npy", "--overwrite", status=1)
    assert np.load("alias.npy").shape == (8, 8)


def a_read_only_file_needs_overwrite():
    np.save("kept.npy", GREY)
    os.chmod("kept.npy", 0o444)
    assert "read-only" in halve("kept.npy", status=1)
    halve("kept.npy", "--overwrite")
    assert np.load("kept.npy").shape == (4, 4)


def a_failed_job_leaves_the_earlier_result():
    np.save("out.npy", GREY)
    Path("cut.npy").write_bytes(Path("out.npy").read_bytes()[:-9])
    assert "cut.npy" in product("downsample", "cut.npy", "out.npy", status=1)
    assert np.load("out.npy").shape == (8, 8) and len(os.listdir()) == 2


def ranges_of_slices_add_up():
    np.save("scan.npy", np.ones((12, 4, 16), np.float32))
    for rows in ("0:2", "2:4", "0:2"):
        product(
            "sino", "reconstruct", "scan.npy", "out/", "--slices", rows, "--arc=180", "--axis=8"
        )
    assert len(os.listdir("out")) == 4 and len(os.listdir()) == 2


def stopped_job(output, ending, delay=0.2):
    """A long reconstruction, ended once it has begun its output."""
    np.save("scan.npy", np.ones((720, 64, 512), np.float32))
    words = ["sino", "reconstruct", "scan.npy", output, "--arc=180", "--axis=255"]
    with subprocess.Popen([*PROGRAM, *words], stderr=subprocess.DEVNULL) as job:
        while job.poll() is None and len(os.listdir()) == 1:
            time.sleep(0.02)
        time.sleep(delay)
        # To its first thread: Wine crashes if the signal reaches one of the Linux driver's.
        assert ctypes.CDLL(None).tgkill(job.pid, job.pid, ending) == 0
    assert job.returncode != 0
    time.sleep(1)  # The system closes its files.


def ctrl_c_leaves_nothing():
    for step in range(20):  # Some of these meet the threads that are writing slices.
        stopped_job("out/", signal.SIGINT, 0.05 * step)
        assert os.listdir() == ["scan.npy"]


def a_kill_leaves_no_file():
    stopped_job("out.npy", signal.SIGKILL)
    assert os.listdir() == ["scan.npy"]


def the_next_run_clears_what_a_kill_left():
    stopped_job("out/", signal.SIGKILL)
    assert len(os.listdir()) == 2
    product("sino", "reconstruct", "scan.npy", "out/", "--slices=0:1", "--arc=180", "--axis=255")
    assert sorted(os.listdir()) == ["out", "scan.npy"]


def fault_of(check, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            check(*arguments)
        except Exception:
            return traceback.format_exc()
    return ""


def checks():
    for check in (
        an_earlier_result_is_replaced,
        an_input_is_kept_under_any_name,
        a_read_only_file_needs_overwrite,
        a_failed_job_leaves_the_earlier_result,
        ranges_of_slices_add_up,
        ctrl_c_leaves_nothing,
        a_kill_leaves_no_file,
        the_next_run_clears_what_a_kill_left,
    ):
        yield check.__name__, fault_of(check)
    for listing in sorted(GOLDEN.glob("*/cases.json")):
        for case in json.loads(listing.read_text()):
            if "args" in case:
                yield case["name"], fault_of(golden, listing.parent, case)


report(checks())
