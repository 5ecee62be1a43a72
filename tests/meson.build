test_sources = listed.get('tests', [])

foreach feature, sources : {
  'opencv': listed.get('tests/opencv', []),
  'gdal': listed.get('tests/gdal', []),
  'hdf5': listed.get('tests/hdf5', []),
  'zip': listed.get('tests/zip', []),
  'boost': listed.get('tests/boost', []),
  'cuda': listed.get('tests/cuda', []),
}
  test_sources += features[feature] ? sources : []
endforeach

test_dependencies = [
  declare_dependency(include_directories: '.', compile_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS'),
  reference_dep,
  baselines_dep,
  boost,
  header_only['doctest'],
]
