# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: powertrain
  version: 1.0.0

source:
  path: ../..

build:
  script: >-
    $PYTHON -m pip install . --no-build-isolation --no-deps
    -Csetup-args=-D{png,jpeg,webp,gif,tiff,gdal,hdf5,codecs,zip,isal,rtree}=enabled

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - ninja
    - pkg-config
  host:
    - python
    - pip
    - meson-python
    - nanobind >=2.12
    - ocl-icd
    - clhpp
    - cli11
    - nlohmann_json
    - libboost-headers
    - zlib
    - libpng
    - libjpeg-turbo
    - libwebp-base
    - giflib
    - libexif
    - libtiff
    - libgdal-core
    - hdf5
    - blosc
    - libdeflate
    - lz4-c
    - zstd
    - libzip
    - isa-l
  run:
    - python
    - numpy >=2.1
    # A device on any machine, and the linker that it needs. The system's GPU drivers are found
    # once ocl-icd-system is installed too.
    - pocl-cpu
    - binutils

tests:
  - script: python tests/scripts/installed_check.py png jpeg webp gif tiff gdal hdf5 codecs zip rtree
    files:
      source:
        - tests/scripts/installed_check.py
        - tests/scripts/tally.py

about:
  summary: Imaging, tomography, gesture and isochrone kernels on any OpenCL device
