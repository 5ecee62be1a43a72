#include "runtime/tuning.hpp"

std::span<const powertrain::runtime::TuningRow> powertrain::runtime::isochrone_tuning() {
    static const TuningRow rows[] = {
        // Work-items that share one list or one polygon, and all work-items in their group. Intel's
        // CPU runtime vectorises across a group of 8 or more, which makes this kernel four times
        // slower.
        {"isochrone.team", "isochrone", {32, 8, 16, 64}, {1}},
        {"isochrone.largest_team", "isochrone-window-127", {256, 64, 128}, {1}},
        {"isochrone.masks_group", "isochrone", {64, 128, 256}, {4, 1, 64}},
        {"isochrone.ids_group", "isochrone-whole", {64, 128, 256}, {1}},
        // Loads of four entries that each member of a team has under way.
        {"isochrone.loads", "isochrone", {2, 1, 3, 5}, {1}},
        // Cells below one another that a work-item smooths.
        {"isochrone.cells", "isochrone", {3, 1, 2, 4}, {1, 2}},
        {"isochrone.group_x", "isochrone", {32, 16, 64}, {64, 16}},
        {"isochrone.group_y", "isochrone", {4, 2, 8}, {4, 1, 16}},
        // A search's work-group, those of it who share a node, and the origins that each holds.
        {"access.group", "access-streets", {256, 128, 512}, {1}},
        {"access.raster_group", "access-raster", {128, 64, 256}, {1}},
        {"access.team", "access-streets", {8, 4}, {1}},
        {"access.vector", "access-streets", {4, 8}, {16, 8}},
        // Searches in one launch, for each compute unit.
        {"access.searches", "access-raster", {32, 8, 16}, {16, 4, 64}},
    };
    return rows;
}
