// How a GPU walks in resize_fixed.cl: a work-group takes a strip and a work-item a column. A word
// holds one channel of four pixels, along a row or down a column, so that a quad of taps is one dot
// product.
//
// QUADS       a step has four times as many rows: 1 or 2
// PREFETCHES  asks for the next step's rows early

#include "common/prefetch.cl"
#include "imaging/resize_fixed_pixels.cl"
#include "imaging/resize_words.cl"

// Quads of columns in local memory at once: a strip's, unless it shrinks more than five times.
#define CHUNK (GROUP_X + GROUP_X / 4 + 4)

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

// Byte `bytes.x` of `words.x`, then byte `bytes.y` of `words.y`, and so on.
INLINE uint pick_bytes(uint4 words, uint4 bytes) {
#if TARGET_PTX
    uint low, high, all;
    __asm__("prmt.b32 %0, %1, %2, %3;"
            : "=r"(low)
            : "r"(words.x), "r"(words.y), "r"(bytes.x | (4 + bytes.y) << 4));
    __asm__("prmt.b32 %0, %1, %2, %3;"
            : "=r"(high)
            : "r"(words.z), "r"(words.w), "r"(bytes.z | (4 + bytes.w) << 4));
    __asm__("prmt.b32 %0, %1, %2, 0x5410;" : "=r"(all) : "r"(low), "r"(high));
    return all;
#else
    const uint4 picked = (words >> 8 * bytes & 0xff) << (uint4)(0, 8, 16, 24);
    return picked.x | picked.y | picked.z | picked.w;
#endif
}

INLINE uint word_of_sums(const int2 sums[4], int bits) {
    uint bytes[4];
    UNROLLED(index, 4) {
        bytes[index] = to_byte(total_of(sums[index]), bits);
    }
    return pick_bytes(vload4(0, bytes), (uint4)(0));
}

