"""fuzz.py BUILD [SECONDS]: runs each fuzzer of tests/fuzz under libFuzzer, ASan and UBSan.

Without SECONDS each makes a short seeded run. A fuzzer's first lines name what it links.
"""

import sys
from pathlib import Path

from tally import first_failure, report

ROOT = Path(__file__).resolve().parents[2]
# Readers and Writers would bring in the runtime.
LEFT_OUT = {ROOT / "src/support/streams.cpp", *ROOT.glob("src/support/os/windows/*")}
COMMON = sorted(set(ROOT.glob("src/support/**/*.cpp")) - LEFT_OUT)
CLANG = ["clang++-14", "-std=c++20", "-gline-tables-only", "-fno-sanitize-recover=all"]
CLANG += ["-fsanitize=fuzzer,address,undefined", f"-I{ROOT}/include", f"-I{ROOT}/src"]


def compile_together(sources, target, build):
    """One translation unit, since parsing the standard headers takes most of the time."""
    joined = target.with_suffix(".cpp")
    joined.write_text("".join(f'#include "{source}"\n' for source in sources))
    return [*CLANG, f"-I{build}/src", "-c", joined, "-o", target]


def checks(build, seconds=None):
    work = Path(build, "fuzz")
    work.mkdir(exist_ok=True)
    common = work / "common.o"
    yield "the shared sources", first_failure(compile_together(COMMON, common, build))
    length = f"-max_total_time={seconds}" if seconds else "-runs=10000"
    for fuzzer in sorted(ROOT.glob("tests/fuzz/*_fuzzer.cpp")):
        name = fuzzer.stem.removesuffix("_fuzzer")
        head = fuzzer.read_text().split("#include")[0]
        sources = [ROOT / word for word in head.split() if word.endswith(".cpp")]
        libraries = [word for word in head.split() if word.startswith("-l")]
        program, corpus = work / name, work / f"{name}-corpus"
        corpus.mkdir(exist_ok=True)
        limits = [length, f"-seed={0 if seconds else 1}", "-timeout=10", "-malloc_limit_mb=512"]
        steps = [
            compile_together([*sources, fuzzer], program.with_suffix(".o"), build),
            [*CLANG, program.with_suffix(".o"), common, "-lz", *libraries, "-o", program],
            [program, *limits, corpus, ROOT / "tests" / "fuzz" / "seeds" / name],
        ]
        yield name, first_failure(*steps, cwd=work)


report(checks(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
