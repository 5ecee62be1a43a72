# shellcheck shell=bash
# Installs what ./run needs and says so: Debian packages system-wide, all else under .tools/.

tools_folder=$PWD/.tools
installed_something=0

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y \
        -o Acquire::Retries=1 -o Acquire::http::Timeout=20 "$@" >/dev/null
}

# A failure is only a warning: Meson names what is truly missing, and drops optional features.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt: ${missing[*]}"
    apt_get update || true
    if apt_get install --no-install-recommends "${missing[@]}"; then
        installed_something=1
    else
        echo "Could not install them; going on with what is here." >&2
    fi
}

need_python_packages() {
    if [[ ! -x $tools_folder/python/bin/pip ]]; then
        need_packages python3-venv python3-dev
        python3 -m venv "$tools_folder/python"
    fi
    echo "Installing into .tools/python, unless present: $*"
    "$tools_folder/python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

need_build_tools() {
    need_packages g++ meson ninja-build pkg-config python3 zlib1g-dev ocl-icd-opencl-dev \
        opencl-clhpp-headers pocl-opencl-icd libcli11-dev nlohmann-json3-dev doctest-dev
    need_packages libpng-dev libjpeg-dev libwebp-dev libgif-dev libexif-dev
    need_packages libopencv-dev libgdal-dev libhdf5-dev libzip-dev libisal-dev libboost-dev
    need_packages libtiff-dev libblosc-dev libdeflate-dev liblz4-dev libzstd-dev
    if [[ $(meson --version) == 0.* ]]; then
        need_python_packages meson
        PATH=$tools_folder/python/bin:$PATH
    fi
}

need_intel_runtime() {
    [[ ! -d $tools_folder/intel/etc/OpenCL/vendors ]] || return 0
    local installer
    installer=$(type -P micromamba mamba conda | head -n 1) || true
    if [[ -z $installer ]]; then
        echo "Intel's CPU runtime needs micromamba, mamba or conda; its tests will be skipped." >&2
        return 0
    fi
    echo "Installing into .tools/intel: intel-opencl-rt from conda-forge (about 600 MB)"
    "$installer" create --quiet --yes --prefix "$tools_folder/intel" --channel conda-forge \
        intel-opencl-rt >/dev/null
}

need_checking_tools() {
    need_packages cmake git oclgrind clang-15 rocm-device-libs libclc-15 clang-14 libclang-rt-14-dev
    need_packages chromium fonts-dejavu-core
    need_python_packages --requirement tools/requirements.txt
    need_intel_runtime
}

need_linters() {
    need_packages git clang-format-14 clang-tidy-14
    need_python_packages --requirement tools/requirements.txt
}
