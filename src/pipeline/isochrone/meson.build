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
    'gdal/access/access_output.cpp',
    'gdal/access/accessibility.cpp',
    'gdal/access/point_files.cpp',
    'gdal/access/street_files.cpp',
    'gdal/access/travel_map.cpp',
    'gdal/access/travel_source.cpp',
    'gdal/access/trip_jobs.cpp',
    'gdal/polygon_source.cpp',
    'gdal/stored_masks.cpp',
  )
else
  core_sources += files('no_travel.cpp')
endif
