feature_flags = {'version': meson.project_version()}
foreach feature, present : features
  feature_flags += {feature: present.to_string()}
endforeach
configure_file(input: 'features.hpp.in', output: 'features.hpp', configuration: feature_flags)
