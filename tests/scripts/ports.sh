#!/usr/bin/env bash
# ports.sh PROGRAM [CHECK...]: further drivers, compilers, systems and packages, which take too long
# for CI. It needs Debian 12 on x86-64, micromamba, and for Mesa the right to `unshare -m`. About 10 GB
# of tools go into .tools. The checks are the check_ functions below.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(realpath "$here/../..")
source "$root/packaging/tools.sh"
export POWERTRAIN_TOOLS=${POWERTRAIN_TOOLS:-$root/.tools}
tools=$POWERTRAIN_TOOLS/ports
program=$(realpath "$1")
shift
mkdir -p "$tools"
# A verdict from an earlier run would skip the check before a driver's first use.
export POWERTRAIN_CACHE_DIR=$tools/cache
rm -rf "$POWERTRAIN_CACHE_DIR"
formats=(png jpeg webp gif tiff codecs zip rtree)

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
    local -x OCL_ICD_VENDORS=$tools/pocl/etc/OpenCL/vendors POWERTRAIN_DEVICE=pocl
    need_conda "$tools/pocl" pocl-cpu=7.1 && "$program" selftest && "$program" demo "$tools/demo"
}

check_pip_pocl() {
    local folder=$tools/pip_pocl
    [[ -d $folder ]] || python3 -m pip install --quiet --no-deps --target "$folder" pocl-binary-distribution
    ls "$folder"/pyopencl/.libs/libpocl-*.so >"$folder/pocl.icd" || return
    local -x OCL_ICD_VENDORS=$folder POWERTRAIN_DEVICE=pocl
    if [[ $("$program" selftest --filter copy 2>&1) == *"older than this CPU"* ]]; then
        qemu-x86_64 -cpu Haswell "$program" selftest --light --filter copy
    else
        "$program" selftest && "$program" demo "$tools/demo"
    fi
}

check_mesa() {
    need_debs "$tools/mesa" "trixie trixie-backports" mesa-opencl-icd libelf1t64 &&
        on_mesa mesa "$program" selftest --light && on_mesa mesa "$program" demo "$tools/demo"
}

check_old_mesa() {
    need_debs "$tools/old_mesa" trixie mesa-opencl-icd &&
        [[ $(on_mesa old_mesa "$program" demo "$tools/demo" 2>&1) == *"Mesa before 26.1"* ]]
}

check_amd() {
    need_conda "$tools/rocm" --no-deps rocm-device-libs=6.4.3 && need_debs "$tools/clang" bookworm clang-19 &&
        LD_LIBRARY_PATH=$tools/clang/root/usr/lib/x86_64-linux-gnu \
            python3 "$here/offline_compile.py" --new-amd "$tools/clang/root/usr/lib/llvm-19/bin/clang" \
            "$tools/rocm/lib/amdgcn/bitcode" oclgrind "$program" selftest --light
}

check_intel() {
    need_debs "$tools/ocloc" bookworm intel-opencl-icd &&
        python3 "$here/offline_compile.py" --intel "$tools/ocloc/root" oclgrind "$program" selftest --light
}

check_aarch64() {
    local folder=$tools/aarch64
    local libraries=$folder/root/usr/lib/aarch64-linux-gnu
    ARCHITECTURE=arm64 need_debs "$folder" bookworm pocl-opencl-icd ocl-icd-libopencl1 || return
    mkdir -p "$folder"/{include,pkgconfig}
    link_portable_headers "$folder/include"
    cp /usr/include/{zlib,zconf}.h "$folder/include/"
    describe_library "$folder/pkgconfig" OpenCL 3.0 "" "$(realpath "$libraries/libOpenCL.so.1")"
    describe_library "$folder/pkgconfig" zlib 1.2 "" "$(realpath "$folder/root/lib/aarch64-linux-gnu/libz.so.1")"
    cat >"$folder/cross.ini" <<END
[binaries]
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[properties]
pkg_config_libdir = '$folder/pkgconfig'
[built-in options]
cpp_args = ['-isystem', '$folder/include']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    [[ -f $folder/build/build.ninja ]] || meson setup "$folder/build" "$root" --cross-file "$folder/cross.ini" \
        -Dunity=on -Dtests=false -Dauto_features=disabled -Doptimization=0 || return
    # To hand over a binary for the cache, PoCL would compile each kernel once more.
    ninja -C "$folder/build" powertrain &&
        POWERTRAIN_CACHE_DIR=off COMPILER_PATH=/usr/aarch64-linux-gnu/bin OCL_ICD_VENDORS=$folder/root/etc/OpenCL/vendors \
            LIBRARY_PATH=/usr/lib/gcc-cross/aarch64-linux-gnu/12:/usr/aarch64-linux-gnu/lib \
            qemu-aarch64 -cpu cortex-a72 -L "$folder/root" -E "LD_LIBRARY_PATH=$libraries" \
            "$folder/build/powertrain" selftest --light
}

