"""The PoCL that `pip install "powertrain[cpu]"` brings, which no OpenCL loader knows of."""

import contextlib
import hashlib
import os
import sys
import tempfile
from pathlib import Path

_SYSTEM_DRIVERS = Path("/etc/OpenCL/vendors")


def _folder_with(drivers: dict[str, str]) -> Path:
    """It outlasts the process, since children inherit its name."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    folder = (
        cache / "powertrain" / "drivers" / hashlib.sha256(ascii(drivers).encode()).hexdigest()[:16]
    )
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp(prefix="powertrain-drivers-"))
    for name, library in drivers.items():
        if not (folder / name).exists():
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
                file.write(library)
            os.replace(file.name, folder / name)
    return folder


def register() -> None:
    """Lists it beside the system's drivers, unless they include PoCL or the user has chosen."""
    found = [
        file for entry in sys.path for file in Path(entry).glob("pyopencl/.libs/libpocl-*.so*")
    ]
    if not found or "OCL_ICD_VENDORS" in os.environ:
        return
    icd_files = sorted(_SYSTEM_DRIVERS.glob("*.icd"))
    drivers = {file.name: file.read_text() for file in icd_files if os.access(file, os.R_OK)}
    if not any("libpocl" in library for library in drivers.values()):
        drivers["pip-pocl.icd"] = f"{found[0].resolve()}\n"
        os.environ["OCL_ICD_VENDORS"] = str(_folder_with(drivers))
