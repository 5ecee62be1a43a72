core_sources += files(
  'downsample.cpp',
  'raster_batch.cpp',
  'raster_tuning.cpp',
  'resize.cpp',
  'resize_batch.cpp',
  'resize_geometry.cpp',
  'resize_launch.cpp',
  'resize_tables.cpp',
  'resize_tuning.cpp',
  'transform.cpp',
  'transform_plan.cpp',
  'transform_tiles.cpp',
)
