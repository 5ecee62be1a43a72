// Turns an image through local memory. A work-group copies the box of source pixels under a TILE x
// TILE piece of the output, with the fill where the source ends, and gathers from that without a
// bounds check. The host sizes the box (BOX_ROWS of BOX_QUADS x 16 bytes, PITCH words apart), and
// with nodata uses this kernel only if that is also the fill.

// A work-item makes whole words: RUN pixels at a time.
#define RUN (PIXEL_BYTES % 4 == 0 ? 1 : PIXEL_BYTES % 2 == 0 ? 2 : 4)
#define RUN_SAMPLES (RUN * CHANNELS)
#define MAX_WORDS (RUN * PIXEL_BYTES / 4)
#define QUAD_SAMPLES (16 / SAMPLE_BYTES)
#define ROW_STEP ((GROUP_Y + 3) / 4 * 4)

#include "imaging/raster_words.cl"
#include "imaging/transform_blend.cl"

// The 16 bytes from sample `first` of row `y`, some or all of which lie outside.
INLINE uint4 load_edge_quad(__global const SAMPLE* image, ulong row_stride, int2 size, int first,
                            int y, Value fill) {
    uint words[4];
#pragma unroll
    for (int i = 0; i < QUAD_SAMPLES; ++i) {
        const bool exists = is_inside(first + i, y, (int2)(size.x * CHANNELS, size.y));
        append_sample(words, i, exists ? image[y * row_stride + first + i] : fill);
    }
    return (uint4)(words[0], words[1], words[2], words[3]);
}

// A work-item goes down one column of quads.
INLINE void load_box(__global const SAMPLE* image, ulong row_stride, int2 size, int2 corner,
                     int2 box_size, Value fill, __local uint* box) {
    const int columns = min(BOX_QUADS, GROUP_SIZE);
    const int row_step = GROUP_SIZE / columns;
    const int first_row = index_in_group() / columns;
    const int rows = first_row < row_step ? box_size.y : 0;
    for (int quad = index_in_group() % columns; quad * QUAD_SAMPLES < box_size.x * CHANNELS;
         quad += columns) {
        const int first = corner.x * CHANNELS + quad * QUAD_SAMPLES;
        const bool loads_whole = first >= 0 && first + 2 * QUAD_SAMPLES <= size.x * CHANNELS;
        const uint whole_rows = loads_whole ? size.y : 0;
        ulong from = (corner.y + first_row) * row_stride + first;
        for (int row = first_row; row < rows; row += row_step, from += row_step * row_stride) {
            const int y = corner.y + row;
            vstore4((uint)y < whole_rows ? load_unaligned(image + from)
                                         : load_edge_quad(image, row_stride, size, first, y, fill),
                    quad, box + row * PITCH);
        }
    }
}

INLINE void gather_run(__local const uint* box, long2 position, long2 step, Value nodata,
                       uint* words) {
#pragma unroll
    for (uint i = 0; i < RUN; ++i, position += step) {
        const uint below = PITCH * SAMPLES_PER_WORD;
        __local const SAMPLE* tap =
            (__local const SAMPLE*)box + (whole(position.y) * below + whole(position.x) * CHANNELS);
#pragma unroll
        for (uint channel = 0; channel < CHANNELS; ++channel, ++tap) {
            append_sample(words, i * CHANNELS + channel,
                          LINEAR ? blend(tap[0], tap[CHANNELS], tap[below], tap[below + CHANNELS],
                                         (uint)position.x, (uint)position.y, nodata)
                                 : tap[0]);
        }
    }
}

// How many pixels before `pixel` the last word boundary between two pixels lies.
INLINE int pixels_past_word(__global const SAMPLE* pixel) {
    const uint bytes = MISALIGNMENT(pixel, 4);
    return RUN == 4 ? bytes * PIXEL_BYTES % 4 : RUN == 2 ? bytes / 2 : 0;
}

// `x` is where `out` lies in a row of `width` pixels.
INLINE void store_run(__global SAMPLE* out, const uint* words, int x, int width) {
    if (x >= 0 && x + RUN <= width) {
        store_samples(out, words, RUN_SAMPLES);
    } else {
        store_part(out, words, RUN_SAMPLES, -x * CHANNELS, (width - x) * CHANNELS);
    }
}

// `box_offset` leads from the position of a tile's first pixel to the least position in the tile.
KERNEL void transform_tiles(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                            int2 out_size, long4 map, Parameter fill, Parameter nodata,
                            long2 box_offset, int2 box_size) {
    __local uint box[BOX_ROWS * PITCH];
    const int left = group_index(0) * TILE;
    const int top = group_index(1) * TILE;
    const long2 least = source_position(map, left, top) + box_offset;
    const int2 corner = (int2)(whole(least.x), whole(least.y));
    const bool sees_source = corner.x + box_size.x > 0 && corner.x < source_size.x &&
                             corner.y + box_size.y > 0 && corner.y < source_size.y;
    if (sees_source) {
        load_box(THIS_IMAGE(source), source_row_stride, source_size, corner, box_size, fill, box);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // From here on, positions count from the box's corner and pixels from the tile's.
    map.xy = (least & 0xffffffffL) - box_offset;
    const int rows = min(TILE, out_size.y - top);
    uint words[MAX_WORDS] = {0};
#pragma unroll
    for (uint i = 0; i < RUN_SAMPLES; ++i) {
        append_sample(words, i, fill);
    }
    // Each row's tiles move left onto a word boundary, and rows ROW_STEP apart move alike.
    for (int first_y = get_local_id(1); first_y < ROW_STEP; first_y += GROUP_Y) {
        const ulong row = (top + first_y) * out_row_stride + left * CHANNELS;
        const int shift = pixels_past_word(THIS_IMAGE(out) + row);
        for (int run = get_local_id(0); run < TILE / RUN; run += GROUP_X) {
            const int x = run * RUN - shift;
            long2 position = source_position(map, x, first_y);
            __global SAMPLE* to = THIS_IMAGE(out) + (row + x * CHANNELS);
            for (int y = first_y; y < rows; y += ROW_STEP) {
                if (sees_source) {
                    gather_run(box, position, step_right(map), nodata, words);
                }
                store_run(to, words, left + x, out_size.x);
                position += map.wz * ROW_STEP;
                to += out_row_stride * ROW_STEP;
            }
        }
    }
}
