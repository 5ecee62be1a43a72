// Turns an image straight from global memory. A work-item gathers the taps of RUN pixels of a row
// and then blends them, in a loop that a CPU can vectorise. Without LINEAR, the host has added
// the half that makes the one tap the nearest.

#include "imaging/transform_blend.cl"

#define SIDE (LINEAR ? 2 : 1)
#define ROW_TAPS (SIDE * CHANNELS)

INLINE void gather_inside(__global const SAMPLE* image, ulong row_stride, long2 start, long2 step,
                          SAMPLE taps[SIDE][RUN][ROW_TAPS]) {
    long u = start.x;
    long v = start.y;
    for (uint i = 0; i < RUN; ++i, u += step.x, v += step.y) {
        __global const SAMPLE* corner = image + (v >> 32) * row_stride + (u >> 32) * CHANNELS;
#pragma unroll
        for (uint row = 0; row < SIDE; ++row) {
            // All loads before any store, so that they merge.
            SAMPLE loaded[ROW_TAPS];
#pragma unroll
            for (uint tap = 0; tap < ROW_TAPS; ++tap) {
                loaded[tap] = corner[row * row_stride + tap];
            }
#pragma unroll
            for (uint tap = 0; tap < ROW_TAPS; ++tap) {
                taps[row][i][tap] = loaded[tap];
            }
        }
    }
}

INLINE void gather_anywhere(__global const SAMPLE* image, ulong row_stride, int2 size, long2 start,
                            long2 step, Value outside, SAMPLE taps[SIDE][RUN][ROW_TAPS]) {
    for (int i = 0; i < RUN; ++i) {
#pragma unroll
        for (uint tap = 0; tap < SIDE * ROW_TAPS; ++tap) {
            const int x = whole(start.x + i * step.x) + tap % ROW_TAPS / CHANNELS;
            const int y = whole(start.y + i * step.y) + tap / ROW_TAPS;
            taps[tap / ROW_TAPS][i][tap % ROW_TAPS] =
                is_inside(x, y, size) ? image[y * row_stride + x * CHANNELS + tap % CHANNELS]
                                      : (SAMPLE)outside;
        }
    }
}

INLINE void blend_run(SAMPLE taps[SIDE][RUN][ROW_TAPS], long2 start, long2 step, Value nodata,
                      uint count, __global SAMPLE* restrict out) {
    for (uint i = 0; i < (RUN == 1 ? 1 : count); ++i) {
        const uint across = (uint)start.x + i * (uint)step.x;
        const uint down = (uint)start.y + i * (uint)step.y;
#pragma unroll
        for (uint left = 0; left < CHANNELS; ++left) {
            const uint right = left + ROW_TAPS - CHANNELS;
            out[(size_t)i * CHANNELS + left] =
                LINEAR ? (SAMPLE)blend(taps[0][i][left], taps[0][i][right], taps[SIDE - 1][i][left],
                                       taps[SIDE - 1][i][right], across, down, nodata)
                       : taps[0][i][left];
        }
    }
}

INLINE void fill_samples(__global SAMPLE* out, uint count, Value fill) {
    for (uint i = 0; i < count; ++i) {
        out[i] = (SAMPLE)fill;
    }
}

KERNEL void transform_runs(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                           int2 out_size, long4 map, Value fill, Value nodata) {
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
    const int2 high = convert_int2(max(start, end) >> 32) + (SIDE - 1);
    if (high.x < 0 || high.y < 0 || low.x >= source_size.x || low.y >= source_size.y) {
        fill_samples(to, count * CHANNELS, fill);
        return;
    }
    SAMPLE taps[SIDE][RUN][ROW_TAPS];
    const bool inside =
        is_inside(low.x, low.y, source_size) & is_inside(high.x, high.y, source_size);
    if (inside) {
        gather_inside(THIS_IMAGE(source), source_row_stride, start, step, taps);
    } else {
        gather_anywhere(THIS_IMAGE(source), source_row_stride, source_size, start, step,
                        HAS_NODATA ? nodata : fill, taps);
    }
    blend_run(taps, start, step, nodata, count, to);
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
