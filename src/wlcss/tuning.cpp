#include "runtime/tuning.hpp"

std::span<const powertrain::runtime::TuningRow> powertrain::runtime::wlcss_tuning() {
    static const TuningRow rows[] = {
        // Parameter sets in a work-item, or streams where the sets are too few.
        {"wlcss.set_lanes", "wlcss-train", {2, 1, 4}, {16, 8}},
        {"wlcss.stream_lanes", "wlcss-stream", {1, 2}, {16, 8}},
        // Samples in a tile.
        {"wlcss.columns", "wlcss-train", {24, 16, 32}, {8, 4, 16}},
        // Whether to score in floats where that is exact.
        {"wlcss.floats", "wlcss-train", {1, 0}, {0, 1}},
        // Whether to score in 16 bits where that is exact: 1 on a device that is known to have
        // instructions for pairs, 2 on any. Then the lanes, of two sets each, and the tile.
        {"wlcss.pairs", "wlcss-grid", {1, 2, 0}, {1, 0}},
        {"wlcss.pair_lanes", "wlcss-grid", {4, 2, 1}, {8, 4}},
        {"wlcss.pair_columns", "wlcss-grid", {24, 16, 20, 32}, {8, 16}},
        // Whether to sort the sets so that those of a work-item share one comparison.
        {"wlcss.sort_sets", "wlcss-grid", {1, 0}, {0}},
        {"wlcss.group", "wlcss-train", {128, 64, 256}, {1}},
        // Work-items for each compute unit: in a launch, and when streams are cut into pieces.
        {"wlcss.items_per_unit", "wlcss-ragged", {6144, 1536, 3072}, {16, 64}},
        {"wlcss.pieces_per_unit", "wlcss-stream", {256, 512, 1024}, {8, 32}},
    };
    return rows;
}
