// How a GPU does a tile: its work-items share the rows, and move whole words.

// A work-item makes whole words: RUN pixels at a time.
#define RUN (PIXEL_BYTES % 4 == 0 ? 1 : PIXEL_BYTES % 2 == 0 ? 2 : 4)
#define RUN_SAMPLES (RUN * CHANNELS)
#define MAX_WORDS (RUN * PIXEL_BYTES / 4)
#define ROW_STEP ((GROUP_Y + 3) / 4 * 4)

#include "imaging/raster_access.cl"
#include "imaging/transform_box.cl"

// A work-item goes down one column of quads.
INLINE void load_box(Box box, __global const SAMPLE* image, ulong row_stride) {
    const int columns = min(BOX_QUADS, GROUP_SIZE);
    const int row_step = GROUP_SIZE / columns;
    const int first_row = index_in_group() / columns;
    const int rows = first_row < row_step ? box.size.y : 0;
    for (int quad = index_in_group() % columns; quad * QUAD_SAMPLES < box.size.x * CHANNELS;
         quad += columns) {
        const int first = box.corner.x * CHANNELS + quad * QUAD_SAMPLES;
        const bool loads_whole =
            first >= 0 && first + 2 * QUAD_SAMPLES <= box.source_size.x * CHANNELS;
        const uint whole_rows = loads_whole ? box.source_size.y : 0;
        ulong from = (box.corner.y + first_row) * row_stride + first;
        // Without a branch in the loop, several loads are under way at once. AMD's compiler runs
        // out of scalar registers for that.
        if (TARGET_PTX && loads_whole && box.corner.y >= 0 &&
            box.corner.y + box.size.y <= box.source_size.y) {
#pragma unroll 3
            for (int row = first_row; row < rows; row += row_step, from += row_step * row_stride) {
                vstore4(load_unaligned(image + from, 16), quad, box.words + row * box.pitch);
            }
            continue;
        }
        for (int row = first_row; row < rows; row += row_step, from += row_step * row_stride) {
            const int y = box.corner.y + row;
            vstore4((uint)y < whole_rows ? load_unaligned(image + from, 16)
                                         : load_edge_quad(box, image, row_stride, first, y),
                    quad, box.words + row * box.pitch);
        }
    }
}

// All taps are loaded first, since the branches for nodata would keep the loads from overlapping.
INLINE void gather_run(Box box, long2 position, long2 step, uint* words) {
    Positions at[RUN];
    Value taps[RUN_SAMPLES][4];
    UNROLLED(i, RUN) {
        // By field: Mesa 25 loses a whole structure that is assigned into an array.
        at[i].x = whole(position.x);
        at[i].y = whole(position.y);
        at[i].across = (uint)position.x;
        at[i].down = (uint)position.y;
        position += step;
        const uint below = box.pitch * SAMPLES_PER_WORD;
        __local const SAMPLE* first =
            (__local const SAMPLE*)box.words + (at[i].y * below + at[i].x * CHANNELS);
        UNROLLED(channel, CHANNELS) {
            UNROLLED(tap, 4) {
                taps[i * CHANNELS + channel][tap] =
                    first[channel + LINEAR * (tap / 2 * below + tap % 2 * CHANNELS)];
            }
        }
    }
    UNROLLED(i, RUN_SAMPLES) {
        append_sample(
            words, i,
            sample_from(box, at[i / CHANNELS], taps[i][0], taps[i][1], taps[i][2], taps[i][3]));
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

INLINE void make_tile(Box box, long4 map, __global SAMPLE* image, ulong row_stride, int2 size,
                      int2 tile) {
    const int rows = min(TILE_Y, size.y - tile.y);
    uint words[MAX_WORDS] = {0};
#pragma unroll
    for (uint i = 0; i < RUN_SAMPLES; ++i) {
        append_sample(words, i, box.fill);
    }
    // Each row's tiles move left onto a word boundary, and rows ROW_STEP apart move alike.
    for (int first_y = get_local_id(1); first_y < ROW_STEP; first_y += GROUP_Y) {
        const ulong row = (tile.y + first_y) * row_stride + tile.x * CHANNELS;
        const int shift = pixels_past_word(image + row);
        for (int run = get_local_id(0); run < TILE_X / RUN; run += GROUP_X) {
            const int x = run * RUN - shift;
            long2 position = source_position(map, x, first_y);
            __global SAMPLE* to = image + (row + x * CHANNELS);
            for (int y = first_y; y < rows; y += ROW_STEP) {
                if (sees_source(box)) {
                    gather_run(box, position, step_right(map), words);
                }
                store_run(to, words, tile.x + x, size.x);
                position += map.wz * ROW_STEP;
                to += row_stride * ROW_STEP;
            }
        }
    }
}
