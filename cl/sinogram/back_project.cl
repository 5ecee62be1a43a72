// Back-projection. A work-group owns a tile of pixels in PLANES x LANES slices, and takes the
// angles a BATCH at a time. For each it copies the WINDOW of columns that the tile can see to local
// memory, with the slices side by side: where a pixel falls on the detector is then worked out once
// for all of them, and one load serves LANES.
//
// A work-item keeps PIXELS_X x PIXELS_Y pixels in registers, and has BLOCKS_X x BLOCKS_Y such
// blocks.

#include "sinogram/stack.cl"

#define TILE_X (GROUP_X * PIXELS_X * BLOCKS_X)
#define TILE_Y (GROUP_Y * PIXELS_Y * BLOCKS_Y)
#define BLOCKS (BLOCKS_X * BLOCKS_Y)
#define ACROSS(name) CAT(name, PIXELS_X)

// A window ends in two zeros, which the pixels that miss the detector read.
#define SEEN (WINDOW - 2)

typedef struct __attribute__((aligned(16))) {
    float cosine;
    float sine;
    float miss;       // The position that leads to the zeros.
    int first_column; // Of the window.
} View;

typedef struct {
    Floats windows[BATCH][PLANES][WINDOW];
    View views[BATCH];
} Batch;

typedef struct {
    Floats pixel[PIXELS_Y][PIXELS_X][PLANES];
} Block;

// A value for each pixel in a row of a block.
typedef union {
    ACROSS(float) all;
    float pixel[PIXELS_X];
} Across;

// `rays` holds the cosine, the sine and the weight of each angle. `centre` is the tile's.
INLINE void load_batch(__local Batch* batch, __global const float* rows, long2 steps,
                       __global const float4* rays, int count, float axis, float2 centre, int width,
                       int slices) {
    for (uint index = index_in_group(); index < (uint)count * WINDOW; index += GROUP_SIZE) {
        const uint angle = index / WINDOW;
        const uint place = index % WINDOW;
        const float4 ray = rays[angle];
        const int first =
            (int)floor(axis + centre.x * ray.x - centre.y * ray.y - 0.5f * (SEEN - 2));
        const int column = first + (int)place;
        const bool exists = place < SEEN && column >= 0 && column < width;
        __global const float* source = rows + angle * steps.y + column;
        UNROLLED(plane, PLANES) {
            Lanes values;
            UNROLLED(lane, LANES) {
                values.lane[lane] = exists && plane * LANES + lane < slices ? *source : 0.0f;
                source += steps.x;
            }
            batch->windows[angle][plane][place] = ray.z * values.all;
        }
        if (place == 0) {
            batch->views[angle] = (View){ray.x, ray.y, (float)(first + SEEN), first};
        }
    }
}

// Adds one angle to a row of a block, whose pixels fall on these positions of the detector.
INLINE void add_view(Floats sums[PIXELS_X][PLANES], __local const Floats windows[PLANES][WINDOW],
                     View view, ACROSS(float) position, float last) {
    // As unsigned integers, negative floats lie above all others.
    position = ACROSS(as_uint)(position) <= as_uint(last) ? position : (ACROSS(float))view.miss;
    const ACROSS(int) column = ACROSS(convert_int)(position);
    const ACROSS(float) share = position - ACROSS(convert_float)(column);
    const Across places = {ACROSS(as_float)(column - view.first_column)};
    const Across lower = {1.0f - share};
    const Across upper = {share};
    UNROLLED(i, PIXELS_X) {
        UNROLLED(plane, PLANES) {
            __local const Floats* pair = windows[plane] + as_uint(places.pixel[i]);
            sums[i][plane] += lower.pixel[i] * pair[0];
            sums[i][plane] += upper.pixel[i] * pair[1];
        }
    }
}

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
            const Lanes sums = {block.pixel[j][i][slice / LANES]};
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
INLINE Block with_batch(Block block, __local const Batch* batch, int count, float2 corner,
                        float axis, int width) {
    Across across;
    UNROLLED(i, PIXELS_X) {
        across.pixel[i] = corner.x + (float)(i * GROUP_X);
    }
    for (int angle = 0; angle < count; ++angle) {
        const View view = batch->views[angle];
        UNROLLED(j, PIXELS_Y) {
            const float start = axis - (corner.y + (float)(j * GROUP_Y)) * view.sine;
            add_view(block.pixel[j], batch->windows[angle], view, start + across.all * view.cosine,
                     (float)(width - 1));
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
        blocks[block] = (Block){{{{0.0f}}}};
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
