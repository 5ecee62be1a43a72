"""planted_faults.py POWERTRAIN [FAMILY...]: the self-test must fail on each fault in tests/planted.

A fault replaces the text `right` of a kernel file by `wrong`. `filter` picks the self-test's lines
that should see it, and `tuning` and `limits` are for a path that a CPU does not take.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tally import report, run

ROOT = Path(__file__).resolve().parents[2]


def goes_unseen(program, fault):
    with tempfile.TemporaryDirectory() as scratch:
        kernels = shutil.copytree(ROOT / "cl", Path(scratch, "cl"))
        file = kernels / fault["file"]
        if fault["right"] not in file.read_text():
            return f"{fault['file']} does not hold {fault['right']}"
        file.write_text(file.read_text().replace(fault["right"], fault["wrong"]))
        settings = fault.keys() & {"tuning", "limits"}
        device = {f"POWERTRAIN_{name.upper()}": fault[name] for name in settings}
        command = [program, "selftest", "--filter", fault["filter"]]
        said = run(*command, POWERTRAIN_KERNEL_DIR=kernels, **device).stdout
    # A fault that stops the kernel from building would prove nothing.
    seen = "FAILED" in said and "does not build" not in said
    return "" if seen else f"the self-test did not find a wrong result:\n{said}"


def checks(program, *families):
    for listing in sorted(ROOT.glob("tests/planted/*.json")):
        if not families or listing.stem in families:
            for fault in json.loads(listing.read_text()):
                yield fault["fault"], goes_unseen(program, fault)


report(checks(*sys.argv[1:]))