// One quad of columns in the four rows from `top` on: for each channel, a word for each row.
INLINE void load_block(const Picture* picture, int quad, int top, uint4 block[CHANNELS]) {
    const Source* source = &picture->source;
    if (LOADS_WORDS && (top + 4 <= source->safe_rows || 4 * quad + 7 <= source->across.from)) {
        uint words[4][CHANNELS];
        const bool aligned = ((MISALIGNMENT(picture->samples, 4) | source->row_step) & 3) == 0;
        UNROLLED(row, 4) {
            __global const uchar* address =
                row_of(picture, nearest_row(picture, top + row)) + 4 * CHANNELS * quad;
            if (aligned) {
                UNROLLED(word, CHANNELS) {
                    words[row][word] = LOAD_ALIGNED(uint, address + 4 * word);
                }
            } else {
                load_words(address, 4 * CHANNELS, words[row]);
            }
        }
        UNROLLED(channel, CHANNELS) {
            const uint4 at = (uint4)(0, 1, 2, 3) * CHANNELS + (uint)channel;
            uint picked[4];
            UNROLLED(row, 4) {
                const uint* from = words[row];
                picked[row] = pick_bytes(
                    (uint4)(from[at.x / 4], from[at.y / 4], from[at.z / 4], from[at.w / 4]),
                    at % 4);
            }
            block[channel] = vload4(0, picked);
        }
        return;
    }
    UNROLLED(channel, CHANNELS) {
        block[channel] = 0;
    }
    _Pragma("unroll") for (int row = 0; row < 4; ++row) {
        uint words[CHANNELS] = {0};
#if LOADS_WORDS
#pragma nounroll
#else
#pragma unroll
#endif
        for (int column = 0; column < 4; ++column) {
            int pixel[CHANNELS];
            load_weighted_pixels(picture, 4 * quad + column, nearest_row(picture, top + row),
                                 pixel);
            UNROLLED(channel, CHANNELS) {
                words[channel] |= (uint)pixel[channel] << 8 * column;
            }
        }
        UNROLLED(channel, CHANNELS) {
            block[channel] = (uint4)(block[channel].yzw, words[channel]);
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
        uint4 block[CHANNELS];
        load_block(picture, quad, 4 * rows, block);
        const int4 four = weights[WEIGHT_AT(row, rows)];
        UNROLLED(channel, CHANNELS) {
            UNROLLED(column, 4) {
                sums[channel][column] = add_quad(sums[channel][column],
                                                 pick_bytes(block[channel], (uint4)(column)), four);
            }
        }
    }
    UNROLLED(channel, CHANNELS) {
        words[channel] = word_of_sums(sums[channel], bits);
    }
}

// Puts `count` quads of columns, from `chunk` on, in local memory.
INLINE void stage(const Strip* strip, const Picture* picture, __global const int4* weights,
                  int step, int chunk, int count) {
    if (picture->source.rows_first) {
#pragma nounroll
        for (int item = get_local_id(0); item < 4 * QUADS * count; item += GROUP_X) {
            const int row = item / count;
            const int quad = item % count;
            uint words[CHANNELS];
            filter_down(picture, weights, chunk + quad, 4 * step + row, words);
            UNROLLED(channel, CHANNELS) {
                __local uint4* four = strip->staged + (row / 4 * CHANNELS + channel) * CHUNK + quad;
                ((__local uint*)four)[row % 4] = words[channel];
            }
        }
        return;
    }
#pragma nounroll
    for (int item = get_local_id(0); item < QUADS * count; item += GROUP_X) {
        const int rows = QUADS > 1 && item >= count;
        const int quad = item - rows * count;
        uint4 block[CHANNELS];
        load_block(picture, chunk + quad, 4 * (step + rows), block);
        UNROLLED(channel, CHANNELS) {
            strip->staged[(rows * CHANNELS + channel) * CHUNK + quad] = block[channel];
        }
    }
}

// The next step's rows then arrive while this one's are filtered.
INLINE void prefetch_step(const Strip* strip, const Picture* picture, int step) {
    const int row = get_local_id(0) % (4 * QUADS);
    const int end = min(4 * strip->end, picture->source.across.from) * CHANNELS;
    __global const uchar* samples = row_of(picture, nearest_row(picture, 4 * step + row));
    for (int at = 4 * strip->begin * CHANNELS + get_local_id(0) / (4 * QUADS) * 128; at < end;
         at += 128 * max(GROUP_X / (4 * QUADS), 1)) {
        GPU_PREFETCH(samples + at);
    }
}

INLINE void open_strip(Strip* strip, const Picture* picture, int width) {
    __global const Span* columns = (__global const Span*)picture->columns;
    const int first = group_index(0) * GROUP_X;
    strip->left = first + get_local_id(0);
    strip->passes = strip->left < width;
    strip->column = strip->passes ? columns[strip->left] : (Span)(0);
    strip->begin = BEGIN(columns[first]);
    strip->end = END(columns[min(first + GROUP_X, width) - 1]);
}

INLINE void filter_step(Strip* strip, const Picture* picture, __global const int4* weights,
                        int step) {
    const int bits = picture->source.across.bits;
    const Span column = strip->column;
    int2 sums[QUADS * CHANNELS][4];
    UNROLLED(sample, 4 * QUADS * CHANNELS) {
        sums[sample / 4][sample % 4] = (int2)(1 << (bits - 1), 0);
    }
    for (int chunk = strip->begin; chunk < strip->end; chunk += CHUNK) {
        const int chunk_end = min(chunk + CHUNK, strip->end);
        barrier(CLK_LOCAL_MEM_FENCE);
        stage(strip, picture, weights, step, chunk, chunk_end - chunk);
        if (PREFETCHES && LOADS_WORDS && chunk == strip->begin && !picture->source.rows_first) {
            prefetch_step(strip, picture, step + QUADS);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
        for (int quad = max(BEGIN(column), chunk); quad < min(END(column), chunk_end); ++quad) {
            const int4 four = weights[WEIGHT_AT(column, quad)];
            UNROLLED(plane, QUADS * CHANNELS) {
                const SPLIT(uint4, uint) rows = {strip->staged[plane * CHUNK + quad - chunk]};
                UNROLLED(row, 4) {
                    sums[plane][row] = add_quad(sums[plane][row], rows.lane[row], four);
                }
            }
        }
    }
    UNROLLED(plane, QUADS * CHANNELS) {
        strip->filtered[plane / CHANNELS][plane % CHANNELS] = word_of_sums(sums[plane], bits);
    }
}

INLINE void add_rows(const Strip* strip, int pass, int quad, int4 weights, int sums[CHANNELS]) {
    UNROLLED(channel, CHANNELS) {
        sums[channel] =
            total_of(add_quad((int2)(sums[channel], 0), strip->filtered[quad][channel], weights));
    }
}
