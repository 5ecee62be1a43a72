kernel_files = listed.get('cl', [])

embedded_kernels = custom_target(
  input: kernel_files,
  output: 'embedded_kernels.cpp',
  command: [find_program('../tools/embed_kernels.py'), '@OUTPUT@', meson.current_source_dir(), '@INPUT@'],
)
