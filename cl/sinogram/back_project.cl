// Back-projection. A work-group owns a tile of pixels in PLANES x LANES slices, and takes the
// angles a BATCH at a time. For each it copies the WINDOW of columns that the tile can see to local
// memory, with the slices side by side: where a pixel falls on the detector is then worked out once
// for all of them, and one load serves LANES.
//
// A work-item keeps PIXELS_X x PIXELS_Y pixels in registers, and has BLOCKS_X x BLOCKS_Y such
// blocks.

#include "sinogram/view_taps.cl"

#define TILE_X (GROUP_X * PIXELS_X * BLOCKS_X)
#define TILE_Y (GROUP_Y * PIXELS_Y * BLOCKS_Y)
#define BLOCKS (BLOCKS_X * BLOCKS_Y)

typedef struct {
    RowSums rows[PIXELS_Y];
} Block;

// Writes a block to the slices, on top of what they hold if `adding`.
INLINE void store_block(Block block, __global float* out, long2 steps, int2 corner, int size,
                        int slices, bool adding) {
    UNROLLED(index, PIXELS_Y * PIXELS_X) {
        const int i = index % PIXELS_X;
        const int j = index / PIXELS_X;
        const int2 at = corner + (int2)(i * GROUP_X, j * GROUP_Y);
        const int count = at.x < size && at.y < size ? slices : 0;
        __global float* pixel = out + at.y * steps.y + at.x;
        float earlier[PLANES * LANES];
        UNROLLED(slice, PLANES * LANES) {
            earlier[slice] = adding && slice < count ? pixel[slice * steps.x] : 0.0f;
        }
        UNROLLED(slice, PLANES * LANES) {
            const Lanes sums = {block.rows[j].pixel[slice / LANES][i]};
            if (slice < count) {
                pixel[slice * steps.x] = earlier[slice] + sums.lane[slice % LANES];
            }
        }
    }
}

// The first pixel of one of this work-item's blocks.
INLINE int2 corner_of(int2 tile, int block) {
    return tile + (int2)(get_local_id(0), get_local_id(1)) +
           (int2)(block % BLOCKS_X * GROUP_X * PIXELS_X, block / BLOCKS_X * GROUP_Y * PIXELS_Y);
}

// `corner` is measured from the centre of the slice.
INLINE void add_view_to_block(Block* block, __local const Batch* batch, int angle, View view,
                              float2 corner, float axis, bool near_edge, bool side_by_side,
                              int width) {
    Across across;
    UNROLLED(i, PIXELS_X) {
        across.lane[i] = corner.x + (float)(i * GROUP_X);
    }
    UNROLLED(j, PIXELS_Y) {
        const float start = fma(corner.y + (float)(j * GROUP_Y), -view.sine, axis);
        const Across positions = {
            fma(across.all, (ACROSS(float))view.cosine, (ACROSS(float))start)};
#if PIXELS_IN_LANES
        if (side_by_side) {
            const float least =
                fma(corner.x + (view.cosine < 0.0f ? 7.0f : 0.0f), view.cosine, start);
            add_side_by_side(&block->rows[j], batch->windows[angle], view, positions, (int)least,
                             near_edge, width);
            continue;
        }
#endif
        add_pixel_by_pixel(&block->rows[j], batch->windows[angle], view, positions, near_edge,
                           width);
    }
}

// Where a GPU shares a pixel's test among slices, a second loop without it would only take
// registers.
#define SKIPS_EDGE_TEST_INSIDE (LANES == 1 || GROUP_SIZE == 1)

INLINE Block with_batch(Block block, __local const Batch* batch, int count, float2 corner,
                        float axis, int width) {
    // Above this cosine, rounding might spread eight neighbours over nine columns.
    const float steepest = 1.0f - (float)(width + WINDOW) * 0x1p-25f;
    for (int angle = 0; angle < count; ++angle) {
        const View view = batch->views[angle];
        if (view.sight == sees_nothing) {
            continue;
        }
        if (PIXELS_IN_LANES && fabs(view.cosine) > steepest) {
            add_view_to_block(&block, batch, angle, view, corner, axis, true, false, width);
        } else if (SKIPS_EDGE_TEST_INSIDE && view.sight == sees_the_inside) {
            add_view_to_block(&block, batch, angle, view, corner, axis, false, true, width);
        } else {
            add_view_to_block(&block, batch, angle, view, corner, axis, true, true, width);
        }
    }
    return block;
}

// Adds the angles [span.x, span.y) to `out`, which it overwrites if they are the first.
KERNEL void back_project(STACK(const float, in), STACK(float, out), __global const float4* rays,
                         int2 span, float axis, int width, int size, int slices) {
    const int2 tile = (int2)(group_index(0) * TILE_X, group_index(1) * TILE_Y);
    const int first_slice = (int)get_global_id(2) * PLANES * LANES;
    const int own_slices = slices - first_slice;
    const float middle = 0.5f * (float)(size - 1);
    const float2 centre = convert_float2(tile) + 0.5f * (float2)(TILE_X - 1, TILE_Y - 1) - middle;

    Block blocks[BLOCKS];
    for (int block = 0; block < BLOCKS; ++block) {
        blocks[block] = (Block){{{{{0.0f}}}}};
    }
    __local Batch batch;
    for (int first = span.x; first < span.y; first += BATCH) {
        const int count = min(BATCH, span.y - first);
        load_batch(&batch, ROW(in, first_slice, first), in_steps, rays + first, count, axis, centre,
                   width, own_slices);
        SYNCHRONISE();
        for (int block = 0; block < BLOCKS; ++block) {
            blocks[block] =
                with_batch(blocks[block], &batch, count,
                           convert_float2(corner_of(tile, block)) - middle, axis, width);
        }
        SYNCHRONISE();
    }
    for (int block = 0; block < BLOCKS; ++block) {
        store_block(blocks[block], ROW(out, first_slice, 0), out_steps, corner_of(tile, block),
                    size, own_slices, span.x > 0);
    }
}
