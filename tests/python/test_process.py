"""Threads, signals, forks and the interpreter's exit."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import powertrain
from powertrain import io
from support import assert_same, halved, noise, run_python


def test_import_starts_no_driver_and_loads_no_extra(tmp_path):
    output = run_python(f"""
import os, sys
import powertrain
print(sorted({{"dask", "sklearn", "torch"}} & set(sys.modules)))
os.environ["OCL_ICD_VENDORS"] = {str(tmp_path)!r}  # The loader reads these at its first call.
os.environ.pop("OCL_ICD_FILENAMES", None)
try:
    powertrain.downsample([[1]])
except RuntimeError as error:
    print(error)
""")
    assert output.startswith("[]\nno OpenCL device was found")


def test_a_fork_works_before_the_first_use_and_is_refused_after_it():
    output = run_python("""
import os, sys, warnings
import powertrain
warnings.simplefilter("ignore", DeprecationWarning)

def in_child(*calls):
    if os.fork() == 0:
        for call in calls:
            try:
                print(call())
            except RuntimeError as error:
                print("spawn" in str(error))
        sys.exit()
    assert os.wait()[1] == 0

half = lambda: powertrain.downsample([[1, 2], [3, 4]]).download()
in_child(half)
kept = powertrain.downsample([[1, 2], [3, 4]])
in_child(half, kept.download, powertrain.Context, lambda: powertrain.downsample_shape((3, 3)))
print(kept.download())
""")
    assert output.splitlines() == ["[[2.5]]", "True", "True", "True", "(2, 2)", "[[2.5]]"]


def test_a_child_forked_during_another_threads_call_is_refused_and_does_not_hang(tmp_path):
    output = run_python(f"""
import os, threading, warnings
from powertrain import DeviceError, io
warnings.simplefilter("ignore", DeprecationWarning)
pipe = {str(tmp_path / "pipe")!r}
os.mkfifo(pipe)
threading.Thread(target=io.read_integer_series, args=(pipe,)).start()
with open(pipe, "w") as feed:  # It opens once the other thread has.
    if os.fork() == 0:
        try:
            io.write_npy(pipe + ".npy", [1])
        except DeviceError as error:
            print("spawn" in str(error), flush=True)
        os._exit(0)
    os.wait()
    feed.write("1,2,3\\n")
""")
    assert output == "True\n"


def test_exit_is_clean_with_work_queued_and_threads_at_work(tmp_path):
    np.save(tmp_path / "in.npy", noise(600, 600))
    run_python(f"""
import os, threading
import numpy as np
import powertrain
os.chdir({str(tmp_path)!r})
working = threading.Event()

def for_ever():
    while True:
        powertrain.io.downsample_raster("in.npy", "out.npy", progress=lambda *_: working.set())

threading.Thread(target=for_ever, daemon=True).start()
working.wait()
cycle = [powertrain.downsample(np.zeros((2000, 2000), np.uint8))]
cycle.append(cycle)
""")
    assert {path.name for path in tmp_path.iterdir()} <= {"in.npy", "out.npy"}


def test_python_runs_while_the_library_waits():
    """The reader blocks on a pipe that only Python can fill."""
    output = run_python("""
import os, threading, time
import powertrain
reading, writing = os.pipe()
os.dup2(reading, 0)

def feed():
    time.sleep(0.2)
    os.write(writing, b"1,2,3\\n")
    os.close(writing)

threading.Thread(target=feed).start()
print(powertrain.io.read_integer_series("-")[0])
""")
    assert output == "[1 2 3]\n"


def test_threads_share_the_default_context():
    images = [noise(10, 2 * width) for width in range(10, 42)]
    with ThreadPoolExecutor(4) as pool:
        for image, half in zip(images, pool.map(powertrain.downsample, images), strict=True):
            assert_same(half, halved(image))


def test_progress_reaches_the_total_and_cancels_by_raising(tmp_path):
    source, output = tmp_path / "in.npy", tmp_path / "out.npy"
    np.save(source, noise(2048, 2048))
    with pytest.raises(ZeroDivisionError):
        io.downsample_raster(
            source, output, memory=1 << 20, progress=lambda done, _: 1 / (done == 0)
        )
    assert list(tmp_path.iterdir()) == [source]
    heard = []
    report = io.downsample_raster(
        source, output, memory=1 << 20, progress=lambda *at: heard.append(at)
    )
    assert report.chunks > 2 and heard == sorted(heard) and heard[-1][0] == heard[-1][1]


def test_ctrl_c_stops_a_job_that_has_no_progress_callback(tmp_path):
    source = tmp_path / "in.npy"
    np.lib.format.open_memmap(source, "w+", np.uint8, (65536, 65536))  # Sparse, and a long job.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        io.downsample_raster(source, tmp_path / "out.npy", memory=1 << 20)
    signal.signal(signal.SIGINT, previous)
    assert list(tmp_path.iterdir()) == [source]


def test_the_host_keeps_its_signal_handlers_and_its_environment():
    output = run_python("""
import os, signal, subprocess
import powertrain
heard = []
numbers = [signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGQUIT, signal.SIGXCPU]
for number in numbers:
    signal.signal(number, lambda number, _: heard.append(number))
settings = lambda: subprocess.check_output("env").count(b"POCL")
before = settings()
powertrain.downsample([[1]]).download()
for number in numbers * 2:
    signal.raise_signal(number)
print(heard == numbers * 2, settings() - before)
""")
    assert output == "True 0\n"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGUSR1, signal.SIGSEGV])
def test_a_signal_that_ends_the_process_leaves_no_scratch(tmp_path, ending):
    np.save(tmp_path / "in.npy", noise(600, 600))
    code = f"""
import os, resource, signal
from powertrain import io
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

def progress(done, total):
    if done and any(name.endswith(".partial") for name in os.listdir()):
        signal.raise_signal({int(ending)})

io.build_pyramid("in.npy", "levels", min_size=64, progress=progress)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -ending
    assert os.listdir(tmp_path) == ["in.npy"]
