// How a GPU walks in resize_fixed.cl: a work-group takes a strip and a work-item a column. A word
// holds one channel of four pixels, along a row or down a column, so that a quad of taps is one dot
// product.
//
// QUADS       a step has four times as many rows: 1 or 2
// PREFETCHES  asks for the next step's rows early

#include "common/prefetch.cl"
#include "imaging/resize_fixed_pixels.cl"
#include "imaging/resize_words.cl"

// Quads of columns in local memory at once. The host cuts strips to fit, if they stay wide enough.
#define CHUNK GROUP_X
#define PASSES 1

typedef struct {
    // [QUADS][CHANNELS][CHUNK], each for four rows.
    __local uint4* staged;
    __local int* carried;
    uint filtered[QUADS][CHANNELS];
    Span column;
    // The quads that the strip reads.
    int begin;
    int end;
    int left;
    int passes;
} Strip;

#define DECLARE_STRIP(strip)                                                                       \
    __local uint4 staged[QUADS * CHANNELS * CHUNK];                                                \
    __local int carried[CARRIED_ROWS * CHANNELS * GROUP_X];                                        \
    Strip strip;                                                                                   \
    strip.staged = staged;                                                                         \
    strip.carried = carried + get_local_id(0)

#define CARRIED(strip, slot, pass, channel)                                                        \
    (strip)->carried[((slot)*CHANNELS + (channel)) * GROUP_X]

