// Halves any image, edges included, up to three times. A work-item takes a strip of the source,
// 2^levels rows high, and reads each level back from its own writes while they are in the cache.

#define SHORT_VALUES

#include "common/memory.cl"
#include "common/prefetch.cl"
#include "imaging/downsample_reduce.cl"

// Two neighbouring samples of one channel fill a lane, and then need no shuffling.
#if CHANNELS == 1 && !IS_FLOAT && LANES > 1 && defined(__ENDIAN_LITTLE__)

// 2 * LANES pixels of a row.
typedef Values Stretch;

INLINE void load_stretch(__global const SAMPLE* from, Stretch* stretch) {
    *stretch = UNALIGNED(Values, from);
}

// The left (0) or right (1) sources of LANES output samples from `first` on.
INLINE Values side_of(const Stretch* stretch, int first, int side) {
    const Value bits = 8 * SAMPLE_BYTES;
    const Values signed_side = (side == 0 ? *stretch << bits : *stretch) >> bits;
    return LIFT ? signed_side : signed_side & (Values)((1 << bits) - 1);
}

#else

typedef union {
    LANED(SAMPLE) vectors[2 * CHANNELS];
    SAMPLE samples[2 * CHANNELS * LANES];
} Stretch;

INLINE void load_stretch(__global const SAMPLE* from, Stretch* stretch) {
    UNROLLED(i, 2 * CHANNELS) {
        stretch->vectors[i] = UNALIGNED(LANED(SAMPLE), from + i * LANES);
    }
}

INLINE Values side_of(const Stretch* stretch, int first, int side) {
#define AT(lane)                                                                                   \
    stretch->samples[((first + lane) / CHANNELS * 2 + side) * CHANNELS + (first + lane) % CHANNELS]
#define EIGHT_FROM(lane)                                                                           \
    AT(lane), AT(lane + 1), AT(lane + 2), AT(lane + 3), AT(lane + 4), AT(lane + 5), AT(lane + 6),  \
        AT(lane + 7)
#if LANES == 1
    return AT(0);
#elif LANES == 8
    return TO_VALUES((LANED(SAMPLE))(EIGHT_FROM(0)));
#else
    return TO_VALUES((LANED(SAMPLE))(EIGHT_FROM(0), EIGHT_FROM(8)));
#endif
}

#endif

// As side_of, for the end of a row, where fewer than 2 * LANES pixels remain.
INLINE Values load_last_side(__global const SAMPLE* pixels, int first, int side, int width) {
    SAMPLE samples[LANES];
    for (int lane = 0; lane < LANES; ++lane) {
        const int pixel = min((first + lane) / CHANNELS * 2 + side, width - 1);
        samples[lane] = pixels[pixel * CHANNELS + (first + lane) % CHANNELS];
    }
    return TO_VALUES(LOAD_LANES(samples));
}

// Makes LANES pixels.
INLINE void halve_stretch(__global const SAMPLE* top, __global const SAMPLE* bottom,
                          __global SAMPLE* out, Value nodata, int rounds) {
    // A row is too short for the hardware to get ahead, so ask for the next pair.
    UNROLLED(line, ((int)sizeof(Stretch) + 63) / 64) {
        CPU_PREFETCH(top + 2 * (bottom - top) + line * 64 / SAMPLE_BYTES);
        CPU_PREFETCH(bottom + 2 * (bottom - top) + line * 64 / SAMPLE_BYTES);
    }
    Stretch upper;
    Stretch lower;
    load_stretch(top, &upper);
    load_stretch(bottom, &lower);
#pragma unroll
    for (int first = 0; first < LANES * CHANNELS; first += LANES) {
        UNALIGNED(LANED(SAMPLE), out + first) = TO_SAMPLES(
            reduce(side_of(&upper, first, 0), side_of(&upper, first, 1), side_of(&lower, first, 0),
                   side_of(&lower, first, 1), nodata, rounds));
    }
}

// For fewer than 2 * LANES pixels.
INLINE void halve_remainder(__global const SAMPLE* top, __global const SAMPLE* bottom,
                            __global SAMPLE* out, int width, Value nodata, int rounds) {
    const int remaining = (width + 1) / 2 * CHANNELS;
    for (int first = 0; first < remaining; first += LANES) {
        const Values halved =
            reduce(load_last_side(top, first, 0, width), load_last_side(top, first, 1, width),
                   load_last_side(bottom, first, 0, width), load_last_side(bottom, first, 1, width),
                   nodata, rounds);
        SAMPLE samples[LANES];
        STORE_LANES(TO_SAMPLES(halved), samples);
        for (int lane = 0; lane < LANES && first + lane < remaining; ++lane) {
            out[first + lane] = samples[lane];
        }
    }
}

INLINE void halve_row(__global const SAMPLE* top, __global const SAMPLE* bottom,
                      __global SAMPLE* out, int width, Value nodata, int rounds) {
    const int pairs = width >= 2 * LANES ? width / 2 : 0;
    for (int x = 0; x < pairs; x += LANES) {
        // The last stretch overlaps the one before it, which costs less than a remainder does.
        const ulong at = (uint)min(x, pairs - LANES) * CHANNELS;
        halve_stretch(top + 2 * at, bottom + 2 * at, out + at, nodata, rounds);
    }
    const int done = pairs * CHANNELS;
    halve_remainder(top + 2 * done, bottom + 2 * done, out + done, width - 2 * pairs, nodata,
                    rounds);
}

// `region` is the left, top, right and bottom of the part of the source to do. Its left and top,
// and `strip_width`, are multiples of 2^levels.
KERNEL void downsample_strips(IMAGES(const SAMPLE, source), IMAGES(SAMPLE, first),
                              IMAGES(SAMPLE, second), IMAGES(SAMPLE, third), uint levels,
                              uint4 region, uint strip_width, Parameter nodata, int rounds) {
    uint left = region.x + (uint)get_global_id(0) * strip_width;
    uint top = region.y + ((uint)get_global_id(1) << levels);
    if (left >= region.z || top >= region.w) {
        return;
    }
    uint width = min(strip_width, region.z - left);
    uint height = min(1u << levels, region.w - top);
    ulong from_stride = source_row_stride;
    __global const SAMPLE* from = THIS_IMAGE(source) + top * from_stride + left * CHANNELS;
    for (uint level = 1; level <= levels; ++level) {
        left /= 2;
        top /= 2;
        const ulong to_stride = level == 1   ? first_row_stride
                                : level == 2 ? second_row_stride
                                             : third_row_stride;
        __global SAMPLE* to = level == 1   ? THIS_IMAGE(first)
                              : level == 2 ? THIS_IMAGE(second)
                                           : THIS_IMAGE(third);
        to += top * to_stride + left * CHANNELS;
        for (uint y = 0; y < height; y += 2) {
            halve_row(from + y * from_stride, from + min(y + 1, height - 1) * from_stride,
                      to + y / 2 * to_stride, width, nodata, rounds);
        }
        from = to;
        from_stride = to_stride;
        width = (width + 1) / 2;
        height = (height + 1) / 2;
    }
}
