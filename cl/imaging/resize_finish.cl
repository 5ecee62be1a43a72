// The steps after resampling: normalisation, padding, channel swap, conversion and layout.
//
// CHANNELS  samples in a pixel
// OUT       the output's element type, with OUT_BITS if it is an integer, or OUT_IS_HALF
// PLANAR    channels first
// PATCHES   rows of patches instead

#include "common/memory.cl"
#include "imaging/interleave.cl"
#include "imaging/resize_layout.cl"

#pragma OPENCL FP_CONTRACT OFF

// As in src/imaging/resize_steps.hpp. Channels are in the source's order, and steps in elements.
typedef struct {
    float mean[4];
    float std[4];
    float inverse_std[4];
    // Already normalised.
    float pad[4];
    float scale;
    uint swap_rb;
    uint divides;
    uint width;
    uint height;
    uint patch_side;
    uint patch_merge;
    uint patch_copies;
    ulong row_step;
    ulong plane_step;
    ulong picture_step;
} Output;

// OpenCL's own division may be 2.5 ulp off, and is slow. One Newton step gives IEEE's result.
INLINE Floats divide(Floats dividend, Floats divisor, Floats inverse) {
    const Floats estimate = dividend * inverse;
    const Floats remainder = fma(estimate, -divisor, dividend);
    const Floats quotient = fma(remainder, inverse, estimate);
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

// One row of one picture's result. Only a picture that is cut into patches has a size of its own.
typedef struct {
    __global Stored* samples;
    uint y;
    uint width;
    uint height;
} Target;

INLINE Target rows_down(Target target, const Output* output, uint rows) {
    target.samples += PATCHES ? 0 : rows * output->row_step;
    target.y += rows;
    return target;
}

INLINE Target first_row(__global Stored* out, const Output* output, const Source* source,
                        uint index) {
    const Target target = {out + (index * output->picture_step + source->out_offset), 0,
                           PATCHES ? (uint)source->across.extent : output->width,
                           PATCHES ? (uint)source->down.extent : output->height};
    return target;
}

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

// Where a pixel's first sample lies among the patches.
INLINE ulong place_in_patches(const Output* output, Target target, uint x) {
    const uint side = output->patch_side;
    const uint merge = output->patch_merge;
    const uint2 patch = (uint2)(x, target.y) / side;
    const ulong block = (ulong)(patch.y / merge) * (target.width / side / merge) + patch.x / merge;
    const ulong row = (block * merge + patch.y % merge) * merge + patch.x % merge;
    return row * output->row_step + target.y % side * side + x % side;
}

// For patches, and for the end of a row, where not all lanes are left.
INLINE void store_each_pixel(const Floats values[CHANNELS], const Output* output, Target target,
                             uint x) {
    Stored samples[CHANNELS][LANES];
    UNROLLED(channel, CHANNELS) {
        STORE_LANES(to_stored(values[channel]), samples[channel]);
    }
#pragma nounroll
    for (uint lane = 0; lane < LANES && x + lane < target.width; ++lane) {
#if PATCHES
        const uint area = output->patch_side * output->patch_side;
        __global Stored* to = target.samples + place_in_patches(output, target, x + lane);
        UNROLLED(channel, CHANNELS) {
            for (uint copy = 0; copy < output->patch_copies; ++copy, to += area) {
                *to = samples[channel][lane];
            }
        }
#else
        UNROLLED(channel, CHANNELS) {
            target.samples[PLANAR ? channel * output->plane_step + x + lane
                                  : (x + lane) * CHANNELS + channel] = samples[channel][lane];
        }
#endif
    }
}

INLINE void normalise(Floats values[CHANNELS], const Output* output) {
    UNROLLED(channel, CHANNELS) {
        values[channel] = values[channel] * output->scale - output->mean[channel];
    }
    if (output->divides) {
        UNROLLED(channel, CHANNELS) {
            values[channel] = divide(values[channel], (Floats)(output->std[channel]),
                                     (Floats)(output->inverse_std[channel]));
        }
    }
}

INLINE void pad_where(Ints is_padding, Floats values[CHANNELS], const Output* output) {
    UNROLLED(channel, CHANNELS) {
        values[channel] = is_padding != 0 ? (Floats)(output->pad[channel]) : values[channel];
    }
}

// Stores normalised pixels from column `x` on. Only patches may lie wholly outside the target.
INLINE void deliver(Floats values[CHANNELS], const Output* output, Target target, uint x) {
#if CHANNELS >= 3
    const Floats first = values[0];
    values[0] = output->swap_rb ? values[2] : first;
    values[2] = output->swap_rb ? first : values[2];
#endif
#if PATCHES
    if (target.y < target.height) {
        store_each_pixel(values, output, target, x);
    }
#else
    if (LANES == 1 || x + LANES <= target.width) {
        store_pixels(values, target.samples, output->plane_step, x);
    } else {
        store_each_pixel(values, output, target, x);
    }
#endif
}
