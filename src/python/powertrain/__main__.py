"""Starts the `powertrain` command that the wheel holds."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / "powertrain"
    if not program.exists():
        sys.exit(
            "powertrain: error: this package was built without its command; install CLI11 (on "
            "Debian and Ubuntu, libcli11-dev), then the package again"
        )
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would too.
    os.execv(program, ["powertrain", *sys.argv[1:]])


if __name__ == "__main__":
    main()
