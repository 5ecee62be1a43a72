bench_sources = files(
  'harness/bar_chart.cpp',
  'harness/ceilings.cpp',
  'harness/comparison.cpp',
  'harness/measure.cpp',
  'harness/report.cpp',
  'harness/report_html.cpp',
  'harness/report_json.cpp',
  'harness/sampling.cpp',
  'harness/table.cpp',
  'harness/tuner.cpp',
  'jobs/pictures.cpp',
  'jobs/rasters.cpp',
  'jobs/scans.cpp',
  'jobs/whole_job.cpp',
  'main.cpp',
  'peers/raster_peers.cpp',
  'workloads/isochrone.cpp',
  'workloads/raster.cpp',
  'workloads/resize.cpp',
  'workloads/sinogram.cpp',
  'workloads/wlcss.cpp',
  'workloads/workload.cpp',
)
if features['hdf5']
  bench_sources += files('jobs/hdf5/scan_writer.cpp')
endif
if features['opencv']
  bench_sources += files('peers/opencv/raster.cpp', 'peers/opencv/resize.cpp')
endif
if features['boost']
  bench_sources += files('peers/boost/sinogram.cpp')
endif

# The CUDA originals, which the tests use too.
cuda_sources = []
cuda_libraries = []
if features['cuda']
  cuda_sources += files(
    'cuda/card.cu',
    'cuda/isochrone.cu',
    'cuda/raster.cu',
    'cuda/resize.cu',
    'cuda/sinogram.cu',
    'cuda/wlcss.cu',
  )
  cuda_libraries += [cuda_runtime, cxx.find_library('dl'), cxx.find_library('rt')]
endif
if features['npp']
  cuda_sources += files('peers/npp/raster.cu', 'peers/npp/resize.cu')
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

bench_dependencies = [command_line_dep, baselines_dep, opencv, boost]
