#include "runtime/tuning.hpp"

std::span<const powertrain::runtime::TuningRow> powertrain::runtime::raster_tuning() {
    static const TuningRow rows[] = {
        // The source bytes that a work-item halves in registers; 0 leaves all the work to strips.
        {"downsample.block_bytes", "pyramid", {256, 64, 512}, {0}},
        {"downsample.strip_width", "pyramid", {8, 2}, {8192, 1024, 32768}},
        {"downsample.lanes", "pyramid", {1}, {16, 1}},
        {"downsample.group_x", "pyramid", {64, 32, 128, 256}, {1}},
        {"downsample.group_y", "pyramid", {2, 1, 4}, {4, 1, 16}},
        // The vectors that a work-item makes where pixels have weights.
        {"raster.weighted_run", "overview", {1}, {64, 16, 256}},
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
    };
    return rows;
}
