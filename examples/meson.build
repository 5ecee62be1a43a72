# Linked against the shared library, as a user's program is.
foreach source : listed.get('examples', [])
  name = 'example-' + fs.stem(source)
  test(name, executable(name, source, dependencies: powertrain_dep, build_by_default: false), env: plain, suite: 'quick', timeout: 300)
endforeach