// A sum is its first member plus 65,536 times its second.
INLINE int2 add_quad(int2 sum, uint bytes, int4 weights) {
#if TARGET_PTX >= 61
    int low = sum.x;
    int high = sum.y;
    __asm__("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(weights.x), "r"(bytes));
    __asm__("dp2a.hi.u32.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(weights.y), "r"(bytes));
    __asm__("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(high) : "r"(weights.z), "r"(bytes));
    return (int2)(low, high);
#else
    const int4 samples = as_int4((uint4)(bytes) >> (uint4)(0, 8, 16, 24) & 0xff);
    return (int2)(mad24(samples.x, weights.x,
                        mad24(samples.y, weights.y,
                              mad24(samples.z, weights.z, mad24(samples.w, weights.w, sum.x)))),
                  0);
#endif
}

INLINE int total_of(int2 sum) {
    return as_int((uint)sum.x + ((uint)sum.y << 16));
}

// Each of the four lowest digits of `places` picks one of the two words' eight bytes.
INLINE uint permute_bytes(uint low, uint high, uint places) {
#if TARGET_PTX
    uint picked;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(places));
    return picked;
#else
    uint picked = 0;
    UNROLLED(byte, 4) {
        const uint place = places >> 4 * byte & 7;
        picked |= ((place < 4 ? low : high) >> 8 * (place % 4) & 0xff) << 8 * byte;
    }
    return picked;
#endif
}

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

INLINE uint word_of_sums(const int2 sums[4], int bits) {
    uint word = 0;
#if TARGET_PTX >= 72
    UNROLLED(pair, 2) {
        __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
                : "+r"(word)
                : "r"(total_of(sums[3 - 2 * pair]) >> bits),
                  "r"(total_of(sums[2 - 2 * pair]) >> bits));
    }
#else
    UNROLLED(index, 4) {
        word |= (uint)to_byte(total_of(sums[index]), bits) << 8 * index;
    }
#endif
    return word;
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

// One quad of columns, filtered down for the output row `y`.
INLINE void filter_down(const Picture* picture, __global const int4* weights, int quad, int y,
                        uint words[CHANNELS]) {
    const int bits = picture->source.down.bits;
    const Span row = span_of_output_row(picture, y);
    int2 sums[CHANNELS][4];
    UNROLLED(sample, 4 * CHANNELS) {
        sums[sample / 4][sample % 4] = (int2)(1 << (bits - 1), 0);
    }
#pragma nounroll
    for (int rows = BEGIN(row); rows < END(row); ++rows) {
        uint block[CHANNELS][4 * QUADS];
        if (can_load_words(picture, 4 * rows, 4)) {
            load_block(picture, quad, 4 * rows, 4, block);
        } else {
            UNROLLED(down, 4) {
                uint loaded[CHANNELS];
                load_quad(picture, quad, 4 * rows + down, loaded);
                UNROLLED(channel, CHANNELS) {
                    block[channel][down] = loaded[channel];
                }
            }
        }
        const int4 four = weights[WEIGHT_AT(row, rows)];
        UNROLLED(channel, CHANNELS) {
            UNROLLED(column, 4) {
                sums[channel][column] = add_quad(sums[channel][column],
                                                 every_nth_byte(block[channel], column, 4), four);
            }
        }
    }
    UNROLLED(channel, CHANNELS) {
        words[channel] = word_of_sums(sums[channel], bits);
    }
}

INLINE void stage_row(const Strip* strip, int quad, int row, const uint words[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
        __local uint4* four = strip->staged + (row / 4 * CHANNELS + channel) * CHUNK + quad;
        ((__local uint*)four)[row % 4] = words[channel];
    }
}

// Puts `count` quads of columns, from `chunk` on, in local memory.
INLINE void stage(const Strip* strip, const Picture* picture, __global const int4* weights,
                  int step, int chunk, int count) {
#if ROWS_FIRST
#pragma nounroll
    for (int item = get_local_id(0); item < 4 * QUADS * count; item += GROUP_X) {
        const int row = item / count;
        const int quad = item % count;
        uint words[CHANNELS];
        filter_down(picture, weights, chunk + quad, 4 * step + row, words);
        stage_row(strip, quad, row, words);
    }
#else
    const int quad = get_local_id(0);
    if (quad < count && !can_load_words(picture, 4 * step, 4 * QUADS)) {
#pragma unroll 2
        for (int row = 0; row < 4 * QUADS; ++row) {
            uint words[CHANNELS];
            load_quad(picture, chunk + quad, 4 * step + row, words);
            stage_row(strip, quad, row, words);
        }
    } else if (quad < count) {
        uint block[CHANNELS][4 * QUADS];
        load_block(picture, chunk + quad, 4 * step, 4 * QUADS, block);
#if PREFETCHES
        // Neighbours ask for different rows of the next step, which arrive during this one.
        const int ahead = nearest_row(picture, 4 * (step + QUADS) + quad % (4 * QUADS));
        GPU_PREFETCH(row_of(picture, ahead) + 4 * CHANNELS * (chunk + quad));
#endif
        UNROLLED(plane, QUADS * CHANNELS) {
            const uint* rows = block[plane % CHANNELS] + plane / CHANNELS * 4;
            strip->staged[plane * CHUNK + quad] = (uint4)(rows[0], rows[1], rows[2], rows[3]);
        }
    }
#endif
}

INLINE void open_strip(Strip* strip, const Picture* picture, int left, int right) {
    __global const Span* columns = (__global const Span*)picture->columns;
    strip->left = left + get_local_id(0);
    strip->passes = strip->left < right;
    strip->column = strip->passes ? columns[strip->left] : (Span)(0);
    strip->begin = BEGIN(columns[left]);
    strip->end = END(columns[right - 1]);
}

INLINE void filter_step(Strip* strip, const Picture* picture, __global const int4* weights,
                        int step) {
    const int bits = picture->source.across.bits;
    const Span column = strip->column;
    int2 sums[QUADS * CHANNELS][4];
    UNROLLED(sample, 4 * QUADS * CHANNELS) {
        sums[sample / 4][sample % 4] = (int2)(1 << (bits - 1), 0);
    }
    int chunk = strip->begin;
    do {
        const int chunk_end = min(chunk + CHUNK, strip->end);
        barrier(CLK_LOCAL_MEM_FENCE);
        stage(strip, picture, weights, step, chunk, chunk_end - chunk);
        const int end = min(END(column), chunk_end);
        int quad = max(BEGIN(column), chunk);
        int4 four = quad < end ? weights[WEIGHT_AT(column, quad)] : (int4)(0);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
        for (; quad < end; ++quad) {
            const int4 next = weights[WEIGHT_AT(column, min(quad + 1, end - 1))];
            UNROLLED(plane, QUADS * CHANNELS) {
                const SPLIT(uint4, uint) rows = {strip->staged[plane * CHUNK + quad - chunk]};
                UNROLLED(row, 4) {
                    sums[plane][row] = add_quad(sums[plane][row], rows.lane[row], four);
                }
            }
            four = next;
        }
        chunk = chunk_end;
    } while (chunk < strip->end);
    UNROLLED(plane, QUADS * CHANNELS) {
        strip->filtered[plane / CHANNELS][plane % CHANNELS] = word_of_sums(sums[plane], bits);
    }
}

INLINE void add_rows(const Strip* strip, int pass, Span row, int step, const int4 weights[QUADS],
                     int sums[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
        int2 sum = (int2)(sums[channel], 0);
        UNROLLED(quad, QUADS) {
            sum = add_quad(sum, strip->filtered[quad][channel], weights[quad]);
        }
        sums[channel] = total_of(sum);
    }
}

INLINE void pick_row(const Strip* strip, int pass, int row, int bytes[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
        const uint word =
            row < 4 ? strip->filtered[0][channel] : strip->filtered[QUADS - 1][channel];
        bytes[channel] = word >> 8 * (row % 4) & 0xff;
    }
}
