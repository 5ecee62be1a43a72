core_sources += files(
  'box_table.cpp',
  'model_preset.cpp',
  'picture_list.cpp',
  'resize_file.cpp',
  'resize_folder.cpp',
  'resize_output.cpp',
  'resize_source.cpp',
  'resize_tensor.cpp',
  'source_batch.cpp',
)
