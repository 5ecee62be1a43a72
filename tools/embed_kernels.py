#!/usr/bin/env python3
"""embed_kernels.py OUTPUT ROOT FILE...: writes the C++ file that holds the kernels' text."""

import sys
from pathlib import Path


def entry(root: Path, file: Path) -> str:
    name = file.resolve().relative_to(root.resolve()).as_posix()
    return f'    {{"{name}", R"kernel({file.read_text(encoding="utf-8")})kernel"sv}},\n'


def main(output: Path, root: Path, *files: Path) -> None:
    output.write_text(
        '#include "runtime/kernel_sources.hpp"\n\n'
        'using std::literals::operator""sv;\n\n'
        "static constexpr powertrain::runtime::EmbeddedSource kernel_files[] = {\n"
        + "".join(entry(root, file) for file in files)
        + "};\n\n"
        "std::span<const powertrain::runtime::EmbeddedSource>\n"
        "powertrain::runtime::embedded_sources() {\n    return kernel_files;\n}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
