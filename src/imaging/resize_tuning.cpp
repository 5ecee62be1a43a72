#include "runtime/tuning.hpp"

std::span<const powertrain::runtime::TuningRow> powertrain::runtime::resize_tuning() {
    static const TuningRow rows[] = {
        {"resize.group_x", "resize-yolo", {128, 32, 64, 256}, {1}},
        {"resize.group_y", "resize-yolo", {1, 2, 4}, {1}},
        {"resize.lanes", "resize-yolo", {1}, {8, 4}},
        {"resize.rows", "resize-yolo", {2, 1, 4}, {32, 8}},
        {"resize.passes", "resize-yolo", {1, 2}, {128, 32}},
        {"resize.light_rows", "resize-yolo-grey", {4, 2, 8}, {32, 8}},
        {"resize.filter_group", "resize-antialias", {128, 32, 64, 256}, {16, 4, 64}},
        {"resize.filter_unrolls", "resize-antialias", {4, 2, 3, 5}, {2}},
        {"resize.filter_prefetches", "resize-antialias", {1, 0}, {0}},
        {"resize.filter_registers", "resize-antialias", {80, 64, 96, 128}, {255}},
        {"resize.filter_bands", "resize-antialias", {24, 6, 12, 48}, {64, 16}},
        {"resize.fixed_group", "resize-model", {128, 32, 64}, {1}},
        {"resize.fixed_quads", "resize-model", {2, 1}, {1}},
        {"resize.fixed_prefetches", "resize-model", {1, 0}, {0}},
        {"resize.fixed_registers", "resize-model", {96, 64, 80, 128}, {255}},
        {"resize.fixed_passes", "resize-model", {1}, {32, 16}},
        {"resize.fixed_bands", "resize-model", {10, 4, 5, 6, 8, 12, 16, 20}, {4, 8}},
        {"resize.table_group", "resize-boxes", {128, 64, 256}, {1}},
        {"resize.emulates_doubles", "resize-boxes", {0, 1}, {0}},
        {"resize.warp_rows", "resize-warp", {4, 1, 2, 8}, {16, 4}},
    };
    return rows;
}
