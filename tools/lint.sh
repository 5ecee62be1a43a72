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

# One translation unit for each target: the standard headers take most of the time, and this also
# shows that no two file-local names clash.
clang_tidy() {
    rm -rf build/lint
    meson setup build/lint -Dunity=on -Dunity_size=1000 >/dev/null &&
        ninja -C build/lint --quiet cl/embedded_kernels.cpp || return
    find build/lint -name '*-unity0.cpp' -not -name 'doctest-*' -printf '%s %p\n' | sort -rn | cut -d ' ' -f 2- |
        xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy-14 -p build/lint --quiet \
            --config-file=.clang-tidy 2>&1 | sed '/warnings generated/d'
}

# The bindings are no part of that build, so they get their flags here.
clang_tidy_bindings() {
    printf '#include "%s"\n' "$PWD"/src/python/*.cpp >build/lint/bindings.cpp
    clang-tidy-14 --quiet --config-file=.clang-tidy build/lint/bindings.cpp -- -std=c++20 \
        -Iinclude -Isrc -Ibuild/lint/src -isystem "$(python -m nanobind --include_dir)" \
        -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')"
}

# Each public header compiles alone. Those for other libraries need these, so tests cover them.
headers_alone() {
    git ls-files -z 'include/*.hpp' ':!include/powertrain/interop' |
        xargs -0 -P "$(nproc)" -I '{}' c++ -std=c++20 -fsyntax-only -Iinclude -include '{}' -x c++ /dev/null
}

check tools/check_includes.py
check headers_alone
check clang_format
check clang_tidy
check clang_tidy_bindings
check ruff check --quiet .
check ruff format --check --quiet .
check mypy
exit "$status"
