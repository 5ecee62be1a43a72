core_sources += files(
  'dataset_jobs.cpp',
  'hit_judge.cpp',
  'outputs.cpp',
  'score_series.cpp',
  'spot_gestures.cpp',
  'spot_plot.cpp',
)
