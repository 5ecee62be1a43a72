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
