core_sources += files(
  'bmp.cpp',
  'csv_cells.cpp',
  'csv_parser.cpp',
  'formats.cpp',
  'frame_stack.cpp',
  'has_feature.cpp',
  'inflater.cpp',
  'named_table.cpp',
  'npy.cpp',
  'npy_header.cpp',
  'npy_stream.cpp',
  'npz_stream.cpp',
  'picture_codec.cpp',
  'picture_formats.cpp',
  'picture_reader.cpp',
  'picture_writer.cpp',
  'pixel_format.cpp',
  'raster_file.cpp',
  'raster_formats.cpp',
  'raster_metadata.cpp',
  'scan_file.cpp',
  'scan_folder.cpp',
  'series/archives.cpp',
  'series/array_series.cpp',
  'series/clock.cpp',
  'series/collector.cpp',
  'series/columns.cpp',
  'series/csv_dataset.cpp',
  'series/events.cpp',
  'series/held_recording.cpp',
  'series/integer_csv.cpp',
  'series/label_column.cpp',
  'series/mender.cpp',
  'series/recording.cpp',
  'series/sample_table.cpp',
  'series/series_files.cpp',
  'stack_formats.cpp',
  'stack_zarr.cpp',
  'text_lines.cpp',
)

if features['gdal']
  configure_file(input: 'gdal/location.hpp.in', output: 'gdal_location.hpp', configuration: {'libdir': gdal_libdir})
  core_sources += files(
    'gdal/api.cpp',
    'gdal/dataset.cpp',
    'gdal/files.cpp',
    'gdal/geotiff_writer.cpp',
    'gdal/metadata.cpp',
    'gdal/osm_reader.cpp',
    'gdal/outline_writer.cpp',
    'gdal/polygon_reader.cpp',
    'gdal/projection.cpp',
    'gdal/shapes.cpp',
    'gdal/vector_layer.cpp',
    'gdal/raster_array.cpp',
    'gdal/raster_reader.cpp',
    'gdal/side_files.cpp',
    'gdal/stored_tiff.cpp',
    'gdal/tiff_assembly.cpp',
    'gdal/tiff_codec.cpp',
    'gdal/tiff_description.cpp',
    'gdal/tiff_directory.cpp',
  )
endif

if features['hdf5']
  core_sources += files(
    'hdf5/chunks.cpp',
    'hdf5/dataset.cpp',
    'hdf5/file.cpp',
    'hdf5/filters.cpp',
    'hdf5/library.cpp',
    'hdf5/nexus.cpp',
    'hdf5/scan_file.cpp',
    'hdf5/selection.cpp',
    'hdf5/virtual.cpp',
    'hdf5/volume.cpp',
  )
endif

if features['tiff']
  core_sources += files(
    'tiff/file.cpp',
    'tiff/stack_reader.cpp',
    'tiff/stack_writer.cpp',
  )
endif

if features['codecs']
  core_sources += files(
    'codecs/codecs.cpp',
  )
endif

if features['isal']
  core_sources += files(
    'isal/inflater.cpp',
  )
endif

foreach feature : ['png', 'jpeg', 'webp', 'gif']
  core_sources += features[feature] ? files(feature / 'codec.cpp') : []
endforeach
if features['png'] or features['jpeg'] or features['webp']
  core_sources += files('exif/orientation.cpp')
endif

if features['zip']
  core_sources += files(
    'zip/npz_member.cpp',
  )
endif
