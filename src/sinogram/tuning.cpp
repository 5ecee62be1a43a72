#include "runtime/tuning.hpp"

std::span<const powertrain::runtime::TuningRow> powertrain::runtime::sinogram_tuning() {
    static const TuningRow rows[] = {
        // Passes along rows: columns in a vector, vectors in flight, and chunks for each
        // work-group.
        {"sino.lanes", "sino-halftomo", {1}, {8, 4}},
        {"sino.items", "sino-halftomo", {8, 4, 16}, {4, 2}},
        {"sino.chunks", "sino-build", {1, 2, 4}, {4096}},
        {"sino.combine.chunks", "sino-divide", {4, 1, 2}, {4096}},
        // The most work-items that share a row, and the size of their group.
        {"sino.line", "sino-halftomo", {64, 32, 128}, {1}},
        {"sino.group", "sino-halftomo", {256, 128}, {16, 4, 64}},
        {"sino.chebyshev.line", "sino-chebyshev", {256, 128, 64}, {1}},
        {"sino.chebyshev.group", "sino-chebyshev", {128, 256}, {16, 4, 64}},
        {"sino.chebyshev.items", "sino-chebyshev", {16, 8}, {4, 8}},
        // Work-items that share the transform of a row or the sort of a column.
        {"sino.workspace.group", "sino-stripes", {256, 128, 512}, {1}},
        // Back-projection: a work-item has lanes x planes slices of pixels_x x pixels_y pixels in
        // registers, and blocks_x of those across and block_rows rows down. One slice leaves room
        // for
        // more rows.
        {"sino.fbp.lanes", "sino-fbp", {4}, {8, 4}},
        {"sino.fbp.planes", "sino-fbp", {2, 1}, {1}},
        {"sino.fbp.pixels_x", "sino-fbp", {4, 2}, {8}},
        {"sino.fbp.pixels_y", "sino-fbp", {2, 1}, {1}},
        {"sino.fbp.lone_pixels_y", "sino-fbp-one", {4, 2}, {8, 4}},
        {"sino.fbp.lone_group_x", "sino-fbp-one", {16, 8, 32}, {1}},
        {"sino.fbp.blocks_x", "sino-fbp", {1}, {8, 4}},
        {"sino.fbp.block_rows", "sino-fbp", {1}, {64, 32}},
        {"sino.fbp.group_x", "sino-fbp", {8, 16}, {1}},
        {"sino.fbp.group_y", "sino-fbp", {16, 8}, {1}},
        // Bytes of local memory for the windows of a batch of angles.
        {"sino.fbp.local", "sino-fbp", {16000, 32000}, {48000, 24000}},
        // A launch takes this many angles, more of fewer slices, and about this many times 2^20
        // pixels
        // of the slices.
        {"sino.fbp.angles", "sino-fbp", {512, 256}, {512, 256}},
        {"sino.fbp.batch", "sino-fbp", {32, 64}, {4}},
    };
    return rows;
}
