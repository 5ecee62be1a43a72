// Nearest and linear resampling. A work-item makes LANES x ROWS output pixels at once, PASSES times
// along its rows. Rows at once hide a GPU's latency; passes spare a CPU the set-up.
//
// SAMPLE, SAMPLE_BYTES  the source's element type
// METHOD                NEAREST, LINEAR or LINEAR_OPENCV

#include "common/memory.cl"
#include "imaging/resize_finish.cl"

#define NEAREST 0
#define LINEAR 1
#define LINEAR_OPENCV 2

// A table has two words for each output column and row: the first tap's index above these flags,
// and the weights. A load that runs on from a row NEAR_THE_END might leave the buffer.
#define HAS_SECOND_TAP 1
#define IS_PADDING 2
#define NEAR_THE_END 4
#define FLAG_BITS 3

#if LANES == 1
#define PAIRED(name) name##2
#define ALL_LANES(condition) (condition)
#else
#define ALL_LANES all
#if LANES == 4
#define PAIRED(name) name##8
#else
#define PAIRED(name) name##16
#endif
#endif
typedef PAIRED(int) LanePairs;
#define AS_LANE_PAIRS PAIRED(as_int)

#if METHOD == LINEAR_OPENCV
typedef Ints Samples;
#define TO_SAMPLES TO_INTS
#else
typedef Floats Samples;
#define TO_SAMPLES TO_FLOATS
#endif

#include "imaging/resize_taps.cl"

#if METHOD == LINEAR_OPENCV

// The weights are two 11-bit fractions. Each of the truncations is OpenCV's.
#define FIRST_WEIGHT(weights) ((weights)&0xfff)
#define SECOND_WEIGHT(weights) ((weights) >> 16 & 0xfff)

INLINE Samples blend_across(Samples first, Samples second, Ints weights) {
    return (first * FIRST_WEIGHT(weights) + second * SECOND_WEIGHT(weights)) >> 4;
}

INLINE Floats blend_down(Samples upper, Samples lower, int weights, uint halves) {
    const Ints quarters =
        (upper * FIRST_WEIGHT(weights) >> 16) + (lower * SECOND_WEIGHT(weights) >> 16);
    // OpenCV rounds ties to even when it halves a picture of two channels.
    const Ints bias = CHANNELS == 2 && halves ? 1 + (quarters >> 2 & 1) : (Ints)(2);
    return TO_FLOATS((quarters + bias) >> 2);
}

#else

INLINE Samples blend_across(Samples first, Samples second, Ints weights) {
    const Floats fraction = AS_FLOATS(weights);
    return METHOD == NEAREST ? first : first * (1.0f - fraction) + second * fraction;
}

INLINE Floats blend_down(Samples upper, Samples lower, int weights, uint halves) {
    return blend_across(upper, lower, (Ints)(weights));
}

#endif

INLINE __global const SAMPLE* tap_row(__global const SAMPLE* picture, uint row_step, int2 row,
                                      int tap) {
    const uint y = (row.x >> FLAG_BITS) + (row.x & tap & HAS_SECOND_TAP);
    return picture + (ulong)y * row_step;
}

INLINE void resample(__global const SAMPLE* picture, const Source* source, LanePairs columns,
                     const int2 rows[ROWS], Floats values[ROWS][CHANNELS]) {
    const Ints has_second = columns.even & HAS_SECOND_TAP;
    int first[LANES];
    int second[LANES];
    STORE_LANES((columns.even >> FLAG_BITS) * CHANNELS, first);
    STORE_LANES(((columns.even >> FLAG_BITS) + has_second) * CHANNELS, second);

    Taps taps[ROWS][2];
    int any_flags = 0;
    UNROLLED(row, ROWS) {
        any_flags |= rows[row].x;
    }
    if (FETCH_OVERRUNS && (any_flags & NEAR_THE_END) != 0) {
        UNROLLED(row, ROWS) {
            UNROLLED(tap, 2) {
                taps[row][tap] = fetch_taps_exactly(
                    tap_row(picture, source->row_step, rows[row], tap), first, second);
            }
        }
    } else {
        UNROLLED(row, ROWS) {
            UNROLLED(tap, 2) {
                taps[row][tap] =
                    fetch_taps(tap_row(picture, source->row_step, rows[row], tap), first, second);
            }
        }
    }

    UNROLLED(row, ROWS) {
        UNROLLED(channel, CHANNELS) {
            Samples blended[2];
            UNROLLED(tap, 2) {
                blended[tap] =
                    blend_across(first_tap(&taps[row][tap], channel),
                                 second_tap(&taps[row][tap], channel, has_second), columns.odd);
            }
            values[row][channel] = blend_down(blended[0], blended[1], rows[row].y, source->halves);
        }
    }
}

// Makes the pixels from column `x` on of the rows that start at `out`, of which `count` exist.
INLINE void make_pixels(__global const SAMPLE* picture, const Source* source, LanePairs columns,
                        const int2 rows[ROWS], const Output* output, __global Stored* out, uint x,
                        int count) {
    int common_flags = IS_PADDING;
    Floats values[ROWS][CHANNELS];
    UNROLLED(row, ROWS) {
        common_flags &= rows[row].x;
        UNROLLED(channel, CHANNELS) {
            values[row][channel] = 0.0f;
        }
    }
    if (!common_flags && !ALL_LANES((columns.even & IS_PADDING) != 0)) {
        resample(picture, source, columns, rows, values);
    }
    UNROLLED(row, ROWS) {
        if (row == 0 || row < count) {
            const Ints flags = columns.even | rows[row].x;
            UNROLLED(channel, CHANNELS) {
                values[row][channel] =
                    (flags & IS_PADDING) != 0 ? (Floats)(output->pad) : values[row][channel];
            }
            finish(values[row], output, out + row * output->row_step, x);
        }
    }
}

KERNEL void resize(__global const SAMPLE* restrict input, ulong input_offset, ulong input_step,
                   __global const int* restrict tables, uint table_step, uint first_row_word,
                   __global Stored* restrict out, ulong out_offset, Output output) {
    const uint left = (group_index(0) * PASSES * GROUP_X + (uint)get_local_id(0)) * LANES;
    const uint top = (uint)get_global_id(1) * ROWS;
    const uint index = (uint)get_global_id(2);
    if (left >= output.width || top >= output.height) {
        return;
    }
    __global const int* table = tables + index * table_step;
    const Source source = *(__global const Source*)table;
    int2 rows[ROWS];
    UNROLLED(row, ROWS) {
        rows[row] = LOAD_ALIGNED(int2, table + first_row_word + 2 * top + 2 * row);
    }
    input += input_offset + index * input_step + source.offset;
    out += out_offset + index * output.picture_step + top * output.row_step;

#pragma nounroll
    for (uint pass = 0, x = left; pass < PASSES && x < output.width; ++pass, x += GROUP_X * LANES) {
        const LanePairs columns = LOAD_ALIGNED(LanePairs, table + SOURCE_WORDS + 2 * x);
        make_pixels(input, &source, columns, rows, &output, out, x, output.height - top);
    }
}
