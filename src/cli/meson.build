cli_sources = files(
  'access.cpp',
  'demo/demo.cpp',
  'demo/isochrone.cpp',
  'demo/raster.cpp',
  'demo/resize.cpp',
  'demo/sinogram.cpp',
  'demo/wlcss.cpp',
  'devices.cpp',
  'isochrone.cpp',
  'main.cpp',
  'progress_bar.cpp',
  'raster.cpp',
  'reconstruct.cpp',
  'resize.cpp',
  'resize_options.cpp',
  'scan_options.cpp',
  'sinogram.cpp',
  'wlcss.cpp',
  'wlcss/options.cpp',
  'wlcss/reports.cpp',
)

command_line_library = static_library('command-line', 'command.cpp', 'parse_value.cpp',
  dependencies: [core_dep, header_only['CLI11']],
  override_options: light_optimization,
)
command_line_dep = declare_dependency(link_with: command_line_library, dependencies: core_dep)
