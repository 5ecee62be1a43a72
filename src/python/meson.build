python = import('python').find_installation(pure: false)

# nanobind's wheel holds its sources, and a CMake file that Meson cannot use.
nanobind_root = fs.parent(run_command(python, '-m', 'nanobind', '--include_dir', check: true).stdout().strip())
nanobind_headers = declare_dependency(
  compile_args: ['-isystem', nanobind_root / 'include'],
  dependencies: python.dependency(),
)
nanobind = static_library('nanobind', nanobind_root / 'src/nb_combined.cpp',
  cpp_args: ['-w', '-fno-strict-aliasing', '-I' + nanobind_root / 'ext/robin_map/include'],
  dependencies: nanobind_headers,
  gnu_symbol_visibility: 'hidden',
  override_options: ['unity=off'],
)

# The module exports its entry point alone, so nothing in it can clash with another package's.
python.extension_module('_native',
  'access.cpp', 'binding.cpp', 'convert.cpp', 'core.cpp', 'describe.cpp', 'dlpack.cpp', 'isochrone.cpp', 'module.cpp', 'process.cpp',
  'raster.cpp', 'resize.cpp', 'scans.cpp', 'sinogram.cpp', 'streams.cpp', 'wlcss.cpp',
  dependencies: [core_dep, nanobind_headers],
  link_with: nanobind,
  link_args: has_version_scripts ? '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map' : [],
  link_depends: 'exports.map',
  subdir: 'powertrain',
  install: true,
)

install_subdir('powertrain',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: ['__pycache__', 'io/__pycache__', 'wlcss/__pycache__', 'distributed/__pycache__'],
)
