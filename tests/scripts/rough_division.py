"""rough_division.py COMMAND...: runs it with floats divided as AMD's and Intel's GPUs do it.

They multiply by a reciprocal, which OpenCL allows. No integer result may change with that.
"""

import re
import sys
import tempfile
from pathlib import Path

from tally import first_failure, report

KERNELS = Path(__file__).resolve().parents[2] / "cl"
# The macros need no knowledge of x's type: they make `a / x` into `a * (1 / x) / 1` for floats,
# and into `a * 1 / x` for integers, in constant expressions too.
MACROS = """#define ROUGH_FLOAT(x) ((0 * (x) + 1) / 2 * 2)
#define ROUGH_TIMES(x) (ROUGH_FLOAT(x) / (x) + (1 - ROUGH_FLOAT(x)))
#define ROUGH_OVER(x) (ROUGH_FLOAT(x) + (1 - ROUGH_FLOAT(x)) * (x))
"""
# OpenCL has every device round a division of doubles correctly.
OF_DOUBLES = "real_divide(a, b) ((a)"
DIVISION = re.compile(r" /[\s\\]+")


def operand_end(text, at):
    """Formatted code has a blank after an operand, unless a bracket or a separator follows."""
    depth = 0
    while depth > 0 or text[at] not in " \n,;)]}" or text.endswith("sizeof", 0, at):
        depth += (text[at] in "([{") - (text[at] in ")]}")
        at += 1
    return at


def roughened(source):
    text = re.sub(r"//.*", "", source)
    for division in reversed(list(DIVISION.finditer(text))):
        if text.endswith(OF_DOUBLES, 0, division.start()):
            continue
        end = operand_end(text, division.end())
        divisor = text[division.end() : end]
        rough = f" * ROUGH_TIMES({divisor}) / ROUGH_OVER({divisor})"
        text = text[: division.start()] + rough + text[end:]
    return MACROS + text


with tempfile.TemporaryDirectory() as folder:
    for file in KERNELS.rglob("*.cl"):
        copy = Path(folder) / file.relative_to(KERNELS)
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(roughened(file.read_text()))
    fault = first_failure(sys.argv[1:], POWERTRAIN_KERNEL_DIR=folder)
report([("with division by a reciprocal", re.sub(r"(?m)^ok .*\n", "", fault))])
