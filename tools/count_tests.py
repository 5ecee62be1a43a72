#!/usr/bin/env python3
"""count_tests.py TESTLOG.json: adds up the cases inside each of Meson's tests."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def count(result: str, output: str) -> Counter[str]:
    """A program's own closing counts if it prints any; else the program is one case."""
    closing = " ".join(output.splitlines()[-2:])
    pairs = re.findall(r"(\d+) (passed|failed|skipped)", closing)
    cases = Counter({outcome: int(number) for number, outcome in pairs})
    outcome = {"OK": "passed", "SKIP": "skipped"}.get(result, "failed")
    if not cases or outcome == "failed":
        cases[outcome] = max(cases[outcome], 1)
    return cases


def main(log: Path) -> int:
    total: Counter[str] = Counter()
    for line in log.read_text(encoding="utf-8").splitlines() if log.exists() else []:
        test = json.loads(line)
        total += count(test["result"], test.get("stdout", ""))
    if not total:
        total["failed"] = 1
    print(f"{total['skipped']} skipped\n{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
