"""A Context for each worker, and the client's way of handing out tasks."""

import os
import socket
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any

from dask.delayed import delayed
from distributed import Client, as_completed, get_client, get_worker

from .._context import Context, Device, default_context, find_device
from .._errors import DeviceError
from .._types import Progress

_contexts: weakref.WeakKeyDictionary[object, tuple[Context, IO[str]]] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def _equal_devices() -> list[Device]:
    """The devices that POWERTRAIN_DEVICE allows and that are like the best of them."""
    selector = os.environ.get("POWERTRAIN_DEVICE", "")
    devices = [find_device(selector)]
    index = selector.rpartition(":")[2].strip()
    if index.isdigit() and len(index) <= 2:
        return devices
    for position in range(1, 100):
        try:
            devices.append(find_device(f"{selector}:{position}"))
        except DeviceError:
            break
    best = devices[0]
    return [
        other for other in devices if (other.kind, other.platform) == (best.kind, best.platform)
    ]


def _lock_file(file: IO[str]) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _claim_slot(folder: Path) -> tuple[int, IO[str]]:
    """The lowest number that no living worker on this machine holds, and the file that holds it.

    The system drops a lock with its process, so a replacement takes the dead worker's device.
    """
    slot = 0
    while True:
        file = (folder / f"powertrain-{socket.gethostname()}-{slot}.slot").open("a")
        try:
            _lock_file(file)
        except (BlockingIOError, PermissionError):
            file.close()
            slot += 1
            continue
        except OSError:  # A file system without locks.
            return os.getpid(), file
        return slot, file


def worker_context() -> Context:
    """The Context of the Dask worker that runs this task; elsewhere, the default Context.

    It is made on first use. A machine's workers take turns over its best devices, or over those
    that POWERTRAIN_DEVICE matches.
    """
    try:
        worker = get_worker()
    except ValueError:
        return default_context()
    with _lock:
        if worker not in _contexts:
            devices = _equal_devices()
            slot, file = _claim_slot(Path(worker.local_directory).parent)
            _contexts[worker] = Context(devices[slot % len(devices)]), file
        return _contexts[worker][0]


def shared(value: object) -> Any:
    """A value for many tasks, in the graph once. Unlike scattered data it outlives workers."""
    return delayed(value, traverse=False)


def task(function: Callable[..., object], *arguments: object) -> Any:
    return delayed(function)(*arguments)


def run_tasks(
    client: Client | None, tasks: Sequence[Any], on_end: Callable[[int, Any], None]
) -> None:
    """Gives each task's index and future to `on_end`, which cancels the rest by raising."""
    client = client or get_client()
    pending = {future: index for index, future in enumerate(client.compute(list(tasks)))}
    try:
        for future in as_completed(pending):
            on_end(pending.pop(future), future)
    finally:
        client.cancel(list(pending))


def gather(
    client: Client | None, tasks: Sequence[Any], progress: Progress | None = None
) -> list[Any]:
    """The tasks' results, in order."""
    results: dict[int, Any] = {}

    def keep(index: int, future: Any) -> None:
        results[index] = future.result()
        if progress:
            progress(len(results), len(tasks))

    run_tasks(client, tasks, keep)
    return [results[index] for index in range(len(tasks))]
