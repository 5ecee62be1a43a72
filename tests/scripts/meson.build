# What `meson test` runs. The suite 'extended' needs `--setup all`, as in `./run test --all`.

add_test_setup('quick', exclude_suites: 'extended', is_default: true)
add_test_setup('all')

python = find_program('python3')
on_intel = find_program('on_intel.sh')
selftest = [programs[0], 'selftest']

# PoCL has a cache of its own, and handing us a binary would make it compile each kernel twice.
plain = {'POWERTRAIN_CACHE_DIR': 'off', 'MALLOC_PERTURB_': '0', 'PYTHONDONTWRITEBYTECODE': '1'}
cached = plain + {'POWERTRAIN_CACHE_DIR': meson.current_build_dir() / 'cache'}
small_gpu = cached + {
  'POWERTRAIN_TUNING': 'gpu',
  'POWERTRAIN_LIMITS': 'group=4,local=16K,allocation=64M,launch=4096,bus=1',
}

families = ['resize', 'raster', 'sinogram', 'wlcss', 'isochrone']
quick = {}
foreach family : families
  quick += {family: [test_program, ['--test-suite=' + family], plain]}
endforeach
quick += {
  'runtime and faults': [test_program, ['--test-suite-exclude=' + ','.join(families)], plain],
  'docs': [python, files('docs_check.py'), plain],
  'installed': [python, [files('consumer_check.py'), 'installed', meson.project_build_root()], plain],
}

# The quick suite runs everything. Repeats leave out what is slow and would show nothing new.
no_real_training = '--test-case-exclude=*accuracy on real*'
kernel_parity = '--test-case=*reference*,*random*,*ragged*,*seams*,*views*,*in chunks*,*polygons give*'
slow_when_sanitized = no_real_training + ',*goldens*,*nabu*,*peak memory*,*leak nothing*,*every sample*'

# The inputs of the self-test's larger shapes take up to 4 MiB.
smallest = 'group=1,local=16K,allocation='
on_smallest = f'"$0" selftest && POWERTRAIN_LIMITS=@smallest@1M "$0" selftest --light'

extended = {
  'python': [find_program('in_tools_python.sh'), files('python_check.py'), plain + {'POWERTRAIN': programs[0].full_path()}],
  'intel': [on_intel, [test_program, kernel_parity + ',*golden*', no_real_training], cached],
  'small device': [on_intel, [test_program, kernel_parity], small_gpu],
  'smallest device, rough division': [on_intel, [python.full_path(), files('rough_division.py'), 'sh', '-c', on_smallest, programs[0]], small_gpu + {'POWERTRAIN_LIMITS': smallest + '4M'}],
  'offline compilers': [python, [files('offline_compile.py'), 'oclgrind', selftest, '--light'], plain],
  'sanitizers': [find_program('sanitized.sh'), [meson.current_build_dir() / 'sanitized', slow_when_sanitized], plain],
  'oclgrind cpu': [python, [files('oclgrind_check.py'), programs[0], 'cpu'], plain],
  'oclgrind gpu': [python, [files('oclgrind_check.py'), programs[0], 'gpu'], plain],
  'planted faults': [python, [files('planted_faults.py'), programs[0]], plain],
  'fuzzers': [python, [files('fuzz.py'), meson.project_build_root()], plain],
  'report': [python, [files('report_check.py'), programs[1]], plain],
  'subproject': [python, [files('consumer_check.py'), 'subproject'], plain],
}

foreach suite, checks : {'quick': quick, 'extended': extended}
  foreach name, check : checks
    test(name, check[0],
      args: check[1],
      env: check[2],
      suite: suite,
      depends: [programs, libpowertrain],
      priority: name == 'sanitizers' ? 1 : 0, # The longest starts first.
      timeout: 2400,
    )
  endforeach
endforeach
