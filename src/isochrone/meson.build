core_sources += files(
  'access/destinations.cpp',
  'access/friction.cpp',
  'access/locations.cpp',
  'access/network.cpp',
  'access/outline.cpp',
  'access/reached.cpp',
  'access/search.cpp',
  'access/streets.cpp',
  'access/travel.cpp',
  'draw_map.cpp',
  'grid.cpp',
  'id_index.cpp',
  'lists.cpp',
  'masks.cpp',
  'polygons.cpp',
  'smooth.cpp',
  'table.cpp',
  'tuning.cpp',
)

core_sources += files(features['rtree'] ? 'access/rtree/segment_index.cpp' : 'access/segment_list.cpp')
