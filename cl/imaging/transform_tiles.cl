// Turns an image through local memory. A work-group copies the box of source pixels under a TILE x
// TILE piece of the output, with the fill where the source ends, and gathers from that without a
// bounds check. The host sizes the box (BOX_ROWS of BOX_QUADS x 16 bytes, PITCH words apart), and
// with nodata uses this kernel only if that is also the fill.

// A work-item makes whole words: RUN pixels at a time.
#define RUN (PIXEL_BYTES % 4 == 0 ? 1 : PIXEL_BYTES % 2 == 0 ? 2 : 4)
#define RUN_SAMPLES (RUN * CHANNELS)
#define MAX_WORDS (RUN * PIXEL_BYTES / 4)
#define QUAD_SAMPLES (16 / SAMPLE_BYTES)

#include "imaging/raster_words.cl"
#include "imaging/transform_blend.cl"

// The 16 bytes from sample `first` of row `y`, either of which may lie outside.
INLINE uint4 load_quad(__global const SAMPLE* image, ulong row_stride, int2 size, int first, int y,
                       Value fill) {
    const int row_samples = size.x * CHANNELS;
    const bool row_exists = (uint)y < (uint)size.y;
    if (row_exists & (first >= 0) & (first + 2 * QUAD_SAMPLES <= row_samples)) {
        return load_unaligned(image + (uint)y * row_stride + (uint)first);
    }
    uint words[4];
#pragma unroll
    for (int i = 0; i < QUAD_SAMPLES; ++i) {
        const bool exists = row_exists & ((uint)(first + i) < (uint)row_samples);
        append_sample(words, i, exists ? image[(uint)y * row_stride + (uint)(first + i)] : fill);
    }
    return (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE void load_box(__global const SAMPLE* image, ulong row_stride, int2 size, int2 corner,
                     int2 box_size, Value fill, __local uint* box) {
    for (uint i = index_in_group(); i < (uint)box_size.y * BOX_QUADS; i += GROUP_SIZE) {
        const int row = i / BOX_QUADS;
        const int quad = i % BOX_QUADS;
        if (quad * QUAD_SAMPLES < box_size.x * CHANNELS) {
            const uint4 words =
                load_quad(image, row_stride, size, corner.x * CHANNELS + quad * QUAD_SAMPLES,
                          corner.y + row, fill);
            vstore4(words, quad, box + row * PITCH);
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

// `box_offset` leads from the position of a tile's first pixel to the least position in the tile.
KERNEL void transform_tiles(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                            int2 out_size, long4 map, Value fill, Value nodata, long2 box_offset,
                            int2 box_size) {
    __local uint box[BOX_ROWS * PITCH];
    const int left = group_index(0) * TILE;
    const int top = group_index(1) * TILE;
    const long2 least = source_position(map, left, top) + box_offset;
    const int2 corner = (int2)(whole(least.x), whole(least.y));
    const bool sees_source = (corner.x + box_size.x > 0) & (corner.x < source_size.x) &
                             (corner.y + box_size.y > 0) & (corner.y < source_size.y);
    if (sees_source) {
        load_box(THIS_IMAGE(source), source_row_stride, source_size, corner, box_size, fill, box);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // From here on, positions count from the box's corner and pixels from the tile's.
    map.xy = (least & 0xffffffffL) - box_offset;
    const int rows = min(TILE, out_size.y - top);
    __global SAMPLE* first_row =
        THIS_IMAGE(out) + (top + get_local_id(1)) * out_row_stride + left * CHANNELS;
    __global SAMPLE* row = first_row;
    for (int y = get_local_id(1); y < rows; y += GROUP_Y, row += GROUP_Y * out_row_stride) {
        // Each row's tiles move left onto a word boundary; every fourth row moves alike.
        const int shift = pixels_past_word(GROUP_Y % 4 == 0 ? first_row : row);
        const int first_x = (int)get_local_id(0) * RUN - shift;
        long2 position = source_position(map, first_x, y);
        for (int done = 0; done < TILE; done += GROUP_X * RUN) {
            const int x = first_x + done;
            if (TILE % (GROUP_X * RUN) != 0 && x + shift >= TILE) {
                break;
            }
            uint words[MAX_WORDS];
            if (sees_source) {
                gather_run(box, position, step_right(map), nodata, words);
            } else {
#pragma unroll
                for (uint i = 0; i < RUN_SAMPLES; ++i) {
                    append_sample(words, i, fill);
                }
            }
            if (left + x >= 0 && left + x + RUN <= out_size.x) {
                store_samples(row + x * CHANNELS, words, RUN_SAMPLES);
            } else {
                store_part(row + x * CHANNELS, words, RUN_SAMPLES, -(left + x) * CHANNELS,
                           (out_size.x - left - x) * CHANNELS);
            }
            position += step_right(map) * (GROUP_X * RUN);
        }
    }
}
