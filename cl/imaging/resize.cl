// Nearest and linear resampling. A work-item makes LANES x ROWS output pixels, and issues the loads
// for all of them before its first store.
//
// SAMPLE, SAMPLE_BYTES  the source's element type
// METHOD                NEAREST, LINEAR or LINEAR_OPENCV

#include "common/memory.cl"
#include "imaging/resize_finish.cl"

#define NEAREST 0
#define LINEAR 1
#define LINEAR_OPENCV 2

// A table has two words for each output column and row: the first tap's index above these flags,
// and the weights.
#define HAS_SECOND_TAP 1
#define IS_PADDING 2
#define FLAG_BITS 2

#if METHOD == LINEAR_OPENCV
typedef Ints Samples;
#define TO_SAMPLES TO_INTS
#else
typedef Floats Samples;
#define TO_SAMPLES TO_FLOATS
#endif

#if LANES > 1 && CHANNELS * SAMPLE_BYTES <= 4 && defined(__ENDIAN_LITTLE__)

// Filling a vector lane by lane is what costs a CPU most, so one load of eight bytes fetches all
// channels of both taps. At the end of a row that window moves left; rows are at least as long.
typedef struct {
    int start[LANES];
    LANED(ulong) first_shift;
    LANED(ulong) second_shift;
} Taps;

typedef struct __attribute__((packed)) {
    ulong bits;
} Window;

INLINE Taps locate_taps(Ints first, Ints second, int row_samples) {
    const Ints start = min(first, (Ints)(row_samples - 8 / SAMPLE_BYTES));
    Taps taps;
    STORE_LANES(start, taps.start);
    taps.first_shift = LANED(convert_ulong)((first - start) * (8 * SAMPLE_BYTES));
    taps.second_shift = LANED(convert_ulong)((second - start) * (8 * SAMPLE_BYTES));
    return taps;
}

INLINE Samples unpack(LANED(ulong) windows, int channel) {
    const Uints pixels = LANED(convert_uint)(windows);
#if SAMPLE_BYTES == 4
    return AS_FLOATS(pixels);
#else
    return TO_SAMPLES(AS_INTS(pixels >> (channel * 8 * SAMPLE_BYTES)) &
                      ((1 << 8 * SAMPLE_BYTES) - 1));
#endif
}

INLINE void load_taps(__global const SAMPLE* row, const Taps* taps, Samples first[CHANNELS],
                      Samples second[CHANNELS]) {
    ulong lanes[LANES];
    FOR_EACH(lane, LANES) {
        lanes[lane] = ((__global const Window*)(row + (uint)taps->start[lane]))->bits;
    }
    const LANED(ulong) windows = LOAD_LANES(lanes);
    FOR_EACH(channel, CHANNELS) {
        first[channel] = unpack(windows >> taps->first_shift, channel);
        second[channel] = unpack(windows >> taps->second_shift, channel);
    }
}

#else

typedef struct {
    int first[LANES];
    int second[LANES];
} Taps;

INLINE Taps locate_taps(Ints first, Ints second, int row_samples) {
    (void)row_samples;
    Taps taps;
    STORE_LANES(first, taps.first);
    STORE_LANES(second, taps.second);
    return taps;
}

INLINE Samples gather(__global const SAMPLE* row, const int offsets[LANES]) {
    SAMPLE lanes[LANES];
    FOR_EACH(lane, LANES) {
        lanes[lane] = row[(uint)offsets[lane]];
    }
    return TO_SAMPLES(LOAD_LANES(lanes));
}

INLINE void load_taps(__global const SAMPLE* row, const Taps* taps, Samples first[CHANNELS],
                      Samples second[CHANNELS]) {
    FOR_EACH(channel, CHANNELS) {
        first[channel] = gather(row + channel, taps->first);
        second[channel] = gather(row + channel, taps->second);
    }
}

#endif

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
    (void)halves;
    return blend_across(upper, lower, (Ints)(weights));
}

#endif

INLINE void resample_row(__global const SAMPLE* picture, const Source* source, int2 row,
                         const Taps* taps, Ints column_weights, Floats values[CHANNELS]) {
    Samples blended[2][CHANNELS];
    FOR_EACH(tap, 2) {
        const uint y = (row.x >> FLAG_BITS) + (row.x & tap & HAS_SECOND_TAP);
        Samples first[CHANNELS];
        Samples second[CHANNELS];
        load_taps(picture + (ulong)y * source->row_step, taps, first, second);
        FOR_EACH(channel, CHANNELS) {
            blended[tap][channel] = blend_across(first[channel], second[channel], column_weights);
        }
    }
    FOR_EACH(channel, CHANNELS) {
        values[channel] =
            blend_down(blended[0][channel], blended[1][channel], row.y, source->halves);
    }
}

#if LANES == 1
#define LOAD_COLUMNS(address) LOAD_ALIGNED(int2, address)
#define ALL_LANES(condition) (condition)
typedef int2 Columns;
#elif LANES == 4
#define LOAD_COLUMNS(address) vload8(0, address)
#define ALL_LANES all
typedef int8 Columns;
#else
#define LOAD_COLUMNS(address) vload16(0, address)
#define ALL_LANES all
typedef int16 Columns;
#endif

KERNEL void resize(__global const SAMPLE* restrict input, ulong input_offset, ulong input_step,
                   __global const int* restrict tables, uint table_step, uint first_row_word,
                   __global Stored* restrict out, ulong out_offset, Output output) {
    const uint x = (uint)get_global_id(0) * LANES;
    const uint top = (uint)get_global_id(1) * ROWS;
    const uint index = (uint)get_global_id(2);
    if (x >= output.width || top >= output.height) {
        return;
    }

    __global const int* table = tables + index * table_step;
    const Source source = *(__global const Source*)table;
    const Columns columns = LOAD_COLUMNS(table + SOURCE_WORDS + 2 * x);
    int2 rows[ROWS];
    int common_flags = IS_PADDING;
    FOR_EACH(row, ROWS) {
        rows[row] = LOAD_ALIGNED(int2, table + first_row_word + 2 * top + 2 * row);
        common_flags &= rows[row].x;
    }

    Floats values[ROWS][CHANNELS];
    FOR_EACH(row, ROWS) {
        FOR_EACH(channel, CHANNELS) {
            values[row][channel] = 0.0f;
        }
    }
    if (!ALL_LANES(((columns.even | common_flags) & IS_PADDING) != 0)) {
        const Ints first = (columns.even >> FLAG_BITS) * CHANNELS;
        const Ints second = first + (columns.even & HAS_SECOND_TAP) * CHANNELS;
        const Taps taps = locate_taps(first, second, source.row_samples);
        __global const SAMPLE* picture =
            input + (input_offset + index * input_step + source.offset);
        FOR_EACH(row, ROWS) {
            resample_row(picture, &source, rows[row], &taps, columns.odd, values[row]);
        }
    }

    out += out_offset + index * output.picture_step + top * output.row_step;
    FOR_EACH(row, ROWS) {
        if (top + row < output.height) {
            FOR_EACH(channel, CHANNELS) {
                values[row][channel] = ((columns.even | rows[row].x) & IS_PADDING) != 0
                                           ? (Floats)(output.pad)
                                           : values[row][channel];
            }
            finish(values[row], &output, out + row * output.row_step, x);
        }
    }
}
