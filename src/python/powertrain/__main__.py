"""Starts the `powertrain` command that the wheel holds."""

import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    program = (
        Path(__file__).parent
        / "bin"
        / ("powertrain.exe" if sys.platform == "win32" else "powertrain")
    )
    if not program.exists():
        sys.exit(
            "powertrain: error: this package was built without its command; install CLI11 (on "
            "Debian and Ubuntu, libcli11-dev), then the package again"
        )
    if sys.platform == "win32":  # It has no exec, and a program finds its DLLs through PATH.
        libraries = program.parents[2] / "powertrain.libs"
        os.environ["PATH"] = f"{libraries};{os.environ.get('PATH', '')}"
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command gets Ctrl-C too.
        sys.exit(ctypes.c_int32(subprocess.call([program, *sys.argv[1:]])).value)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would too.
    os.execv(program, ["powertrain", *sys.argv[1:]])


if __name__ == "__main__":
    main()
