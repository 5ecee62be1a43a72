core_sources += files(
  'resize_file.cpp',
  'resize_files.cpp',
  'resize_source.cpp',
  'resize_stream.cpp',
)
