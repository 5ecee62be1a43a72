"""oclgrind_check.py POWERTRAIN cpu|gpu: the self-test under Oclgrind, with that kind's tuning.

Oclgrind's status is 0 whatever it finds, so any line in its log is the failure.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from tally import report, run

KERNELS = Path(__file__).resolve().parents[2] / "cl"
COPY_STATEMENT = "target[to + column * target_strides.s0] = source["
PLANTED = {
    "data race": "target[0] = source[",
    "Invalid read": "target[to + column * target_strides.s0] = source[1 + ",
}


def findings(program, *arguments, **variables):
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        oclgrind = ["oclgrind", "--data-races", "--max-errors", 5, "--log", log]
        variables |= {"POWERTRAIN_DEVICE": "oclgrind", "POWERTRAIN_CACHE_DIR": "off"}
        outcome = run(*oclgrind, program, "selftest", "--light", *arguments, **variables)
        failure = outcome.stdout if outcome.returncode != 0 else ""
        return failure + (log.read_text() if log.exists() else "Oclgrind wrote no log")


def misses_planted_fault(program, expected, statement):
    with tempfile.TemporaryDirectory() as scratch:
        kernels = shutil.copytree(KERNELS, Path(scratch, "cl"))
        file = kernels / "common" / "strided_copy.cl"
        file.write_text(file.read_text().replace(COPY_STATEMENT, statement))
        found = findings(program, "--filter", "strided copy f32", POWERTRAIN_KERNEL_DIR=kernels)
        return "" if expected in found else f"not reported:\n{found}"


def checks(program, tuning):
    yield "the self-test", findings(program, POWERTRAIN_TUNING=tuning)
    for expected, statement in PLANTED.items():
        yield f"a planted {expected}", misses_planted_fault(program, expected, statement)


report(checks(*sys.argv[1:]))
