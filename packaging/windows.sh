#!/usr/bin/env bash
# windows.sh [PYTHON_VERSION [PIP_OPTION...]]: cross-builds a wheel for 64-bit Windows into dist/.
# It needs Debian 12 with what `./run` installs, micromamba, cmake, dpkg-dev and g++-mingw-w64-x86-64-posix.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/tools.sh
python=${1:-3.12}
work=${POWERTRAIN_TOOLS:-$PWD/.tools}/windows-$python
host=$work/host target=$work/target own=$work/own
mingw=x86_64-w64-mingw32

need_conda "$host" "python=$python" pip ninja
"$host/bin/pip" install --quiet "meson>=1.10" meson-python "nanobind>=3.1,<4" delvewheel
need_conda "$target" --platform win-64 "python=$python" zlib libiconv libpng libjpeg-turbo libwebp-base \
    libtiff libdeflate lz4-c zstd

# conda-forge's libraries for Windows are joined by four small ones from Debian's sources.
compile_library() { # NAME FLAG_OR_SOURCE...
    mkdir -p "$work/objects/$1"
    (cd "$work/objects/$1" && $mingw-gcc-posix -O2 -w -c "${@:2}" && $mingw-ar rcs "$own/lib/lib$1.a" ./*.o)
}

prepare_libraries() {
    mkdir -p "$own"/{include/{bits,libexif},lib/pkgconfig}
    link_portable_headers "$own/include"
    copy_late_headers "$own/include" "$own/lib/pkgconfig"
    sed -i 's/\(SIZEOF_UNSIGNED_LONG\|H5_SIZEOF_LONG\) 8/\1 4/; s/VSI_STAT64_T stat64/VSI_STAT64_T _stat64/
        /define \(USE_GCC_VISIBILITY_FLAG\|H5_HAVE_FEATURES_H\)/d' \
        "$own/include"/{gdal/cpl_config.h,hdf5-serial/H5pubconf.h}

    # GCC 12 turns a path into UTF-8, but reads a string into a path a byte at a time.
    sed 's/std::codecvt<wchar_t, char, std::mbstate_t>/std::codecvt_utf8_utf16<wchar_t>/' \
        /usr/lib/gcc/$mingw/12-posix/include/c++/bits/fs_path.h >"$own/include/bits/fs_path.h"

    private_apt "$work/sources" deb-src bookworm source libexif giflib libzip c-blosc
    local exif=("$work"/sources/libexif-*/) gif=("$work"/sources/giflib-*/)
    local blosc=("$work"/sources/c-blosc-*/blosc)
    cp "$exif"/libexif/*.h "$own/include/libexif/"
    echo '#include <stdint.h>' >"$own/include/libexif/_stdint.h"
    echo '#define GETTEXT_PACKAGE "libexif"' >"$exif/config.h"
    compile_library exif -I"$exif" -I"$own/include" "$exif"/libexif/{*,*/*}.c
    describe_library "$own/lib/pkgconfig" libexif 0.6 "" "$own/lib/libexif.a"
    cp "$gif/gif_lib.h" "$own/include/"
    compile_library gif "$gif"/{dgif_lib,egif_lib,gif_err,gif_hash,gifalloc,openbsd-reallocarray,quantize}.c
    cp "$blosc"/blosc{,-export}.h "$own/include/"
    sed -i 's|"win32/pthread\.[ch]"|<pthread.h>|' "$blosc"/*.c # Its own would clash with MinGW's.
    compile_library blosc -DHAVE_{LZ4,ZLIB,ZSTD} -DSHUFFLE_SSE2_ENABLED -mxsave -I"$target/Library/include" \
        "$blosc"/{blosc,blosclz,fastcopy,shuffle,{,bit}shuffle-{generic,sse2}}.c
    describe_library "$own/lib/pkgconfig" blosc 1.21 "" "$own/lib/libblosc.a"
    cmake -S "$work"/sources/libzip-*/ -B "$work/objects/zip" --log-level=ERROR -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_C_COMPILER=$mingw-gcc-posix -DCMAKE_C_FLAGS="-O1 -w" -DCMAKE_INSTALL_PREFIX="$own" \
        -DZLIB_INCLUDE_DIR="$target/Library/include" -DZLIB_LIBRARY="$target/Library/lib/z.lib" \
        -DBUILD_{SHARED_LIBS,TOOLS,REGRESS,EXAMPLES,DOC}=OFF \
        -DENABLE_{BZIP2,LZMA,ZSTD,COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO}=OFF
    cmake --build "$work/objects/zip" --target install >/dev/null
    describe_library "$own/lib/pkgconfig" libzip 1.7 -DZIP_STATIC "$own/lib/libzip.a"
    cp "$target/Library/lib/iconv.lib" "$own/lib/libiconv.a"

    # OpenCL.dll comes with a driver. It is bound on the first call, so the package imports without one.
    { echo EXPORTS && grep -oE '^cl[A-Z]\w+' /usr/include/CL/cl.h | sort -u; } >"$work/OpenCL.def"
    (cd "$work" && $mingw-dlltool --dllname OpenCL.dll --input-def OpenCL.def --output-delaylib "$own/lib/libOpenCL.a")
    describe_library "$own/lib/pkgconfig" OpenCL 3.0 "" "$own/lib/libOpenCL.a"
}
[[ -f $own/lib/pkgconfig/OpenCL.pc ]] || prepare_libraries

cat >"$work/python.json" <<END
{"schema_version": "1.0", "base_prefix": "$target", "platform": "win-amd64",
 "language": {"version": "$python"}, "implementation": {"name": "cpython"},
 "abi": {"flags": [], "extension_suffix": ".cp${python/./}-win_amd64.pyd", "stable_abi_suffix": ".pyd"},
 "libpython": {"dynamic": "python${python/./}.dll", "link_extensions": true},
 "c_api": {"headers": "include"}}
END
cat >"$work/cross.ini" <<END
[binaries]
cpp = [$(command -v ccache | sed "s/.*/'&',/") '$mingw-g++-posix']
ar = '$mingw-ar'
strip = '$mingw-strip'
pkg-config = 'pkg-config'
[properties]
pkg_config_libdir = ['$own/lib/pkgconfig', '$target/Library/lib/pkgconfig']
[built-in options]
cpp_args = ['-isystem', '$own/include', '-isystem', '$target/Library/include']
# libstdc++ would destroy a thread_local after freeing it; MinGW's own function does so in time.
cpp_link_args = ['-L$own/lib', '-static', '-s', '-Wl,-u,__cxa_thread_atexit', '-lmingw32']
[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
END

export PATH=$host/bin:$PATH
rm -rf "$work/wheel"
_PYTHON_HOST_PLATFORM=win-amd64 pip wheel --no-build-isolation --no-deps --wheel-dir "$work/wheel" \
    -Cbuild-dir="$work/build" -Csetup-args=--cross-file="$work/cross.ini" \
    -Csetup-args=-Dpython.build_config="$work/python.json" -Cinstall-args=--tags=runtime,python-runtime \
    -Csetup-args=-D{png,jpeg,webp,gif,tiff,gdal,hdf5,codecs,zip,rtree}=enabled "${@:2}" .
delvewheel repair --add-path "$target/Library/bin" --exclude OpenCL.dll --analyze-existing-exes \
    --include vcruntime140.dll --wheel-dir dist "$work"/wheel/*.whl
