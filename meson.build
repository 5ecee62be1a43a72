project('powertrain', 'cpp', version: '1.0.0', meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'])
cxx = meson.get_compiler('cpp')
fs = import('fs')
add_project_arguments('-Wshadow', '-ffp-contract=off', language: 'cpp')

opencl = dependency('OpenCL')
opencv_all = dependency('opencv4', required: get_option('opencv'), include_type: 'system')
opencv = [opencv_all.partial_dependency(compile_args: true, includes: true)]
opencv_peer = []
if opencv_all.found()
  opencv += [cxx.find_library('opencv_core'), cxx.find_library('opencv_imgcodecs'), cxx.find_library('opencv_imgproc')]
endif
gdal = dependency('gdal', required: get_option('gdal'), include_type: 'system')
hdf5 = dependency('hdf5-serial', 'hdf5', method: 'pkg-config', required: get_option('hdf5'), include_type: 'system')
zip = dependency('libzip', required: get_option('zip'))
isal = dependency('libisal', required: get_option('isal'))
boost = dependency('boost', required: get_option('boost'))
nvcc = find_program('nvcc', required: get_option('cuda'))
cuda = []
npp_found = false
if nvcc.found()
  cuda_root = '/usr/local/cuda'
  cuda = [declare_dependency(compile_args: ['-isystem', cuda_root / 'include']), cxx.find_library('cudart_static', dirs: cuda_root / 'lib64'), cxx.find_library('rt')]
  npp = []
  foreach name : ['nppig', 'nppidei', 'nppial', 'nppc']
    npp += cxx.find_library(name, dirs: cuda_root / 'lib64', required: get_option('npp'))
  endforeach
  npp_found = npp[0].found()
  cuda += npp
endif
found = {'opencv': opencv_all.found(), 'gdal': gdal.found(), 'hdf5': hdf5.found(), 'zip': zip.found(),
  'isal': isal.found(), 'boost': boost.found(), 'cuda': nvcc.found(), 'npp': npp_found}
subdir('src/support')

lists = {}
foreach name, where : {'core': ['src', '-not', '-path', 'src/cli/*', '-not', '-path', 'src/python/*', '-not', '-path', 'src/reference/*', '-not', '-path', 'src/selftest/*', '-name', '*.cpp'],
    'reference': ['src/reference', 'src/selftest', '-name', '*.cpp'], 'cli': ['src/cli', '-name', '*.cpp', '-not', '-name', 'main.cpp'],
    'bench': ['bench', '-name', '*.cpp'], 'cu': ['bench', '-name', '*.cu'], 'tests': ['tests', '-name', '*.cpp', '-not', '-path', 'tests/fuzz/*', '-not', '-path', 'tests/consumer/*'], 'cl': ['cl', '-name', '*.cl'], 'examples': ['.', '-path', './examples/*.cpp']}
  kept = []
  foreach file : run_command('sh', '-c', 'cd "$MESON_SOURCE_ROOT"; find "$@" | sort', 'sh', where, check: true).stdout().split()
    on = true
    foreach feature, present : found
      on = on and (present or not file.contains('/' + feature + '/'))
    endforeach
    kept += on ? [file] : []
  endforeach
  lists += {name: kept}
endforeach

inc = include_directories('include', 'src')
embedded = custom_target('kernels', input: lists['cl'], output: 'embedded_kernels.cpp',
  command: [find_program('tools/embed_kernels.py'), '@OUTPUT@', meson.current_source_dir() / 'cl', '@INPUT@'])
deps = [opencl, dependency('threads'), dependency('zlib'), opencv, gdal, hdf5, zip, isal]
core = static_library('core', lists['core'], embedded, include_directories: inc, dependencies: deps, gnu_symbol_visibility: 'inlineshidden')
reference = static_library('reference', lists['reference'], include_directories: inc, dependencies: deps, override_options: ['optimization=3'])
cli = static_library('cli', lists['cli'], include_directories: inc, dependencies: deps, override_options: ['optimization=1'])
executable('powertrain', 'src/cli/main.cpp', include_directories: inc, link_with: [cli, reference, core], dependencies: deps)
objects = []
foreach file : lists['cu']
  objects += custom_target(file.underscorify(), input: file, output: file.underscorify() + '.o', depfile: file.underscorify() + '.d',
    command: [nvcc, '-std=c++20', '-O3', '-arch=sm_90', '-Xcompiler', '-fPIC', '-I../bench', '-I../include', '-I../src', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach
baselines = objects.length() > 0 ? [static_library('baselines', objects)] : []
executable('powertrain-bench', lists['bench'], include_directories: [inc, include_directories('bench')], link_with: [cli, reference, core, baselines], dependencies: [deps, cuda, boost])
executable('powertrain-tests', lists['tests'], include_directories: [inc, include_directories('tests', 'bench')], link_with: [reference, core, baselines], dependencies: [deps, cuda, boost], override_options: ['optimization=0'],
  cpp_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS')
foreach file : lists['examples']
  executable('example-' + fs.stem(file), file, include_directories: include_directories('include'), link_with: core, dependencies: [deps, boost], build_by_default: false)
endforeach
