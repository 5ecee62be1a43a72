// Passes along rows: columns in a vector, vectors in flight, and chunks for each work-group.
{"sino.lanes", "sino-build", {1, 4}, {8, 4}},
{"sino.items", "sino-build", {8, 4}, {2, 1, 4}},
{"sino.chunks", "sino-build", {1, 2}, {4096}},
{"sino.group_x", "sino-build", {64, 32, 128}, {1}},
{"sino.group_y", "sino-build", {2, 1, 4}, {16, 4, 64}},
// The most work-items that share a row, and the size of their group.
{"sino.chebyshev.line", "sino-chebyshev", {256, 128, 64}, {1}},
{"sino.chebyshev.group", "sino-chebyshev", {128, 256}, {16, 4, 64}},
{"sino.chebyshev.items", "sino-chebyshev", {16, 8}, {4, 2}},
// Work-items that share the transform of a row or the sort of a column.
{"sino.workspace.group", "sino-fbp", {256, 128, 512}, {1}},
// Back-projection: a work-item carries lanes x planes slices of pixels_x x pixels_y pixels.
{"sino.fbp.lanes", "sino-fbp", {4}, {8, 4}},
{"sino.fbp.planes", "sino-fbp", {2, 1}, {1, 2}},
{"sino.fbp.pixels_x", "sino-fbp", {2, 4}, {8}},
{"sino.fbp.pixels_y", "sino-fbp", {2, 1}, {32, 16, 64}},
{"sino.fbp.group_x", "sino-fbp", {8, 4, 16}, {1}},
{"sino.fbp.group_y", "sino-fbp", {16, 8, 32}, {1}},
// A launch takes this many angles, and about this many times 2^20 pixels of the slices.
{"sino.fbp.angles", "sino-fbp", {256, 128, 512}, {256, 128, 512}},
{"sino.fbp.batch", "sino-fbp", {32, 64}, {4}},
