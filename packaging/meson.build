# What `meson install` adds for other projects: headers, powertrain.pc and a CMake package.
install_subdir('../include/powertrain', install_dir: get_option('includedir'))

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'powertrain',
  description: 'Imaging, tomography, gesture matching and isochrone smoothing on OpenCL (C++20)',
  libraries: ['-L${libdir}', '-lpowertrain'],
)

includedir_from_libdir = get_option('includedir')
foreach level : get_option('libdir').split('/')
  includedir_from_libdir = '..' / includedir_from_libdir
endforeach
foreach file : ['powertrainConfig.cmake', 'powertrainConfigVersion.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    configuration: {
      'version': meson.project_version(),
      'major': major_version,
      'includedir': includedir_from_libdir,
    },
    install_dir: get_option('libdir') / 'cmake' / 'powertrain',
  )
endforeach
