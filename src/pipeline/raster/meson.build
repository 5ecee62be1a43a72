core_sources += files(
  'input.cpp',
  'jobs.cpp',
  'pass_plan.cpp',
  'pass_run.cpp',
  'sink.cpp',
  'stream.cpp',
)
