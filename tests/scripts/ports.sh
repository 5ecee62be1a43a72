#!/usr/bin/env bash
# ports.sh PROGRAM [CHECK...]: the self-test on further drivers and compilers, which take too long
# for CI. It needs Debian 12, micromamba, and for Mesa the right to `unshare -m`. About 2 GB of tools
# go into .tools/ports. The checks are pocl, pip_pocl, mesa, old_mesa, amd and intel.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tools=${POWERTRAIN_PORTS_PREFIX:-$here/../../.tools/ports}
program=$(realpath "$1")
shift
mkdir -p "$tools"

need_conda() { # FOLDER PACKAGE...
    [[ -d $tools/$1 ]] || micromamba create --quiet --yes --channel conda-forge --prefix "$tools/$1" "${@:2}"
}

# Unpacks packages and all that they need into FOLDER/root, apart from the system's own.
need_debs() { # FOLDER SUITES PACKAGE...
    local folder=$tools/$1 suites deb
    [[ ! -d $folder/root ]] || return 0
    read -ra suites <<<"$2"
    mkdir -p "$folder"/{lists/partial,cache/archives/partial}
    touch "$folder/status"
    printf 'deb http://deb.debian.org/debian %s main\n' "${suites[@]}" >"$folder/sources.list"
    local apt=(apt-get -qq -y -o "Dir::Etc::sourcelist=$folder/sources.list" -o Dir::Etc::sourceparts=-
        -o "Dir::State::lists=$folder/lists" -o "Dir::State::status=$folder/status" -o "Dir::Cache=$folder/cache")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends -t "${suites[-1]}" "${@:3}"
    for deb in "$folder"/cache/archives/*.deb; do
        dpkg -x "$deb" "$folder/unpacking"
    done
    mv "$folder/unpacking" "$folder/root"
}

# Debian 13's Mesa needs its own C library, and looks for its bitcode under /usr/lib.
on_mesa() { # FOLDER COMMAND...
    local folder=$tools/$1
    local libraries=$folder/root/usr/lib/x86_64-linux-gnu
    mkdir -p "$folder"/{vendors,overlay}
    echo libRusticlOpenCL.so.1 >"$folder/vendors/rusticl.icd"
    ln -sfn "$folder"/root/usr/lib/{clang,clc,llvm-*} "$folder/overlay/"
    OCL_ICD_VENDORS=$folder/vendors RUSTICL_ENABLE=llvmpipe GALLIVM_PERF=nopt POWERTRAIN_DEVICE=rusticl \
        unshare -m sh -c 'mount -t overlay overlay -o "lowerdir=$0:/usr/lib" /usr/lib && exec "$@"' \
        "$folder/overlay" "$libraries/ld-linux-x86-64.so.2" \
        --library-path "$libraries:/usr/lib/x86_64-linux-gnu" "${@:2}"
}

check_pocl() {
    need_conda pocl pocl-cpu=7.1 &&
        OCL_ICD_VENDORS=$tools/pocl/etc/OpenCL/vendors POWERTRAIN_DEVICE=pocl "$program" selftest
}

check_pip_pocl() {
    local folder=$tools/pip_pocl
    [[ -d $folder ]] || python3 -m pip install --quiet --no-deps --target "$folder" pocl-binary-distribution
    ls "$folder"/pyopencl/.libs/libpocl-*.so >"$folder/pocl.icd" &&
        OCL_ICD_VENDORS=$folder POWERTRAIN_DEVICE=pocl "$program" selftest
}

check_mesa() {
    need_debs mesa "trixie trixie-backports" mesa-opencl-icd libelf1t64 &&
        POWERTRAIN_TUNING=gpu on_mesa mesa "$program" selftest --light
}

check_old_mesa() {
    need_debs old_mesa trixie mesa-opencl-icd &&
        [[ $(on_mesa old_mesa "$program" demo "$tools/demo" 2>&1) == *"Mesa before 26.1"* ]]
}

check_amd() {
    need_conda rocm --no-deps rocm-device-libs=6.4.3 && need_debs clang bookworm clang-19 &&
        LD_LIBRARY_PATH=$tools/clang/root/usr/lib/x86_64-linux-gnu \
            python3 "$here/offline_compile.py" --new-amd "$tools/clang/root/usr/lib/llvm-19/bin/clang" \
            "$tools/rocm/lib/amdgcn/bitcode" oclgrind "$program" selftest --light
}

check_intel() {
    need_debs ocloc bookworm intel-opencl-icd &&
        python3 "$here/offline_compile.py" --intel "$tools/ocloc/root" oclgrind "$program" selftest --light
}

(($#)) || set -- pocl pip_pocl mesa old_mesa amd intel
failed=()
for check in "$@"; do
    echo "== $check"
    "check_$check" || failed+=("$check")
done
echo "$(($# - ${#failed[@]})) passed, ${#failed[@]} failed ${failed[*]}"
((${#failed[@]} == 0))
