// Back-projection. A work-group owns a tile of pixels in PLANES x LANES slices, and takes the
// angles a BATCH at a time. For each it copies the WINDOW of columns that the tile can see to local
// memory, with the slices side by side: where a pixel falls on the detector is then worked out once
// for all of them, and one load serves LANES.
//
// A work-item keeps PIXELS_X x PIXELS_Y pixels in registers, and has BLOCKS_X x BLOCKS_Y such
// blocks. With QUADS, its pixels are neighbours in fours.

#include "sinogram/view_taps.cl"
#if QUADS
#include "sinogram/view_quads.cl"
#endif

#define TILE_X (GROUP_X * PIXELS_X * BLOCKS_X)
#define TILE_Y (GROUP_Y * PIXELS_Y * BLOCKS_Y)
#define BLOCKS (BLOCKS_X * BLOCKS_Y)

// The column or row of a block's pixel `index`, along an axis with `items` in a group. A quad is
// flipped (1) or not (0), so that its first pixel falls furthest left under the launch's angles.
INLINE int pixel_along(int corner, int index, int items, int flip) {
    return corner + (QUADS ? index / 2 * 2 * items + ((index % 2) ^ flip) : index * items);
}

typedef struct {
    RowSums rows[PIXELS_Y];
#if QUADS
    Floats common[PIXELS_Y / 2][PIXELS_X / 2][PLANES];
#endif
} Block;

// By vector, since Mesa miscompiles a struct that is assigned into a private array.
INLINE void copy_block(Block* to, const Block* from) {
    UNROLLED(index, PIXELS_Y * PLANES) {
        const int j = index / PLANES;
        const int plane = index % PLANES;
#if PIXELS_IN_LANES
        to->rows[j].all[plane] = from->rows[j].all[plane];
#else
        UNROLLED(i, PIXELS_X) {
            to->rows[j].pixel[plane][i] = from->rows[j].pixel[plane][i];
#if QUADS
            to->common[j / 2][i / 2][plane] = from->common[j / 2][i / 2][plane];
#endif
        }
#endif
    }
}

// Writes a block to the slices, on top of what they hold if `adding`.
INLINE void store_block(const Block* block, __global float* out, long2 steps, int2 corner,
                        int2 flips, int2 size, int slices, bool adding) {
    UNROLLED(index, PIXELS_Y * PIXELS_X) {
        const int i = index % PIXELS_X;
        const int j = index / PIXELS_X;
        const int2 at = (int2)(pixel_along(corner.x, i, GROUP_X, flips.x),
                               pixel_along(corner.y, j, GROUP_Y, flips.y));
        const int count = (uint)at.x < (uint)size.x && (uint)at.y < (uint)size.y ? slices : 0;
        __global float* pixel = out + at.y * steps.y + at.x;
        float earlier[PLANES * LANES];
        UNROLLED(slice, PLANES * LANES) {
            earlier[slice] = adding && slice < count ? pixel[slice * steps.x] : 0.0f;
        }
        UNROLLED(slice, PLANES * LANES) {
            Lanes sums = {block->rows[j].pixel[slice / LANES][i]};
#if QUADS
            sums.all += block->common[j / 2][i / 2][slice / LANES];
#endif
            if (slice < count) {
                pixel[slice * steps.x] = earlier[slice] + sums.lane[slice % LANES];
            }
        }
    }
}

// Eight work-items read local memory together. As 4 x 2 quads they span at most eight columns, and
// so never meet in a bank.
INLINE int2 place_in_group(void) {
#if QUADS && GROUP_X >= 4 && GROUP_Y >= 2
    const uint item = index_in_group();
    return (int2)(item % 4 + item / 8 % (GROUP_X / 4) * 4, item / 4 % 2 + item / (2 * GROUP_X) * 2);
#else
    return (int2)(get_local_id(0), get_local_id(1));
#endif
}

// The first pixel of one of this work-item's blocks.
INLINE int2 corner_of(int2 tile, int block) {
    return tile + place_in_group() * (QUADS ? 2 : 1) +
           (int2)(block % BLOCKS_X * GROUP_X * PIXELS_X, block / BLOCKS_X * GROUP_Y * PIXELS_Y);
}

// A block's columns and rows, from the centre of the slice.
typedef struct {
    Across x;
    float y[PIXELS_Y];
} Places;

INLINE Places places_of(int2 corner, int2 flips, float2 middle) {
    Places places;
    UNROLLED(i, PIXELS_X) {
        places.x.lane[i] = (float)pixel_along(corner.x, i, GROUP_X, flips.x) - middle.x;
    }
    UNROLLED(j, PIXELS_Y) {
        places.y[j] = (float)pixel_along(corner.y, j, GROUP_Y, flips.y) - middle.y;
    }
    return places;
}

