#!/usr/bin/env bash
# Runs every linter, and fails at the end if any did. `./run lint` installs them and calls this.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/.tools/python/bin:$PATH
status=0

check() {
    echo "lint: $1"
    "$@" || status=1
}

clang_format() {
    git ls-files -z '*.cpp' '*.hpp' '*.cl' '*.cu' '*.cuh' | xargs -0 clang-format-14 --dry-run --Werror
}

clang_tidy() {
    python3 tools/tidy.py build
}

check clang_format
check clang_tidy
check ruff check --quiet .
check ruff format --check --quiet .
check mypy
exit "$status"
