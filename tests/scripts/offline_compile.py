"""offline_compile.py COMMAND...: compiles each kernel variant that COMMAND builds, for other GPUs.

COMMAND runs with the tuning for AMD's GPUs, or Intel's. This shows that the kernels compile, not
that they run there.
ports.sh gives the options, which swap Debian 12's clang and its targets for other compilers.
"""

import argparse
import json
import re
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

from tally import report, run

KERNELS = Path(__file__).resolve().parents[2] / "cl"
CLANG = ["-x", "cl", "-cl-std=CL1.2", "-Wall", "-Wextra", "-Werror", "-o", "-"]
# Variants leave shared helpers and parameters unused, and an unrolling hint may not apply.
CLANG += ["-Wno-unused-function", "-Wno-unused-parameter", "-Wno-pass-failed"]
AMD_LIBRARIES = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/amdgcn/bitcode"
LIBCLC = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/nvptx64--nvidiacl.bc"]
# NVIDIA's own compiler takes the plain keyword.
PTX = ["-target", "nvptx64-unknown-nvidiacl", "-march=sm_80", "-Dasm=__asm__", *LIBCLC]
SPIR = ["-target", "spir64", "-Xclang", "-cl-ext=-all"]
LARGE_ARRAY = (
    "kernel void k(global int* p) { int a[512]; for (int i = 0; i < 512; ++i) "
    "a[p[i] & 511] = i; p[0] = a[p[1] & 511]; }"
)
PLANTED = {
    **dict.fromkeys(("gfx1030", "gfx942", "dg2-g10"), LARGE_ARRAY),
    "SPIR without fp64": "kernel void k(global float* p) { p[0] *= 0.1; }",
}


def by_clang(source, *words, clang="clang-15", spills="[sv]gpr"):
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(source)
        file.flush()
        outcome = run(clang, *CLANG, *words, file.name)
    if outcome.returncode != 0:
        return outcome.stdout
    faults = re.findall(rf"(?:ScratchSize|{spills}_spill_count):\s+[1-9]\d*", outcome.stdout)
    return "\n".join(faults)


def for_amd(architecture, clang="clang-15", libraries=AMD_LIBRARIES):
    words = ["-O3", "-S", "-target", "amdgcn-amd-amdhsa", f"--rocm-device-lib-path={libraries}"]
    words.append(f"-mcpu={architecture}")
    # There three kernels park up to 14 scalars in a vector register, which takes no memory.
    spills = "vgpr" if architecture == "gfx942" else "[sv]gpr"
    return lambda source: by_clang(source, *words, clang=clang, spills=spills)


def for_nvidia(source):
    with_ptx = source.replace("#define TARGET_PTX 0", "#define TARGET_PTX 80")
    return by_clang(with_ptx, "-O1", "-S", *PTX)


def by_ocloc(source, root, device):
    libraries = root / "usr/lib/x86_64-linux-gnu"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(source)
        words = [
            "-file",
            "k.cl",
            "-device",
            device,
            "-options",
            "-cl-std=CL1.2",
            "--format",
            "zebin",
        ]
        ocloc = next(root.glob("usr/bin/ocloc*"))
        outcome = run(ocloc, "compile", *words, cwd=folder, LD_LIBRARY_PATH=libraries)
        if outcome.returncode != 0:
            return outcome.stdout
        binary = next(Path(folder).glob("*.bin")).read_text(errors="replace")
    sizes = re.findall(r"usage:\s+(\w+)\s+size:\s+(\d+)", binary)
    return "\n".join(f"{size} bytes of {usage}" for usage, size in sizes)


def shipped_tuning(vendor):
    rows = json.loads((KERNELS / f"tuned/{vendor}-gpu.json").read_text())["values"]
    return ",".join(["gpu", *(f"{row}={value}" for row, value in rows.items())])


def targets_and_tuning(arguments):
    if arguments.new_amd:
        names = ("gfx1100", "gfx1201", "gfx942")
        return {name: for_amd(name, *arguments.new_amd) for name in names}, shipped_tuning("amd")
    if arguments.intel:
        names = ("tgllp", "dg2-g10")
        return {
            name: partial(by_ocloc, root=arguments.intel, device=name) for name in names
        }, shipped_tuning("intel")
    return {
        "gfx90a": for_amd("gfx90a"),
        "gfx1030": for_amd("gfx1030"),
        "NVIDIA": for_nvidia,
        "SPIR without fp64": lambda source: by_clang(source, "-O0", "-S", "-emit-llvm", *SPIR),
    }, shipped_tuning("amd")


def checks(command, targets, tuning):
    with tempfile.TemporaryDirectory() as dump:
        outcome = run(*command, POWERTRAIN_DUMP_DIR=dump, POWERTRAIN_TUNING=tuning)
        yield "the run with the GPU tuning", outcome.stdout if outcome.returncode != 0 else ""
        sources = {file.stem: file.read_text() for file in Path(dump).glob("*.cl")}
    ours = {name: text for name, text in sorted(sources.items()) if "#define GROUP_X" in text}

    everything = "".join(ours.values())
    files = [file.relative_to(KERNELS).as_posix() for file in KERNELS.rglob("*.cl")]
    yield "every file is reached", " ".join(file for file in files if f'"{file}"' not in everything)

    for name, source in ours.items():
        defines = source[: source.index("#line")].replace("#define", "").replace("\n", ",")
        faults = [f"{target}: {why}" for target in targets if (why := targets[target](source))]
        yield f"{name} with{defines}", "\n".join(faults)
    for target in PLANTED.keys() & targets.keys():
        yield f"a planted fault for {target}", "" if targets[target](PLANTED[target]) else "unseen"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--new-amd", nargs=2, metavar=("CLANG", "BITCODE"))
parser.add_argument("--intel", type=Path, metavar="ROOT", help="where ocloc is unpacked")
parser.add_argument("command", nargs=argparse.REMAINDER)
given = parser.parse_args()
report(checks(given.command, *targets_and_tuning(given)))
