#!/usr/bin/env bash
# manylinux.sh [PYTHON_VERSION]: builds a manylinux_2_28 wheel into dist/, on x86-64 Debian.
# It needs micromamba, libgdal-dev and libhdf5-dev; the compiler and the rest go into .tools/.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${1:-3.12}
prefix=$PWD/.tools/manylinux-$python
work=$prefix-work

if [[ ! -d $prefix ]]; then
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
        "python=$python" pip gxx_linux-64=13 sysroot_linux-64=2.28 pkg-config ninja patchelf \
        ocl-icd clhpp cli11 nlohmann_json zlib libzip isa-l libpng libjpeg-turbo libwebp-base \
        giflib libexif libtiff libdeflate zstd
    "$prefix/bin/pip" install --quiet meson-python "nanobind>=3.1,<4" auditwheel
fi
rm -rf "$work/wheel"
mkdir -p "$work/pkgconfig"

# GDAL and HDF5 are opened on the user's machine, so only their headers take part.
for package in gdal hdf5-serial; do
    printf 'libdir=/usr/lib\nName: %s\nDescription: headers\nVersion: %s\nCflags: %s\n' "$package" \
        "$(pkg-config --modversion "$package")" "$(pkg-config --cflags-only-I "$package" | cut -d' ' -f1)" \
        >"$work/pkgconfig/$package.pc"
done

# The wheel holds an OpenCL loader, so that it imports without one. conda's looks for drivers under
# its own prefix, which is cut here.
"$prefix/bin/python" - "$prefix" <<'END'
import sys
from pathlib import Path

prefix, vendors = sys.argv[1].encode(), b"/etc/OpenCL/vendors\0"
file = Path(sys.argv[1], "lib/libOpenCL.so.1").resolve()
loader = file.read_bytes().replace(prefix + vendors, vendors + bytes(len(prefix)))
file.unlink()  # It may be a hard link into conda's cache.
file.write_bytes(loader)
END

export PATH=$prefix/bin:$PATH
export CXX=x86_64-conda-linux-gnu-g++ AR=x86_64-conda-linux-gnu-gcc-ar
export PKG_CONFIG_LIBDIR=$work/pkgconfig:$prefix/lib/pkgconfig:$prefix/share/pkgconfig
export CPPFLAGS="-isystem $prefix/include"
export LDFLAGS="-L$prefix/lib -Wl,-rpath-link,$prefix/lib -static-libstdc++ -static-libgcc"
pip wheel --no-build-isolation --no-deps --wheel-dir "$work/wheel" \
    --config-settings=build-dir="$work/build" .
LD_LIBRARY_PATH=$prefix/lib \
    auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --strip --wheel-dir dist "$work"/wheel/*.whl
