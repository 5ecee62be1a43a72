cli_sources = listed.get('cli', [])

# -O3, since the benchmark times the references as a fair scalar baseline.
reference_library = static_library('reference', listed.get('reference', []),
  dependencies: core_dep,
  override_options: ['optimization=3'],
)
selftest_library = static_library('selftest', listed.get('selftest', []),
  dependencies: core_dep,
  override_options: ['optimization=1'],
)
reference_dep = declare_dependency(link_with: [selftest_library, reference_library], dependencies: core_dep)

command_line_library = static_library('command-line', 'command.cpp', 'parse_value.cpp', 'signals.cpp',
  dependencies: [core_dep, header_only['CLI11']],
  override_options: ['optimization=1'],
)
command_line_dep = declare_dependency(link_with: command_line_library, dependencies: reference_dep)
