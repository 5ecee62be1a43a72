// Turns an image straight from global memory. A work-item gathers the taps of RUN pixels of a row
// and then blends them, in a loop that a CPU can vectorise. Without LINEAR, the host has added
// the half that makes the one tap the nearest.

#include "imaging/transform_blend.cl"

#define TAPS (LINEAR ? 4 : 1)
#define RUN_SAMPLES (RUN * CHANNELS)

#if CHANNELS == 1
#define COPY_PIXEL(from, to) (*(to) = *(from))
#else
#define COPY_PIXEL(from, to) CAT(vstore, CHANNELS)(CAT(vload, CHANNELS)(0, from), 0, to)
#endif

INLINE void gather_inside(__global const SAMPLE* image, ulong row_stride, long2 start, long2 step,
                          SAMPLE taps[TAPS][RUN_SAMPLES]) {
    long u = start.x;
    long v = start.y;
    for (uint i = 0; i < RUN; ++i, u += step.x, v += step.y) {
        __global const SAMPLE* corner = image + (v >> 32) * row_stride + (u >> 32) * CHANNELS;
#pragma unroll
        for (uint tap = 0; tap < TAPS; ++tap) {
            COPY_PIXEL(corner + tap / 2 * row_stride + tap % 2 * CHANNELS,
                       taps[tap] + i * CHANNELS);
        }
    }
}

INLINE void gather_anywhere(__global const SAMPLE* image, ulong row_stride, int2 size, long2 start,
                            long2 step, Value outside, SAMPLE taps[TAPS][RUN_SAMPLES]) {
    for (int i = 0; i < RUN; ++i) {
#pragma unroll
        for (int tap = 0; tap < TAPS; ++tap) {
            const int x = whole(start.x + i * step.x) + tap % 2;
            const int y = whole(start.y + i * step.y) + tap / 2;
#pragma unroll
            for (int channel = 0; channel < CHANNELS; ++channel) {
                taps[tap][i * CHANNELS + channel] =
                    is_inside(x, y, size) ? image[y * row_stride + x * CHANNELS + channel]
                                          : (SAMPLE)outside;
            }
        }
    }
}

// Leaves the result in the first tap's place.
INLINE void blend_run(SAMPLE taps[TAPS][RUN_SAMPLES], long2 start, long2 step, Value nodata) {
    for (uint i = 0; LINEAR && i < RUN_SAMPLES; ++i) {
        taps[0][i] = (SAMPLE)blend(taps[0][i], taps[1 % TAPS][i], taps[2 % TAPS][i],
                                   taps[3 % TAPS][i], (uint)start.x + i / CHANNELS * (uint)step.x,
                                   (uint)start.y + i / CHANNELS * (uint)step.y, nodata);
    }
}

INLINE void fill_samples(__global SAMPLE* out, uint count, Value fill) {
    for (uint i = 0; i < count; ++i) {
        out[i] = (SAMPLE)fill;
    }
}

KERNEL void transform_runs(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                           int2 out_size, long4 map, Parameter fill, Parameter nodata) {
    const int x = (int)get_global_id(0) * RUN;
    const int y = (int)get_global_id(1);
    if (!is_inside(x, y, out_size)) {
        return;
    }
    const uint count = min(RUN, out_size.x - x);
    __global SAMPLE* to = THIS_IMAGE(out) + y * out_row_stride + x * CHANNELS;
    const long2 step = step_right(map);
    const long2 start = source_position(map, x, y);
    const long2 end = source_position(map, x + RUN - 1, y);
    const int2 low = convert_int2(min(start, end) >> 32);
    const int2 high = convert_int2(max(start, end) >> 32) + LINEAR;
    if (high.x < 0 || high.y < 0 || low.x >= source_size.x || low.y >= source_size.y) {
        fill_samples(to, count * CHANNELS, fill);
        return;
    }
    SAMPLE taps[TAPS][RUN_SAMPLES];
    const bool inside =
        is_inside(low.x, low.y, source_size) && is_inside(high.x, high.y, source_size);
    if (inside) {
        gather_inside(THIS_IMAGE(source), source_row_stride, start, step, taps);
    } else {
        gather_anywhere(THIS_IMAGE(source), source_row_stride, source_size, start, step,
                        HAS_NODATA ? nodata : fill, taps);
    }
    blend_run(taps, start, step, nodata);
    for (uint i = 0; i < (RUN == 1 ? CHANNELS : count * CHANNELS); ++i) {
        to[i] = taps[0][i];
    }
#if HAS_NODATA
    // Taps outside had to read as nodata, but pixels outside get the fill.
    for (int i = 0; !inside && i < (int)count; ++i) {
        const long2 nearest = start + i * step + 0x80000000L;
        if (!is_inside(whole(nearest.x), whole(nearest.y), source_size)) {
            fill_samples(to + i * CHANNELS, CHANNELS, fill);
        }
    }
#endif
}