# Zig brings Apple's C headers and libc++. The sources of PROGRAM's build are compiled, but not linked.
check_macos() {
    local folder=$tools/macos build=${program%/*}
    [[ -d $folder/ziglang ]] || python3 -m pip install --quiet --target "$folder" ziglang || return
    mkdir -p "$folder"/{include,pkgconfig}
    link_portable_headers "$folder/include"
    copy_late_headers "$folder/include" "$folder/pkgconfig"
    sed -i 's/VSI_STAT64_T stat64/VSI_STAT64_T stat/; /define H5_HAVE_FEATURES_H/d' \
        "$folder/include"/{gdal/cpl_config.h,hdf5-serial/H5pubconf.h}
    ln -sf /usr/include/{{z,png,j,gif,blosc,lz4,libdeflate}*.h,libexif,webp,isa-l,x86_64-linux-gnu/{tif,jconfig}*.h} \
        "$folder/include/"
    ln -sfn CL "$folder/include/OpenCL"
    printf '%s\0' "$build"/{src,src/reference,.}/{lib*.a,powertrain}.p/*-unity*.cpp | grep -zvF '*' |
        xargs -0 -n 1 -P "$(nproc)" "$folder/ziglang/zig" c++ -target aarch64-macos.14.0 -std=c++20 -w -g0 -O0 \
            -I{"$root/include","$root/src","$build"/src/{,support,io}} -I"$folder"/include/{,gdal,hdf5-serial} \
            -DBOOST_NO_CXX98_FUNCTION_BASE -o "$folder/last.o" -c
}

# Wine hands OpenCL's calls to this machine's driver.
check_windows() (
    local folder=$tools/windows
    local -x WINEPREFIX=$folder/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml=" PYTHONUTF8=1 LANG=C.UTF-8
    local packages=$folder/python/Lib/site-packages
    "$root/packaging/windows.sh" 3.12 && need_conda "$folder/python" --platform win-64 python=3.12 &&
        python3 -m pip install --quiet --upgrade --no-compile --target "$packages" --platform win_amd64 \
            --python-version 3.12 --only-binary :all: "$root"/dist/*-cp312-win_amd64.whl || return
    # Started by a check, its services would hold that one's pipes open.
    mkdir -p "$WINEPREFIX" && wineserver --persistent && wineboot &>/dev/null
    trap "wineserver --kill" EXIT
    local command=(env "WINEPATH=$packages/powertrain.libs" wine "$packages/powertrain/bin/powertrain.exe")
    wine "$folder/python/python.exe" "$here/installed_check.py" "${formats[@]}" 2>&1 </dev/null | cat &&
        "${command[@]}" selftest && "$here/in_tools_python.sh" "$here/ported_check.py" "${command[@]}"
)

# In a root folder that holds only Python and a driver, and no OpenCL loader.
check_manylinux() {
    local folder=$tools/bare
    "$root/packaging/manylinux.sh" 3.11 && need_debs "$folder" bookworm python3 pocl-opencl-icd &&
        rm -f "$folder"/root/usr/lib/*/libOpenCL.so* &&
        python3 -m pip install --quiet --upgrade --no-compile --target "$folder/root/packages" \
            --python-version 3.11 --only-binary :all: "$root"/dist/*-cp311-manylinux*.whl &&
        mkdir -p "$folder"/root/{dev,proc,sys,tmp} && cp "$here"/{installed_check,tally}.py "$folder/root/" &&
        unshare -m sh -c 'for place in dev proc sys; do mount --rbind "/$place" "$0/$place"; done &&
            exec env -i PATH=/usr/bin HOME=/tmp LANG=C.UTF-8 PYTHONPATH=/packages "$(command -v chroot)" "$0" "$@"' \
            "$folder/root" python3 /installed_check.py "${formats[@]}"
}

check_conda() {
    need_conda "$tools/rattler" rattler-build patchelf &&
        PATH=$tools/rattler/bin:$PATH rattler-build build --recipe "$root/packaging/conda" \
            --channel conda-forge --output-dir "$tools/conda"
}

check_git_url() {
    python3 -m venv --clear "$tools/venv" && "$tools/venv/bin/pip" install --quiet "git+file://$root" &&
        "$tools/venv/bin/python" "$here/installed_check.py" "${formats[@]}" gdal hdf5
}

(($#)) || set -- pocl pip_pocl mesa old_mesa amd intel aarch64 macos windows manylinux conda git_url
failed=()
for check in "$@"; do
    echo "== $check"
    "check_$check" || failed+=("$check")
done
echo "$(($# - ${#failed[@]})) passed, ${#failed[@]} failed ${failed[*]}"
((${#failed[@]} == 0))
