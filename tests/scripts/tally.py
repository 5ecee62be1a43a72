"""What the check scripts share: running a program, and counting outcomes."""

import os
import subprocess
import sys


def run(*words, cwd=None, **variables):
    """Runs a program with extra environment variables; its two outputs arrive as one."""
    return subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


def first_failure(*commands, **options):
    """Runs commands in turn. Gives the output of the first that fails, or an empty string."""
    for words in commands:
        outcome = run(*words, **options)
        if outcome.returncode != 0:
            return f"{words[0]} ended with status {outcome.returncode}:\n{outcome.stdout}"
    return ""


def report(faults):
    """Takes (name, fault) pairs, an empty fault being a pass; prints the counts and exits."""
    faults = list(faults)
    failed = [(name, fault) for name, fault in faults if fault]
    for name, fault in failed:
        print(f"FAILED {name}\n{fault[-6000:]}\n")
    print(f"{len(faults) - len(failed)} passed, {len(failed)} failed")
    sys.exit(1 if failed or not faults else 0)
