core_sources += files(
  'batch.cpp',
  'catchments.cpp',
  'find_tiles.cpp',
  'list_source.cpp',
  'preview.cpp',
  'receipt.cpp',
  'results.cpp',
  'smooth_tile.cpp',
  'store_masks.cpp',
  'table_writer.cpp',
  'tile.cpp',
)

if features['gdal']
  core_sources += files(
    'gdal/polygon_source.cpp',
    'gdal/stored_masks.cpp',
  )
endif
