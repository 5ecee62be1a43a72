project('opencl-clhpp', version: '2023.02.06')
meson.override_dependency('OpenCL-CLHPP',
  declare_dependency(include_directories: include_directories('include', is_system: true)))
