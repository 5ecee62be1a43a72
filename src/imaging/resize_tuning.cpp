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
        {"resize.filter_width", "resize-antialias", {16, 4, 8}, {16, 8}},
    };
    return rows;
}
