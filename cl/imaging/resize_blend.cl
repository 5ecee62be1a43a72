// The arithmetic of nearest and linear resampling.
//
// METHOD  NEAREST, LINEAR or LINEAR_OPENCV

#include "imaging/resize_finish.cl"
#include "imaging/resize_source.cl"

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
    // These have the 2 that rounds them.
    const Ints quarters = ((upper * FIRST_WEIGHT(weights) + (2 << 16)) >> 16) +
                          (lower * SECOND_WEIGHT(weights) >> 16);
    // OpenCV rounds ties to even when it halves a picture of two channels.
    const Ints less = CHANNELS == 2 && halves ? ~(quarters - 2) >> 2 & 1 : (Ints)(0);
    return TO_FLOATS((quarters - less) >> 2);
}

#else

INLINE Samples blend_across(Samples first, Samples second, Ints weights) {
    const Floats fraction = AS_FLOATS(weights);
    const Floats blended = first * (1.0f - fraction) + second * fraction;
#if SAMPLE_BYTES == 4 && METHOD == LINEAR
    // A tap of no weight must not spread NaN or infinity.
    return weights == 0 ? first : blended;
#else
    return METHOD == NEAREST ? first : blended;
#endif
}

INLINE Floats blend_down(Samples upper, Samples lower, int weights, uint halves) {
    return blend_across(upper, lower, (Ints)(weights));
}

#endif

// The source column or row of a table entry's first (0) or second (1) tap.
INLINE int tap_index(int2 entry, int tap) {
    return (entry.x >> FLAG_BITS) + (entry.x & tap & HAS_SECOND_TAP);
}

// One row of taps, blended across.
INLINE Samples blend_taps(const Taps* taps, int channel, Ints has_second, Ints weights) {
#ifdef TAPS_ARE_PAIRED
    int sum;
    __asm__("dp2a.lo.u32.u32 %0, %1, %2, 0;" : "=r"(sum) : "r"(weights), "r"(taps->pairs[channel]));
    return sum >> 4;
#else
    return blend_across(first_tap(taps, channel), second_tap(taps, channel, has_second), weights);
#endif
}
