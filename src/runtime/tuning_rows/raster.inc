// The source bytes that a work-item halves in registers; 0 leaves all the work to strips.
{"downsample.block_bytes", "pyramid", {256, 64, 512}, {0}},
{"downsample.strip_width", "pyramid", {2}, {8192, 1024, 32768}},
{"downsample.group_x", "pyramid", {64, 32, 128, 256}, {1}},
{"downsample.group_y", "pyramid", {2, 1, 4}, {4, 1, 16}},
// The local memory that a tile's source may take; 0 leaves all the work to runs.
{"transform.box_bytes", "transform", {24576, 12288, 49152}, {0}},
{"transform.tile", "transform", {64, 32, 128}, {64}},
{"transform.run", "transform", {1}, {64, 32, 128}},
{"transform.scatter_run", "transform-scatter", {8, 4, 16}, {64, 256}},
{"transform.group_x", "transform", {8, 16}, {1, 4}},
{"transform.group_y", "transform", {16, 8, 32}, {64, 16, 256}},
