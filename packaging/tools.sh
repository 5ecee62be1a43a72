# Sourced by the scripts that build packages and check ports. Their tools stay in folders of their own.
# shellcheck shell=bash

need_conda() { # FOLDER PACKAGE...
    [[ -d $1 ]] || micromamba create --quiet --yes --channel conda-forge --prefix "$@"
}

# apt-get with lists and a state apart from the system's, on the system's mirror.
private_apt() { # FOLDER deb|deb-src SUITES ARGUMENT...
    local folder=$1 mirror suite
    local apt=(apt-get -qq -y -o "Dir::Etc::sourcelist=$folder/sources.list" -o Dir::Etc::sourceparts=-
        -o "Dir::State::lists=$folder/lists" -o "Dir::State::status=$folder/status" -o "Dir::Cache=$folder/cache"
        -o APT::Sandbox::User=root -o "APT::Architecture=${ARCHITECTURE:-amd64}"
        -o "APT::Architectures::=${ARCHITECTURE:-amd64}")
    mkdir -p "$folder"/{lists/partial,cache/archives/partial}
    touch "$folder/status"
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | sed -n 1p)
    for suite in $3; do
        echo "$2 $mirror $suite main"
    done >"$folder/sources.list"
    "${apt[@]}" update && (cd "$folder" && "${apt[@]}" "${@:4}")
}

# Unpacks packages and all that they need into FOLDER/root.
need_debs() { # FOLDER SUITES PACKAGE...
    local deb
    [[ ! -d $1/root ]] || return 0
    private_apt "$1" deb "$2" install --download-only --no-install-recommends -t "${2##* }" "${@:3}" || return
    for deb in "$1"/cache/archives/*.deb; do
        dpkg -x "$deb" "$1/unpacking" || return
    done
    mv "$1/unpacking" "$1/root"
}

describe_library() { # PKGCONFIG_FOLDER NAME VERSION CFLAGS LIBS
    printf 'libdir=/usr/lib\nName: %s\nDescription: %s\nVersion: %s\nCflags: %s\nLibs: %s\n' \
        "$2" "$2" "$3" "$4" "$5" >"$1/$2.pc"
}

# GDAL and HDF5 are opened on the user's machine, so only Debian's headers of them take part.
copy_late_headers() { # INCLUDE_FOLDER PKGCONFIG_FOLDER
    local package
    for package in gdal hdf5-serial; do
        cp -rupT "$(pkg-config --cflags-only-I "$package" | sed 's/^-I//; s/ .*//')" "$1/$package"
        describe_library "$2" "$package" "$(pkg-config --modversion "$package")" "-I$1/$package" ""
    done
}

# Debian's header-only libraries, apart from the headers of its C library.
link_portable_headers() { # INCLUDE_FOLDER
    ln -sfn /usr/include/{CL,CLI,nlohmann,boost} "$1/"
}
