// How a GPU reads pixels for resize_fixed.cl. A word holds one channel of four pixels, along a row
// or down a column.
//
// QUADS       a work-item reads four times as many rows at once: 1 or 2
// PREFETCHES  and asks for the next step's early

#include "common/prefetch.cl"
#include "imaging/resize_fixed_pixels.cl"
#include "imaging/resize_words.cl"

#if LANES == 1

// Bytes `first`, `first + step` and so on of `step` words.
INLINE uint every_nth_byte(const uint* words, uint first, uint step) {
    const uint4 at = first + (uint4)(0, 1, 2, 3) * step;
    if (step < 4) {
        const uint4 places = select(at, (uint4)(0), at >= 8) << (uint4)(0, 4, 8, 12);
        const uint early =
            permute_bytes(words[0], words[step > 1], places.x | places.y | places.z | places.w);
        const uint4 late = select((uint4)(0, 1, 2, 3), at - 4, at >= 8) << (uint4)(0, 4, 8, 12);
        return step < 3 ? early
                        : permute_bytes(early, words[step - 1], late.x | late.y | late.z | late.w);
    }
    const uint pair = first | (4 + first) << 4;
    return permute_bytes(permute_bytes(words[0], words[1], pair),
                         permute_bytes(words[2], words[3], pair), 0x5410);
}

INLINE uint word_of_bytes(int4 sums, int bits) {
#if TARGET_PTX >= 72
    const int4 whole = sums >> bits;
    uint word = 0;
    __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(whole.w), "r"(whole.z));
    __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(whole.y), "r"(whole.x));
    return word;
#else
    return (uint)to_byte(sums.x, bits) | (uint)to_byte(sums.y, bits) << 8 |
           (uint)to_byte(sums.z, bits) << 16 | (uint)to_byte(sums.w, bits) << 24;
#endif
}

INLINE bool can_load_words(const Picture* picture, int top, int count) {
    return LOADS_WORDS
               ? top >= picture->source.first_row && top + count <= picture->source.safe_rows
               : false;
}

// One quad of columns in `count` rows from `top` on: for each channel, a word for each row.
INLINE void load_block(const Picture* picture, int quad, int top, int count,
                       uint block[CHANNELS][4 * QUADS]) {
    const uint row_step = picture->source.row_step;
    __global const uchar* row = row_of(picture, top) + 4 * CHANNELS * quad;
    uint words[4 * QUADS][CHANNELS];
    if (((MISALIGNMENT(picture->samples, 4) | row_step) & 3) == 0) {
        UNROLLED(word, count * CHANNELS) {
            words[word / CHANNELS][word % CHANNELS] =
                LOAD_ALIGNED(uint, row + word / CHANNELS * (ulong)row_step + 4 * (word % CHANNELS));
        }
    } else {
        UNROLLED(down, count) {
            load_words(row + down * (ulong)row_step, 4 * CHANNELS, words[down]);
        }
    }
    UNROLLED(word, count * CHANNELS) {
        block[word % CHANNELS][word / CHANNELS] =
            every_nth_byte(words[word / CHANNELS], word % CHANNELS, CHANNELS);
    }
}

// The same for one row, a pixel at a time.
INLINE void load_quad(const Picture* picture, int quad, int y, uint words[CHANNELS]) {
    UNROLLED(column, 4) {
        int pixel[CHANNELS];
        load_weighted_pixels(picture, 4 * quad + column, nearest_row(picture, y), pixel);
        UNROLLED(channel, CHANNELS) {
            words[channel] = (column == 0 ? 0 : words[channel]) | (uint)pixel[channel]
                                                                      << 8 * column;
        }
    }
}

// Tiles take rows 0, 1, 4 and 5 together. This is its own inverse.
INLINE int place_of_row(int row) {
    return DEPTH ? (row & 1) | (row & 2) << 1 | (row & 4) >> 1 : row;
}

// `staged` has a plane, `pitch` after the last, for each channel of each four places.
INLINE void stage_row(__local uint4* staged, int pitch, int row, const uint words[CHANNELS]) {
    const int place = place_of_row(row);
    UNROLLED(channel, CHANNELS) {
        ((__local uint*)(staged + (place / 4 * CHANNELS + channel) * pitch))[place % 4] =
            words[channel];
    }
}

// Stages one quad of columns from the row `top` on. The next step begins `stride` rows further.
INLINE void stage_quad(__local uint4* staged, int pitch, const Picture* picture, int quad, int top,
                       int stride) {
    if (!can_load_words(picture, top, 4 * QUADS)) {
#pragma unroll 2
        for (int row = 0; row < 4 * QUADS; ++row) {
            uint words[CHANNELS];
            load_quad(picture, quad, top + row, words);
            stage_row(staged, pitch, row, words);
        }
        return;
    }
    uint block[CHANNELS][4 * QUADS];
    load_block(picture, quad, top, 4 * QUADS, block);
#if PREFETCHES
    // Neighbours ask for different rows, which arrive during this step.
    const int ahead = nearest_row(picture, top + stride + (uint)quad % (4 * QUADS));
    GPU_PREFETCH(row_of(picture, ahead) + 4 * CHANNELS * quad);
#endif
    UNROLLED(plane, QUADS * CHANNELS) {
        SPLIT(uint4, uint) rows;
        UNROLLED(place, 4) {
            rows.lane[place] = block[plane % CHANNELS][place_of_row(plane / CHANNELS * 4 + place)];
        }
        staged[plane * pitch] = rows.all;
    }
}

#endif
