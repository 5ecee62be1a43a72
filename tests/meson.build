test_sources = files(
  'bench/harness_test.cpp',
  'cli/faults_test.cpp',
  'imaging/downsample_test.cpp',
  'imaging/raster_jobs_test.cpp',
  'imaging/raster_large_test.cpp',
  'imaging/resize_files_test.cpp',
  'imaging/resize_large_test.cpp',
  'imaging/resize_pictures_test.cpp',
  'imaging/resize_test.cpp',
  'imaging/transform_test.cpp',
  'interop/clhpp_test.cpp',
  'io/npy_test.cpp',
  'io/output_test.cpp',
  'io/picture_test.cpp',
  'io/stored_formats_test.cpp',
  'isochrone/access_test.cpp',
  'isochrone/files_test.cpp',
  'isochrone/large_test.cpp',
  'isochrone/smooth_test.cpp',
  'runtime/array_test.cpp',
  'runtime/cases_test.cpp',
  'runtime/device_test.cpp',
  'runtime/driver_test.cpp',
  'runtime/driver_faults_test.cpp',
  'runtime/endurance_test.cpp',
  'runtime/large_array_test.cpp',
  'runtime/memory_test.cpp',
  'runtime/program_test.cpp',
  'sinogram/fbp_test.cpp',
  'sinogram/large_test.cpp',
  'sinogram/methods_test.cpp',
  'sinogram/scan_steps_test.cpp',
  'sinogram/scan_test.cpp',
  'sinogram/steps_test.cpp',
  'support/allocations.cpp',
  'support/goldens.cpp',
  'support/helpers.cpp',
  'support/main.cpp',
  'support/run_cli.cpp',
  'wlcss/files_test.cpp',
  'wlcss/gestures_test.cpp',
  'wlcss/large_test.cpp',
  'wlcss/recordings_test.cpp',
  'wlcss/score_test.cpp',
)

foreach feature, sources : {
  'opencv': files('interop/opencv/mat_test.cpp'),
  'gdal': files('imaging/gdal/geotiff_test.cpp', 'imaging/gdal/whole_raster_test.cpp', 'isochrone/gdal/access_files_test.cpp'),
  'tiff': files('sinogram/tiff/tiff_stack_test.cpp'),
  'hdf5': files('sinogram/hdf5/scan_file_test.cpp'),
  'zip': [],
  'boost': files('interop/boost/compute_test.cpp'),
  'cuda': files(
    'imaging/cuda/raster_parity_test.cpp',
    'imaging/cuda/resize_parity_test.cpp',
    'isochrone/cuda/original_test.cpp',
    'sinogram/cuda/parity_test.cpp',
    'wlcss/cuda/parity_test.cpp',
  ),
}
  test_sources += features[feature] ? sources : []
endforeach

doctest_dep = declare_dependency(
  compile_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  dependencies: header_only['doctest'],
)
# A target of its own, since a unity build would include the header before the implementation.
doctest_library = static_library('doctest', 'support/doctest.cpp',
  dependencies: doctest_dep,
  override_options: ['optimization=0'],
)

test_dependencies = [
  declare_dependency(include_directories: '.', link_with: doctest_library, dependencies: doctest_dep),
  core_dep,
  baselines_dep,
  opencv,
  boost,
]
