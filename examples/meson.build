# Linked against the shared library, as a user's program is.
foreach source : files(
  'isochrone.cpp',
  'own_kernel.cpp',
  'quick_start.cpp',
  'raster.cpp',
  'resize.cpp',
  'sinogram.cpp',
  'streams.cpp',
  'wlcss.cpp',
)
  name = 'example-' + fs.stem(source)
  test(name, executable(name, source, dependencies: powertrain_dep, build_by_default: false), env: plain, suite: 'quick', timeout: 300)
endforeach
