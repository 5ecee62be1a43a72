core_sources += files(
  'model_preset.cpp',
  'resize_file.cpp',
  'resize_files.cpp',
  'resize_source.cpp',
  'resize_stream.cpp',
)
