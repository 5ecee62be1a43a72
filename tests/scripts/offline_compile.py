"""offline_compile.py COMMAND...: compiles each kernel variant that COMMAND builds, for other GPUs.

COMMAND runs with the GPU tuning. This shows that the kernels compile, not that they run there.
"""

import re
import sys
import sysconfig
import tempfile
from pathlib import Path

from tally import report, run

CLANG = ["clang-15", "-x", "cl", "-cl-std=CL1.2", "-Wall", "-Wextra", "-Werror", "-o", "-"]
# Variants leave shared helpers and parameters unused, and an unrolling hint may not apply.
CLANG += ["-Wno-unused-function", "-Wno-unused-parameter", "-Wno-pass-failed"]
AMD_LIBRARIES = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/amdgcn/bitcode"
AMD = ["-O3", "-S", "-target", "amdgcn-amd-amdhsa", f"--rocm-device-lib-path={AMD_LIBRARIES}"]
LIBCLC = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/nvptx64--nvidiacl.bc"]
# NVIDIA's own compiler takes the plain keyword.
PTX = ["-target", "nvptx64-unknown-nvidiacl", "-march=sm_80", "-Dasm=__asm__", *LIBCLC]
SPIR = ["-target", "spir64", "-Xclang", "-cl-ext=-all"]
TARGETS = {
    "gfx90a": [*AMD, "-mcpu=gfx90a"],
    "gfx1030": [*AMD, "-mcpu=gfx1030"],
    "NVIDIA": ["-O1", "-S", *PTX],
    "SPIR without fp64": ["-O0", "-S", "-emit-llvm", *SPIR],
}
PLANTED = {
    "gfx1030": "kernel void k(global int* p) { int a[512]; for (int i = 0; i < 512; ++i) "
    "a[p[i] & 511] = i; p[0] = a[p[1] & 511]; }",
    "SPIR without fp64": "kernel void k(global float* p) { p[0] *= 0.1; }",
}


def fault(source, target):
    if target == "NVIDIA":
        source = source.replace("#define TARGET_PTX 0", "#define TARGET_PTX 80")
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(source)
        file.flush()
        outcome = run(*CLANG, *TARGETS[target], file.name)
    if outcome.returncode != 0:
        return outcome.stdout
    return "\n".join(re.findall(r"(?:ScratchSize|spill_count):\s+[1-9]\d*", outcome.stdout))


def checks(command):
    with tempfile.TemporaryDirectory() as dump:
        outcome = run(*command, POWERTRAIN_DUMP_DIR=dump, POWERTRAIN_TUNING="gpu")
        yield "the run with the GPU tuning", outcome.stdout if outcome.returncode != 0 else ""
        sources = {file.stem: file.read_text() for file in Path(dump).glob("*.cl")}
    ours = {name: text for name, text in sorted(sources.items()) if "#define GROUP_X" in text}

    everything = "".join(ours.values())
    kernels = Path(__file__).resolve().parents[2] / "cl"
    files = [file.relative_to(kernels).as_posix() for file in kernels.rglob("*.cl")]
    yield "every file is reached", " ".join(file for file in files if f'"{file}"' not in everything)

    for name, source in ours.items():
        defines = source[: source.index("#line")].replace("#define", "").replace("\n", ",")
        faults = [f"{target}: {why}" for target in TARGETS if (why := fault(source, target))]
        yield f"{name} with{defines}", "\n".join(faults)
    for target, source in PLANTED.items():
        yield f"a planted fault for {target}", "" if fault(source, target) else "not reported"


report(checks(sys.argv[1:]))
