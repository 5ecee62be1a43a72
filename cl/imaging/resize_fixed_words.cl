// How a GPU walks in resize_fixed_walk.cl: a work-group takes a strip and a work-item a column. A
// quad of taps is one dot product.

#include "imaging/resize_fixed_quads.cl"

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

INLINE uint word_of_sums(const int2 sums[4], int bits) {
    return word_of_bytes(
        (int4)(total_of(sums[0]), total_of(sums[1]), total_of(sums[2]), total_of(sums[3])), bits);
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
        stage_row(strip->staged + quad, CHUNK, row, words);
    }
#else
    const int quad = get_local_id(0);
    if (quad < count) {
        stage_quad(strip->staged + quad, CHUNK, picture, chunk + quad, 4 * step, 4 * QUADS);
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
