feature_flags = {'version': meson.project_version()}
foreach feature, present : features
  feature_flags += {feature: present.to_string()}
endforeach
feature_flags += {'hdf5_folder': hdf5_folder}
configure_file(input: 'features.hpp.in', output: 'features.hpp', configuration: feature_flags)

core_sources += files(
  'array_layout.cpp',
  'dtype.cpp',
  'escape.cpp',
  'features.cpp',
  'hdf5_library.cpp',
  'host_array.cpp',
  'host_copy.cpp',
  'host_pool.cpp',
  'job_files.cpp',
  'os/byte_streams.cpp',
  'os/files.cpp',
  'os/input_file.cpp',
  'os/live_workspaces.cpp',
  'os/memory_file.cpp',
  'os/output_file.cpp',
  'os/pending_path.cpp',
  'os/process.cpp',
  'os/shared_library.cpp',
  'os/signals.cpp',
  'os/text_decoder.cpp',
  'parallel.cpp',
  'parts.cpp',
  'require.cpp',
  'sections.cpp',
  'shape.cpp',
  'streams.cpp',
  'task_queue.cpp',
  'text.cpp',
  'thread_pool.cpp',
)
