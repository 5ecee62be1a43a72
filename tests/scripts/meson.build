# What `meson test` runs. The suite 'slow' needs `./run test --all`.
