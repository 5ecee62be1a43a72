# The library as one static archive, which the shared library, the programs and Python all link.

core_dependencies = [
  dependency('OpenCL'),
  dependency('threads'),
  dependency('zlib'),
  dependency('iconv'),
  cxx.find_library('dl', required: false),
  header_only['OpenCL-CLHPP'],
  header_only['nlohmann_json'],
]
features = {}
foreach feature, packages : {
  'gdal': ['gdal'],
  'zip': ['libzip'],
  'isal': ['libisal'],
}
  found = dependency(packages, required: get_option(feature), method: 'pkg-config', include_type: 'system')
  features += {feature: found.found()}
  if found.found() and feature == 'gdal'
    # Opened on first use, so only its headers take part in the build.
    core_dependencies += found.partial_dependency(compile_args: true, includes: true)
    gdal_libdir = found.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
  elif found.found()
    core_dependencies += found
  endif
endforeach

foreach feature, packages : {
  'png': ['libpng', 'libexif'],
  'jpeg': ['libjpeg', 'libexif'],
  'webp': ['libwebp', 'libwebpdemux', 'libexif'],
}
  libraries = []
  complete = true
  foreach package : packages
    libraries += dependency(package, required: get_option(feature), include_type: 'system')
    complete = complete and libraries[-1].found()
  endforeach
  features += {feature: complete}
  core_dependencies += complete ? libraries : []
endforeach
# Only some distributions give giflib a pkg-config file.
giflib = cxx.find_library('gif', has_headers: 'gif_lib.h', required: get_option('gif'))
features += {'gif': giflib.found()}
core_dependencies += giflib

# Only its headers: the library is opened when a file needs it.
hdf5 = dependency('hdf5-serial', 'hdf5', required: get_option('hdf5'), method: 'pkg-config', include_type: 'system')
features += {'hdf5': hdf5.found()}
hdf5_folder = ''
if hdf5.found()
  core_dependencies += hdf5.partial_dependency(compile_args: true, includes: true).as_system()
  hdf5_folder = hdf5.get_variable(pkgconfig: 'libdir', default_value: '')
endif

tiff = dependency('libtiff-4', version: '>=4.5', required: get_option('tiff'), method: 'pkg-config', include_type: 'system')
features += {'tiff': tiff.found(), 'codecs': true}
core_dependencies += tiff

codecs = []
foreach package : ['blosc', 'libdeflate', 'liblz4', 'libzstd']
  codecs += dependency(package, required: get_option('codecs'), method: 'pkg-config', include_type: 'system')
  features += {'codecs': features['codecs'] and codecs[-1].found()}
endforeach
core_dependencies += features['codecs'] ? codecs : []

features += {'rtree': cxx.has_header('boost/geometry/index/rtree.hpp', required: get_option('rtree'))}

# Peers of the benchmark and the tests, never linked into the library.
opencv = dependency('opencv5', 'opencv4', required: get_option('opencv').require(with_programs), method: 'pkg-config', include_type: 'system')
boost = dependency('boost', required: get_option('boost').require(with_programs))
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda').require(with_programs))
cuda_folders = ['/usr/local/cuda/lib64']
if nvcc.found()
  cuda_folders = [fs.parent(fs.parent(nvcc.full_path())) / 'lib64'] + cuda_folders
endif
cuda_runtime = cxx.find_library('cudart_static', dirs: cuda_folders, required: get_option('cuda').require(nvcc.found()))
npp_geometry = cxx.find_library('nppig', dirs: cuda_folders, required: get_option('npp').require(cuda_runtime.found()))
features += {'opencv': opencv.found(), 'boost': boost.found(), 'cuda': cuda_runtime.found(), 'npp': npp_geometry.found()}

# A folder named after a feature is compiled only with it.
core_sources = []
subdir('support')
subdir('runtime')
subdir('io')
subdir('imaging')
subdir('sinogram')
subdir('wlcss')
subdir('isochrone')
subdir('pipeline/imaging')
subdir('pipeline/raster')
subdir('pipeline/sinogram')
subdir('pipeline/wlcss')
subdir('pipeline/isochrone')

core_includes = include_directories('../include', '.')
# The system's sources come last, which keeps the macros of windows.h from the rest of a unity build.
core_library = static_library('core', core_sources, system_sources, embedded_kernels,
  include_directories: core_includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'inlineshidden',
)
# The library runs the cases itself, on a driver that has not been tested.
subdir('reference')
core_dep = declare_dependency(
  include_directories: core_includes,
  link_with: [core_library, cases_library, reference_library],
  dependencies: core_dependencies,
)
