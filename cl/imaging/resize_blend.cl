// The tables and the arithmetic of nearest and linear resampling.
//
// SAMPLE, SAMPLE_BYTES  the source's element type
// METHOD                NEAREST, LINEAR or LINEAR_OPENCV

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

// The source column or row of a table entry's first (0) or second (1) tap.
INLINE int tap_index(int2 entry, int tap) {
    return (entry.x >> FLAG_BITS) + (entry.x & tap & HAS_SECOND_TAP);
}

INLINE __global const SAMPLE* tap_row(__global const SAMPLE* picture, uint row_step, int2 row,
                                      int tap) {
    const uint y = tap_index(row, tap);
    return picture + (ulong)y * row_step;
}

// One row of taps, blended across.
INLINE Samples blend_taps(const Taps* taps, int channel, Ints has_second, Ints weights) {
    return blend_across(first_tap(taps, channel), second_tap(taps, channel, has_second), weights);
}

// One picture and its tables.
typedef struct {
    __global const SAMPLE* samples;
    Source source;
    __global const int* columns;
    __global const int* rows;
} Picture;
