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
        // Correction: a work-group takes whole rows at this many angles, in vectors of `lanes`.
        {"sino.correct.lanes", "sino-correct", {4}, {8, 4}},
        {"sino.correct.angles", "sino-correct", {4, 2, 8}, {1, 2}},
        {"sino.correct.group", "sino-correct", {128, 64, 256}, {1}},
        // The kernels before and after it have only one group for each detector row.
        {"sino.correct.row_group", "sino-correct", {512, 256}, {1}},
        {"sino.chebyshev.line", "sino-chebyshev", {256, 128, 64}, {1}},
        {"sino.chebyshev.group", "sino-chebyshev", {128, 256}, {16, 4, 64}},
        {"sino.chebyshev.items", "sino-chebyshev", {16, 8}, {4, 8}},
        // The group of the kernels that give each work-item one place.
        {"sino.plain.group", "sino-stripes", {128, 64, 256}, {16}},
        // Stripes: the work-items that share the sort of a column, a batch in 2^20 pixels, and how
        // many columns a median slides along.
        {"sino.sort.group", "sino-stripes", {128, 64, 256}, {1}},
        {"sino.sort.batch", "sino-stripes", {48, 16}, {4}},
        {"sino.median.stretch", "sino-stripes", {64, 128, 256}, {128, 64, 256}},
        // The columns and the most angles that a group puts back in order, and its size.
        {"sino.unsort.columns", "sino-stripes", {8, 16}, {16, 8, 32}},
        {"sino.unsort.angles", "sino-stripes", {768, 512, 1472}, {8192, 2048}},
        {"sino.unsort.group", "sino-stripes", {256, 128, 512}, {1}},
        // Transforms: the entries that a work-item combines, and the most that share a signal.
        {"sino.fft.radix", "sino-paganin", {16, 8}, {8, 4}},
        {"sino.fft.group", "sino-fourier", {256, 64, 128}, {1}},
        // From this length on, each has a build of its own.
        {"sino.fft.fixed_from", "sino-paganin", {1024, 1U << 20U}, {1U << 20U, 1024}},
        // The group for a signal beyond local memory.
        {"sino.fft.long_group", "sino-fourier-8k", {512, 256}, {1}},
        // The width of the strips between the transforms, and MiB of spectra at a time.
        {"sino.paganin.strip", "sino-paganin", {4, 8}, {1}},
        {"sino.paganin.batch", "sino-paganin", {512, 128}, {8}},
        // Fourier reconstruction: the slices that share its
        // weights where lanes do not, the cells of a group, and MiB of the grid at a time.
        {"sino.fourier.planes", "sino-fourier", {4, 8}, {1}},
        {"sino.fourier.group_x", "sino-fourier", {8, 4}, {1}},
        {"sino.fourier.group_y", "sino-fourier", {16, 8, 32}, {1}},
        {"sino.fourier.band", "sino-fourier", {320, 1280}, {8, 2}},
        // The side of the tile of cells that a work-item fills, or 0 for 2 x 2 of them.
        {"sino.fourier.tile", "sino-fourier", {0}, {16, 32, 64}},
        // Cells this near the origin meet so many rays that a team of work-items shares each.
        {"sino.fourier.centre", "sino-fourier", {96, 48, 128}, {0}},
        // Forward projection: a work-item's rays, and the columns and angles of a group.
        {"sino.project.rays", "sino-project", {1, 2}, {8, 4}},
        {"sino.project.group_x", "sino-project", {16, 32, 8}, {1}},
        {"sino.project.group_y", "sino-project", {16, 8}, {16, 64}},
        // Back-projection: a work-item has lanes x planes slices of pixels_x x pixels_y pixels in
        // registers, and blocks_x of those across and block_rows rows down. One slice leaves room
        // for more rows. With quads, 2 x 2 neighbours share their loads.
        {"sino.fbp.quads", "sino-fbp", {1, 0}, {0}},
        {"sino.fbp.lanes", "sino-fbp", {4}, {8, 4}},
        {"sino.fbp.planes", "sino-fbp", {2, 1}, {1}},
        {"sino.fbp.pixels_x", "sino-fbp", {4, 2}, {8}},
        {"sino.fbp.pixels_y", "sino-fbp", {2, 1, 4}, {1}},
        {"sino.fbp.lone_pixels_y", "sino-fbp-one", {4, 2}, {8, 4}},
        {"sino.fbp.lone_group_x", "sino-fbp-one", {16, 8, 32}, {1}},
        {"sino.fbp.blocks_x", "sino-fbp", {1}, {8, 4}},
        {"sino.fbp.block_rows", "sino-fbp", {1}, {64, 32}},
        {"sino.fbp.group_x", "sino-fbp", {8, 16}, {1}},
        {"sino.fbp.group_y", "sino-fbp", {16, 8}, {1}},
        // Bytes of local memory for the windows of a batch of angles.
        {"sino.fbp.local", "sino-fbp", {32000, 16000}, {48000, 24000}},
        // A launch takes this many angles at most, and about this many times 2^20
        // pixels of the slices.
        {"sino.fbp.angles", "sino-fbp", {1024, 512}, {512, 256}},
        {"sino.fbp.batch", "sino-fbp", {32, 64}, {4}},
    };
    return rows;
}
