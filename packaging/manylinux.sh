#!/usr/bin/env bash
# manylinux.sh [PYTHON_VERSION [PIP_OPTION...]]: builds a manylinux_2_28 wheel into dist/.
# It needs x86-64 Debian with what `./run` installs, and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/tools.sh
python=${1:-3.12}
work=${POWERTRAIN_TOOLS:-$PWD/.tools}/manylinux-$python
prefix=$work/prefix

# Later builds of Lerc, which libtiff loads, need a newer libstdc++ than manylinux_2_28 has.
need_conda "$prefix" "python=$python" pip gxx_linux-64=13 sysroot_linux-64=2.28 pkg-config ninja \
    patchelf ocl-icd zlib libzip isa-l libpng libjpeg-turbo libwebp-base giflib libexif libtiff \
    lerc=4.0.0=h27087fc_0 blosc libdeflate lz4-c zstd
"$prefix/bin/pip" install --quiet meson-python "nanobind>=3.1,<4" auditwheel
rm -rf "$work/wheel"
mkdir -p "$work"/{include,pkgconfig}
link_portable_headers "$work/include"
copy_late_headers "$work/include" "$work/pkgconfig"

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
export CPPFLAGS="-isystem $work/include -isystem $prefix/include"
export LDFLAGS="-L$prefix/lib -Wl,-rpath-link,$prefix/lib -static-libstdc++ -static-libgcc"
pip wheel --no-build-isolation --no-deps --wheel-dir "$work/wheel" \
    -Cbuild-dir="$work/build" \
    -Csetup-args=-D{png,jpeg,webp,gif,tiff,gdal,hdf5,codecs,zip,isal,rtree}=enabled "${@:2}" .
LD_LIBRARY_PATH=$prefix/lib \
    auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --strip --wheel-dir dist "$work"/wheel/*.whl
