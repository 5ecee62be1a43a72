# -O3, since the benchmark times the references as a fair scalar baseline.
reference_library = static_library('reference', files(
  'compare.cpp',
  'downsample.cpp',
  'gestures.cpp',
  'isochrone.cpp',
  'isochrone_scene.cpp',
  'random.cpp',
  'resize.cpp',
  'sinogram.cpp',
  'sinogram_transforms.cpp',
  'transform.cpp',
  'wlcss.cpp',
),
  dependencies: core_dep,
  override_options: ['optimization=3'],
)
cases_library = static_library('cases', files(
  'cases/case.cpp',
  'cases/isochrone.cpp',
  'cases/raster.cpp',
  'cases/resize.cpp',
  'cases/runtime.cpp',
  'cases/sinogram.cpp',
  'cases/wlcss.cpp',
),
  dependencies: core_dep,
  override_options: ['optimization=1'],
)
reference_dep = declare_dependency(link_with: [cases_library, reference_library], dependencies: core_dep)
