selftest_library = static_library('selftest', files(
  'checks.cpp',
  'isochrone.cpp',
  'raster.cpp',
  'resize.cpp',
  'runtime.cpp',
  'sinogram.cpp',
  'wlcss.cpp',
),
  dependencies: core_dep,
  override_options: ['optimization=1'],
)
reference_dep = declare_dependency(link_with: [selftest_library, reference_library], dependencies: core_dep)
