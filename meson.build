project('powertrain', 'cpp',
  version: '1.0.0',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false', 'unity_size=32',
    'pkgconfig.relocatable=true',
  ],
)

cxx = meson.get_compiler('cpp')
fs = import('fs')
on_windows = host_machine.system() == 'windows'
has_version_scripts = host_machine.system() not in ['windows', 'darwin']
major_version = meson.project_version().split('.')[0]

# Host results must not depend on whether the CPU has a fused multiply-add.
add_project_arguments(cxx.get_supported_arguments('-Wshadow', '-ffp-contract=off'), language: 'cpp')
# g++ 13 warns of a loop over a span that a temporary view returned, though its elements live on.
add_project_arguments(cxx.get_supported_arguments('-Wno-dangling-reference'), language: 'cpp')
if on_windows
  add_project_arguments('-DPOWERTRAIN_EXPORTS', cxx.get_supported_arguments('-Wa,-mbig-obj'), language: 'cpp')
endif
if get_option('unity') != 'off'
  # g++ takes the sources that a unity build includes for headers.
  add_project_arguments(cxx.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
endif

# Code whose speed hardly matters builds sooner at -O1.
optimized = get_option('optimization') not in ['plain', '0']
light_optimization = optimized ? ['optimization=1'] : []

# Some distributions ship header-only libraries without a pkg-config file.
header_only = {}
for_python = get_option('python')
standalone = not meson.is_subproject() and not for_python
with_programs = {'auto': standalone, 'enabled': true, 'disabled': false}[get_option('programs')]
# The benchmark and the tests start processes in POSIX's way.
with_bench = with_programs and not on_windows
with_tests = get_option('tests') and with_bench
foreach name, header : {
  'OpenCL-CLHPP': 'CL/opencl.hpp',
  'nlohmann_json': 'nlohmann/json.hpp',
  'CLI11': with_programs ? 'CLI/CLI.hpp' : '',
  'doctest': with_tests ? 'doctest/doctest.h' : '',
}
  header_only += {name: header == '' or cxx.has_header(header) ? [] : dependency(name)}
endforeach

subdir('cl')
subdir('src')

if for_python
  subdir('src/python')
  if not with_programs
    if cxx.has_header('CLI/CLI.hpp')
      subdir('src/cli')
      executable('powertrain', cli_sources,
        dependencies: command_line_dep,
        override_options: light_optimization,
        install: true,
        install_dir: python.get_install_dir() / 'powertrain/bin',
        install_tag: 'python-runtime',
      )
    endif
    subdir_done()
  endif
endif

libpowertrain = shared_library('powertrain',
  link_whole: core_library,
  link_with: [cases_library, reference_library],
  link_args: has_version_scripts ? '-Wl,--version-script=' + meson.current_source_dir() / 'packaging/exports.map' : [],
  link_depends: 'packaging/exports.map',
  dependencies: core_dependencies,
  version: meson.project_version(),
  soversion: major_version,
  install: true,
)
powertrain_dep = declare_dependency(include_directories: 'include', link_with: libpowertrain)
meson.override_dependency('powertrain', powertrain_dep)
subdir('packaging')

# The programs are declared here so that they land at the top of the build folder.
if with_programs
  subdir('src/cli')
  programs = [
    executable('powertrain', cli_sources,
      dependencies: command_line_dep,
      override_options: light_optimization,
      install: true,
    ),
  ]
endif
if with_bench
  subdir('bench')
  programs += [
    executable('powertrain-bench', bench_sources,
      dependencies: bench_dependencies,
      install: true,
      install_rpath: features['npp'] ? ':'.join(cuda_folders) : '',
    ),
  ]
endif

if with_tests
  subdir('tests')
  test_program = executable('powertrain-tests', test_sources,
    dependencies: test_dependencies,
    override_options: ['optimization=0'],
  )
  subdir('tests/scripts')
  subdir('examples')
endif

summary(features, section: 'Features', bool_yn: true)
