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
  'input_file.cpp',
  'job_files.cpp',
  'os/memory_file.cpp',
  'os/shared_library.cpp',
  'os/text_decoder.cpp',
  'output_file.cpp',
  'parallel.cpp',
  'parts.cpp',
  'pending_path.cpp',
  'require.cpp',
  'sections.cpp',
  'shape.cpp',
  'streams.cpp',
  'task_queue.cpp',
  'text.cpp',
  'thread_pool.cpp',
)

system_sources = []
foreach name : ['byte_streams', 'descriptors', 'files', 'live_workspaces', 'process', 'signals']
  system_sources += files('os' / (on_windows ? 'windows' : 'posix') / name + '.cpp')
endforeach
