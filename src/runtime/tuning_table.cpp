#include "runtime/tuning.hpp"

namespace powertrain::runtime {
namespace {

// {name, workload, {GPU default, others to try}, {CPU default, others to try}}
const TuningRow tuning_rows[] = {
    {"resize.group_x", "resize-yolo", {128, 32, 64, 256}, {1}},
    {"resize.group_y", "resize-yolo", {1, 2, 4}, {1}},
    {"resize.lanes", "resize-yolo", {1}, {8, 4}},
    {"resize.rows", "resize-yolo", {2, 1, 4}, {32, 8}},
    {"resize.passes", "resize-yolo", {1, 2}, {128, 32}},
    {"resize.light_rows", "resize-yolo-grey", {4, 2, 8}, {32, 8}},
    {"resize.filter_group", "resize-antialias", {128, 32, 64, 256}, {16, 4, 64}},
    {"resize.filter_width", "resize-antialias", {16, 4, 8}, {16, 8}},

    // The source bytes that a work-item halves in registers; 0 leaves all the work to strips.
    {"downsample.block_bytes", "pyramid", {256, 64, 512}, {0}},
    {"downsample.strip_width", "pyramid", {8, 2}, {8192, 1024, 32768}},
    {"downsample.lanes", "pyramid", {1}, {16, 1}},
    {"downsample.group_x", "pyramid", {64, 32, 128, 256}, {1}},
    {"downsample.group_y", "pyramid", {2, 1, 4}, {4, 1, 16}},
    // The sides of a tile, and the local memory that its source may take.
    {"transform.tile_x", "transform", {128, 32, 64}, {128, 64, 256}},
    {"transform.tile_y", "transform", {128, 32, 64}, {128, 64, 256}},
    {"transform.box_bytes", "transform", {49152, 12288, 24576}, {65536, 32768, 262144}},
    {"transform.lanes", "transform", {1}, {8, 16}},
    {"transform.group_x", "transform", {32, 16}, {1}},
    {"transform.group_y", "transform", {8, 4, 16}, {1}},
    {"transform.scatter_run", "transform-scatter", {32, 8, 16}, {8, 32}},
    {"transform.scatter_lanes", "transform-scatter", {1}, {16, 1}},
    {"transform.scatter_group_x", "transform-scatter", {16, 32, 64}, {1}},
    {"transform.scatter_group_y", "transform-scatter", {8, 4, 16}, {64, 16, 256}},

    // Passes along rows: columns in a vector, vectors in flight, and chunks for each work-group.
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
    // registers, and blocks_x of those across and block_rows rows down. One slice leaves room for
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
    // A launch takes this many angles, more of fewer slices, and about this many times 2^20 pixels
    // of the slices.
    {"sino.fbp.angles", "sino-fbp", {512, 256}, {512, 256}},
    {"sino.fbp.batch", "sino-fbp", {32, 64}, {4}},

    // Parameter sets in a work-item, or streams where the sets are too few.
    {"wlcss.set_lanes", "wlcss-train", {2, 1, 4}, {16, 8}},
    {"wlcss.stream_lanes", "wlcss-stream", {1, 2}, {16, 8}},
    // Samples in a tile.
    {"wlcss.columns", "wlcss-train", {24, 16, 32}, {8, 4, 16}},
    // Whether to score in floats where that is exact.
    {"wlcss.floats", "wlcss-train", {1, 0}, {0, 1}},
    {"wlcss.group", "wlcss-train", {128, 64, 256}, {1}},
    // Work-items for each compute unit: in a launch, and when streams are cut into pieces.
    {"wlcss.items_per_unit", "wlcss-ragged", {6144, 1536, 3072}, {16, 64}},
    {"wlcss.pieces_per_unit", "wlcss-stream", {256, 512, 1024}, {8, 32}},

    // Work-items that share one list or one polygon, and all work-items in their group. Intel's CPU
    // runtime vectorises across a group of 8 or more, which makes this kernel four times slower.
    {"isochrone.team", "isochrone", {32, 8, 16, 64}, {1}},
    {"isochrone.largest_team", "isochrone-window-127", {256, 64, 128}, {1}},
    {"isochrone.masks_group", "isochrone", {64, 128, 256}, {4, 1, 64}},
    // Loads of four entries that each member of a team has under way.
    {"isochrone.loads", "isochrone", {2, 1, 3, 5}, {1}},
    // Cells below one another that a work-item smooths.
    {"isochrone.cells", "isochrone", {3, 1, 2, 4}, {1, 2}},
    {"isochrone.group_x", "isochrone", {32, 16, 64}, {64, 16}},
    {"isochrone.group_y", "isochrone", {4, 2, 8}, {4, 1, 16}},
};

} // namespace

std::span<const TuningRow> tuning_table() {
    return tuning_rows;
}

} // namespace powertrain::runtime
