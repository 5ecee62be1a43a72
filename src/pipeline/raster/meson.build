core_sources += files(
  'jobs.cpp',
  'pass_plan.cpp',
  'pass_run.cpp',
  'sink.cpp',
  'source.cpp',
  'stream.cpp',
)
