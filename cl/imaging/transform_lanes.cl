// How a CPU does a tile: row by row, and LANES pixels of a row in each vector.

#include "imaging/interleave.cl"
#include "imaging/transform_box.cl"

// The words that hold a pixel's taps in one row.
#define TAP_WORDS (((1 + LINEAR) * PIXEL_BYTES + 3) / 4)

INLINE void load_box(Box box, __global const SAMPLE* image, ulong row_stride) {
    const int first = box.corner.x * CHANNELS;
    const int quads = (box.size.x * CHANNELS + QUAD_SAMPLES - 1) / QUAD_SAMPLES;
    const int last_whole = box.source_size.x * CHANNELS - QUAD_SAMPLES;
    const bool inside = first >= 0 && first + (quads - 1) * QUAD_SAMPLES <= last_whole;
    for (int row = index_in_group(); row < box.size.y; row += GROUP_SIZE) {
        const int y = box.corner.y + row;
        const bool exists = (uint)y < (uint)box.source_size.y;
        __global const SAMPLE* from = image + (y * row_stride + first);
        __local uint* to = box.words + row * box.pitch;
        if (exists && inside) {
            for (int quad = 0; quad < quads; ++quad) {
                STORE_ALIGNED_LOCAL(uint4, to + 4 * quad,
                                    UNALIGNED(uint4, from + quad * QUAD_SAMPLES));
            }
            continue;
        }
        for (int quad = 0; quad < quads; ++quad) {
            const int x = first + quad * QUAD_SAMPLES;
            STORE_ALIGNED_LOCAL(uint4, to + 4 * quad,
                                exists && x >= 0 && x <= last_whole
                                    ? UNALIGNED(uint4, from + quad * QUAD_SAMPLES)
                                    : load_edge_quad(box, image, row_stride, x, y));
        }
    }
}

// Those of the first LANES pixels of a tile.
INLINE Positions first_positions(long4 map) {
    const LANED(long) steps = LANED(convert_long)(lane_numbers());
    const LANED(long) u = map.x + steps * map.z;
    const LANED(long) v = map.y - steps * map.w;
    const Positions first = {TO_INTS(u >> 32), TO_INTS(v >> 32), LANED(convert_uint)(u),
                             LANED(convert_uint)(v)};
    return first;
}

// Each fraction is taken to carry, and a comparison takes that back where it has not.
INLINE Positions moved(Positions from, long2 step) {
    Positions to;
    to.across = from.across + (uint)step.x;
    to.down = from.down + (uint)step.y;
    const long2 carried = step + (1L << 32);
    to.x = from.x + whole(carried.x) + (to.across >= (uint)step.x);
    to.y = from.y + whole(carried.y) + (to.down >= (uint)step.y);
    return to;
}

// Mesa misreads a packed word in local memory, and PoCL splits vload4 into four loads.
INLINE uint local_word_at(__local const SAMPLE* address) {
#if defined(__x86_64__) || defined(__aarch64__)
    return UNALIGNED_IN(LANE_BY_LANE __local, uint, address);
#else
    return as_uint(vload4(0, (__local const uchar*)address));
#endif
}

INLINE void gather_pixels(Box box, Positions at, Values pixels[CHANNELS]) {
    const SPLIT(Uints, uint)
        starts = {AS_UINTS(at.y * (int)(box.pitch * SAMPLES_PER_WORD) + at.x * CHANNELS)};
    Uints taps[2][TAP_WORDS];
    UNROLLED(row, 2) {
        UNROLLED(word, TAP_WORDS) {
            __local const SAMPLE* first =
                (__local const SAMPLE*)(box.words + LINEAR * row * box.pitch + word);
            SPLIT(Uints, uint) gathered;
            UNROLLED(lane, LANES) {
                gathered.lane[lane] = local_word_at(first + starts.lane[lane]);
            }
            taps[row][word] = gathered.all;
        }
    }
    UNROLLED(channel, CHANNELS) {
        const int right = channel + LINEAR * CHANNELS;
        pixels[channel] =
            sample_from(box, at, sample_at(taps[0], channel), sample_at(taps[0], right),
                        sample_at(taps[1], channel), sample_at(taps[1], right));
    }
}

// Stores the first `count` of the pixels, or all.
INLINE void store_pixels(__global SAMPLE* out, const Values pixels[CHANNELS], int count) {
    Floats bits[CHANNELS];
    UNROLLED(channel, CHANNELS) {
        bits[channel] = AS_FLOATS(pixels[channel]);
    }
    interleave(bits);
    UNROLLED(part, CHANNELS) {
        const SPLIT(LANED(SAMPLE), SAMPLE)
            samples = {TO_SAMPLES(LANED(CAT(as_, VALUE))(bits[part]))};
        if (count >= LANES) {
            UNALIGNED(LANED(SAMPLE), out + part * LANES) = samples.all;
        } else {
            UNROLLED(lane, LANES) {
                if (part * LANES + lane < count * CHANNELS) {
                    out[part * LANES + lane] = samples.lane[lane];
                }
            }
        }
    }
}

INLINE void make_tile(Box box, long4 map, __global SAMPLE* image, ulong row_stride, int2 size,
                      int2 tile) {
    const int2 own = min(size - tile, (int2)(TILE_X, TILE_Y));
    const Positions first = first_positions(map);
    for (int y = index_in_group(); y < own.y; y += GROUP_SIZE) {
        __global SAMPLE* out = image + (tile.y + y) * row_stride + tile.x * CHANNELS;
        if (!sees_source(box)) {
            for (int sample = 0; sample < own.x * CHANNELS; ++sample) {
                out[sample] = (SAMPLE)box.fill;
            }
            continue;
        }
        Positions at = moved(first, map.wz * y);
        for (int x = 0; x < own.x; x += LANES, at = moved(at, step_right(map) * LANES)) {
            Values pixels[CHANNELS];
            gather_pixels(box, at, pixels);
            store_pixels(out + x * CHANNELS, pixels, own.x - x);
        }
    }
}
