core_sources += files(
  'dataset_jobs.cpp',
  'export_c.cpp',
  'export_template.cpp',
  'model_file.cpp',
  'model_json.cpp',
  'outputs.cpp',
  'score_series.cpp',
  'spot_gestures.cpp',
  'spot_plot.cpp',
)
