#include "runtime/tuning.hpp"

std::span<const powertrain::runtime::TuningRow> powertrain::runtime::resize_tuning() {
    static const TuningRow rows[] = {
        {"resize.group_x", "resize-yolo", {64, 32, 128, 256}, {1}},
        {"resize.group_y", "resize-yolo", {1, 2, 4}, {1}},
        {"resize.lanes", "resize-yolo", {1}, {8, 4}},
        // A GPU's rows divide 16, to which the tables are filled up.
        {"resize.rows", "resize-yolo", {2, 1, 4}, {32, 8}},
        {"resize.passes", "resize-yolo", {1, 2}, {128, 32}},
        {"resize.light_rows", "resize-yolo-grey", {4, 2, 8}, {32, 8}},
        {"resize.filter_group", "resize-antialias", {128, 32, 64, 256}, {16, 4, 64}},
        {"resize.filter_unrolls", "resize-antialias", {5, 2, 3, 4}, {2}},
        {"resize.filter_prefetches", "resize-antialias", {1, 0}, {0}},
        {"resize.filter_registers", "resize-antialias", {80, 64, 96, 128}, {255}},
        {"resize.filter_bands", "resize-antialias", {24, 12, 48, 96}, {64, 16}},
        {"resize.fixed_group", "resize-model", {128, 32, 64, 256}, {1}},
        {"resize.fixed_quads", "resize-model", {2, 1}, {1}},
        {"resize.fixed_prefetches", "resize-model", {1, 0}, {0}},
        {"resize.fixed_registers", "resize-model", {128, 96, 168}, {255}},
        {"resize.fixed_passes", "resize-model", {1}, {32, 16}},
        {"resize.fixed_bands", "resize-model", {8, 4, 6, 12, 16, 24}, {4, 8}},
        {"resize.tiles", "resize-model", {1, 0}, {0, 2}},
        {"resize.table_group", "resize-boxes", {128, 64, 256}, {1}},
        {"resize.emulates_doubles", "resize-boxes", {0, 1}, {0}},
        {"resize.warp_rows", "resize-warp", {4, 1, 2, 8}, {16, 4}},
    };
    return rows;
}
