bench_sources = listed.get('bench', [])
if features['opencv']
  bench_sources += listed.get('bench/opencv', [])
endif
if features['boost']
  bench_sources += listed.get('bench/boost', [])
endif

# The CUDA originals, which the tests use too.
cuda_sources = []
cuda_libraries = []
if features['cuda']
  cuda_sources += listed.get('cu', [])
  cuda_libraries += [cuda_runtime, cxx.find_library('dl'), cxx.find_library('rt')]
endif
if features['npp']
  cuda_sources += listed.get('cu/npp', [])
  cuda_libraries += npp_geometry
  foreach name : ['nppidei', 'nppial', 'nppc']
    cuda_libraries += cxx.find_library(name, dirs: cuda_folders)
  endforeach
endif

cuda_objects = []
foreach source : cuda_sources
  object = fs.name(fs.parent(source)) + '_' + fs.stem(source) + '.o'
  # Machine code for the H100, and PTX that the driver compiles for any card from Turing on.
  cuda_objects += custom_target(
    input: source,
    output: object,
    depfile: object + '.d',
    command: [
      nvcc, '-std=c++20', '-O3', '-gencode=arch=compute_75,code=[sm_90,compute_75]', '-Xcompiler=-fPIC',
      '-I@CURRENT_SOURCE_DIR@', '-I@CURRENT_SOURCE_DIR@/../include', '-I@CURRENT_SOURCE_DIR@/../src',
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
endforeach
baselines_dep = declare_dependency(
  include_directories: '.',
  link_with: features['cuda'] ? static_library('baselines', cuda_objects) : [],
  dependencies: cuda_libraries,
)

bench_dependencies = [command_line_dep, baselines_dep, boost]
