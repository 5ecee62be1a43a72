"""What the library raises and warns, besides ValueError and TypeError."""

import errno
import inspect
import os
import pickle
import sys
import warnings


class FileError(OSError):
    """A file does not hold what it should, or this build lacks its format.

    Where the system refuses a file, the usual FileNotFoundError and its kin are raised instead.
    """


class DeviceError(RuntimeError):
    """No usable device, a program that does not build, or a failed OpenCL call."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code
        """The OpenCL status, or 0 where there is none."""


class OutOfMemory(DeviceError, MemoryError):
    """An array does not fit. The Context stays usable."""


class PowertrainWarning(UserWarning):
    """A job went on, but perhaps not as was meant."""


def file_error(message: str) -> OSError:
    """The exception for "path: cannot act: what the system said", or for any other message."""
    for code in errno.errorcode:
        head, found, rest = message.rpartition(f": {os.strerror(code)}")
        if found and not rest:
            return OSError(code, os.strerror(code), head.rpartition(": cannot ")[0] or head)
    return FileError(message)


def _tell_dask_client(message: str) -> None:
    """A worker's own warnings reach only its log."""
    if distributed := sys.modules.get("distributed"):
        try:
            worker = distributed.get_worker()
        except ValueError:
            return
        event = {"message": pickle.dumps(message), "category": pickle.dumps(PowertrainWarning)}
        worker.log_event("warn", event)


def warn(message: str) -> None:
    """Warns in the name of the first caller outside the package."""
    _tell_dask_client(message)
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "powertrain":
        frame = frame.f_back
        level += 1
    warnings.warn(message, PowertrainWarning, stacklevel=level)
