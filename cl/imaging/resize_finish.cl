// The steps after resampling: channel swap, normalisation, conversion and layout.
//
// CHANNELS  samples in a pixel
// OUT       the output's element type, with OUT_BITS if it is an integer, or OUT_IS_HALF
// PLANAR    channels first

#include "common/memory.cl"
#include "imaging/interleave.cl"

#pragma OPENCL FP_CONTRACT OFF

// As in src/imaging/resize_launch.cpp. Steps are in elements.
typedef struct {
    float mean[4];
    float std[4];
    float inverse_std[4];
    float scale;
    float pad;
    uint swap_rb;
    uint divides;
    uint width;
    uint height;
    ulong row_step;
    ulong plane_step;
    ulong picture_step;
} Output;

// The first words of a picture's table, as in src/imaging/resize_tables.hpp.
typedef struct {
    long offset;
    uint row_step;
    uint safe_rows;
    float divisor;
    float inverse_divisor;
    uint halves;
} Source;

#define SOURCE_WORDS 16

// OpenCL's own division may be 2.5 ulp off, and is slow. One Newton step gives IEEE's result.
INLINE Floats divide(Floats dividend, float divisor, float inverse) {
    const Floats estimate = dividend * inverse;
    const Floats remainder = fma(estimate, (Floats)(-divisor), dividend);
    const Floats quotient = fma(remainder, (Floats)(inverse), estimate);
    return quotient == quotient ? quotient : estimate;
}

#if OUT_BITS
typedef OUT Stored;
typedef LANED(OUT) StoredLanes;

// NaN becomes 0. Adding 2^23 rounds to nearest even, and leaves the integer in the low bits.
INLINE StoredLanes to_stored(Floats value) {
    const int white = (1 << OUT_BITS) - 1;
    const Ints bits = AS_INTS((value > 0.0f ? value : (Floats)(0.0f)) + 0x1p23f);
    return LANED(CAT(convert_, OUT))(min(bits, (Ints)(as_int(0x1p23f) + white)) & white);
}
#elif OUT_IS_HALF
typedef ushort Stored;
typedef LANED(ushort) StoredLanes;

// PoCL's vstore_half8 crashes on an address that is not aligned to the whole vector.
INLINE StoredLanes to_stored(Floats value) {
    LANED(ushort) bits;
    LANED(vstore_half)(value, 0, (__private half*)&bits);
    return bits;
}
#else
typedef float Stored;
typedef Floats StoredLanes;

INLINE StoredLanes to_stored(Floats value) {
    return value;
}
#endif

INLINE void store_pixels(Floats values[CHANNELS], __global Stored* row, ulong plane_step, uint x) {
    if (!PLANAR) {
        interleave(values);
    }
    UNROLLED(part, CHANNELS) {
        __global Stored* to =
            PLANAR ? row + part * plane_step + x : row + x * CHANNELS + part * LANES;
        UNALIGNED(StoredLanes, to) = to_stored(values[part]);
    }
}

// For the end of a row, where only `count` lanes are left.
INLINE void store_some_pixels(const Floats values[CHANNELS], __global Stored* row, ulong plane_step,
                              uint x, uint count) {
    Stored samples[CHANNELS][LANES];
    UNROLLED(channel, CHANNELS) {
        STORE_LANES(to_stored(values[channel]), samples[channel]);
    }
#pragma nounroll
    for (uint sample = 0; sample < count * CHANNELS; ++sample) {
        const uint lane = sample / CHANNELS;
        const uint channel = sample % CHANNELS;
        row[PLANAR ? channel * plane_step + x + lane : x * CHANNELS + sample] =
            samples[channel][lane];
    }
}

// Finishes the pixels from column `x` on of the output row `row`.
INLINE void finish(Floats values[CHANNELS], const Output* output, __global Stored* row, uint x) {
#if CHANNELS >= 3
    const Floats first = values[0];
    values[0] = output->swap_rb ? values[2] : first;
    values[2] = output->swap_rb ? first : values[2];
#endif
    UNROLLED(channel, CHANNELS) {
        values[channel] = values[channel] * output->scale - output->mean[channel];
    }
    if (output->divides) {
        UNROLLED(channel, CHANNELS) {
            values[channel] =
                divide(values[channel], output->std[channel], output->inverse_std[channel]);
        }
    }
    if (LANES == 1 || x + LANES <= output->width) {
        store_pixels(values, row, output->plane_step, x);
    } else {
        store_some_pixels(values, row, output->plane_step, x, output->width - x);
    }
}
