core_sources += files(
  'coverage.cpp',
  'preview.cpp',
  'reconstruct.cpp',
  'reconstruction.cpp',
  'scan.cpp',
  'scan_source.cpp',
  'sinogram_jobs.cpp',
  'slabs.cpp',
)
