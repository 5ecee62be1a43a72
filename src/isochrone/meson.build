core_sources += files(
  'grid.cpp',
  'id_index.cpp',
  'lists.cpp',
  'masks.cpp',
  'polygons.cpp',
  'smooth.cpp',
  'table.cpp',
  'tuning.cpp',
)