// Where row j of a block falls on the detector.
INLINE Across positions_of_row(View view, Places places, float axis, int j) {
    const float start = fma(places.y[j], -view.sine, axis);
    const Across positions = {fma(places.x.all, (ACROSS(float))view.cosine, (ACROSS(float))start)};
    return positions;
}

#if QUADS
INLINE void add_view_to_quads(Block* block, __local const Batch* batch, int angle, View view,
                              Places places, float axis, bool near_edge, int width) {
    UNROLLED(down, PIXELS_Y / 2) {
        const Across upper = positions_of_row(view, places, axis, 2 * down);
        const Across lower = positions_of_row(view, places, axis, 2 * down + 1);
        UNROLLED(across, PIXELS_X / 2) {
            add_quad(block->rows + 2 * down, block->common[down][across], 2 * across,
                     batch->windows[angle], view, upper, lower, near_edge, width);
        }
    }
}
#else
INLINE void add_view_to_block(Block* block, __local const Batch* batch, int angle, View view,
                              Places places, float axis, bool near_edge, bool side_by_side,
                              int width) {
    UNROLLED(j, PIXELS_Y) {
        const Across positions = positions_of_row(view, places, axis, j);
#if PIXELS_IN_LANES
        if (side_by_side) {
            const float least = fma(view.cosine < 0.0f ? places.x.lane[7] : places.x.lane[0],
                                    view.cosine, fma(places.y[j], -view.sine, axis));
            add_side_by_side(&block->rows[j], batch->windows[angle], view, positions, (int)least,
                             near_edge, width);
            continue;
        }
#endif
        add_pixel_by_pixel(&block->rows[j], batch->windows[angle], view, positions, near_edge,
                           width);
    }
}
#endif

// Where a GPU shares a pixel's test among slices, a second loop without it would only take
// registers.
#define SKIPS_EDGE_TEST_INSIDE (LANES == 1 || GROUP_SIZE == 1)

INLINE void add_batch(Block* stored, __local const Batch* batch, int count, Places places,
                      float axis, int width) {
    Block block;
    copy_block(&block, stored);
    for (int angle = 0; angle < count; ++angle) {
        const View view = batch->views[angle];
#if QUADS
        if (view.sight == sees_the_inside) {
            add_view_to_quads(&block, batch, angle, view, places, axis, false, width);
        } else if (view.sight == sees_an_edge) {
            add_view_to_quads(&block, batch, angle, view, places, axis, true, width);
        }
#else
        if (view.sight == sees_nothing) {
            continue;
        }
        // Above this cosine, rounding might spread eight neighbours over nine columns.
        const float steepest = 1.0f - (float)(width + WINDOW) * 0x1p-25f;
        if (PIXELS_IN_LANES && fabs(view.cosine) > steepest) {
            add_view_to_block(&block, batch, angle, view, places, axis, true, false, width);
        } else if (SKIPS_EDGE_TEST_INSIDE && view.sight == sees_the_inside) {
            add_view_to_block(&block, batch, angle, view, places, axis, false, true, width);
        } else {
            add_view_to_block(&block, batch, angle, view, places, axis, true, true, width);
        }
#endif
    }
    copy_block(stored, &block);
}

// Adds the rays [span.x, span.y), which lie in one quadrant, to `out`, and overwrites it if they
// are the first. `middle` is the centre of the slice, in the pixels of `out`. Tiles start `lead`
// pixels before it, so that a region has the quads, and the bits, of the whole.
KERNEL void back_project(STACK(const float, in), STACK(float, out), __global const float4* rays,
                         int2 span, int2 flips, float axis, int width, int2 size, float2 middle,
                         int2 lead, int slices) {
    const int2 tile = (int2)(group_index(0) * TILE_X, group_index(1) * TILE_Y) - lead;
    const int first_slice = (int)get_global_id(2) * PLANES * LANES;
    const int own_slices = slices - first_slice;
    const float2 centre = convert_float2(tile) + 0.5f * (float2)(TILE_X - 1, TILE_Y - 1) - middle;

    const Block zeros = {.rows = {{{{0.0f}}}}};
    Block blocks[BLOCKS];
    for (int block = 0; block < BLOCKS; ++block) {
        copy_block(&blocks[block], &zeros);
    }
    __local Batch batch;
    for (int first = span.x; first < span.y; first += BATCH) {
        const int count = min(BATCH, span.y - first);
        load_batch(&batch, ROW(in, first_slice, 0), in_steps, rays + first, count, axis, centre,
                   width, own_slices);
        SYNCHRONISE();
        for (int block = 0; block < BLOCKS; ++block) {
            add_batch(&blocks[block], &batch, count,
                      places_of(corner_of(tile, block), flips, middle), axis, width);
        }
        SYNCHRONISE();
    }
    for (int block = 0; block < BLOCKS; ++block) {
        store_block(&blocks[block], ROW(out, first_slice, 0), out_steps, corner_of(tile, block),
                    flips, size, own_slices, span.x > 0);
    }
}
