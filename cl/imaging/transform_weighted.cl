// Turns an image by blending only those of four taps that count, weighted by alpha. A result is
// valid where its nearest tap is. A work-item makes RUN vectors of one row, for one channel.

#define TAPS 4

#include "imaging/weighted_mean.cl"

// Without another way to mark it, the outside is a field of the fill, into which edges fade.
#define OUTSIDE_COUNTS (!HAS_NODATA && !HAS_MASK)

// `map` holds the position of output pixel (0, 0), the cosine and the sine, with 32 bits of
// fraction.
KERNEL void transform_weighted(STRIDED(const SAMPLE, source), STRIDED(const uchar, mask),
                               int2 source_size, STRIDED(SAMPLE, out), STRIDED(uchar, out_mask),
                               int2 out_size, int channels, int alpha, ulong nodata_bits, long4 map,
                               ulong fill_bits) {
    const int channel = (uint)get_global_id(0) % channels;
    const int begin = (uint)get_global_id(0) / channels * (RUN * LANES);
    const int y = get_global_id(1);
    if (y >= out_size.y) {
        return;
    }
    const bool is_alpha = HAS_ALPHA && channel == alpha;
    const Value nodata = value_of(nodata_bits);
    const Value fill = value_of(fill_bits);
    for (int x = begin; x < min(begin + RUN * LANES, out_size.x); x += LANES) {
        SPLIT(Values, Value) samples[TAPS], alphas[TAPS];
        SPLIT(Floats, float) present[TAPS], across, down;
        for (int lane = 0; lane < LANES; ++lane) {
            const long u = map.x + (x + lane) * map.z + y * map.w;
            const long v = map.y - (x + lane) * map.w + y * map.z;
            across.lane[lane] = (float)(int)((uint)u >> 9) * 0x1p-23f;
            down.lane[lane] = (float)(int)((uint)v >> 9) * 0x1p-23f;
            UNROLLED(i, TAPS) {
                const long column = (u >> 32) + i % 2;
                const long row = (v >> 32) + i / 2;
                const bool inside =
                    (ulong)column < (uint)source_size.x && (ulong)row < (uint)source_size.y;
                const long at = row * source_strides.y + column * source_strides.z;
                samples[i].lane[lane] = inside ? (Value)PLANE_OF(source, channel)[at] : fill;
                alphas[i].lane[lane] =
                    HAS_ALPHA && inside ? (Value)PLANE_OF(source, alpha)[at] : fill;
                present[i].lane[lane] =
                    inside
                        ? !HAS_MASK ||
                              PLANE_OF(mask, 0)[row * mask_strides.y + column * mask_strides.z] != 0
                        : OUTSIDE_COUNTS;
            }
        }
        Values taps[TAPS];
        Floats weights[TAPS];
        UNROLLED(i, TAPS) {
            taps[i] = samples[i].all;
            weights[i] = (i % 2 ? across.all : 1.0f - across.all) *
                         (i / 2 ? down.all : 1.0f - down.all) * present[i].all;
            if (HAS_ALPHA && channel != alpha) {
                weights[i] *= opacity_of(alphas[i].all);
            }
        }
        const Ints right = across.all >= 0.5f;
        const Ints lower = down.all >= 0.5f;
        const Values nearest = lower ? (right ? taps[3] : taps[2]) : (right ? taps[1] : taps[0]);
        const Floats valid = lower ? (right ? present[3].all : present[2].all)
                                   : (right ? present[1].all : present[0].all);
        Values result = combine(taps, weights, is_alpha, nodata, fill, true);
        if (!is_alpha) {
            result = is_missing(nearest, nodata) ? nearest : result;
        }
        store_values(valid > 0.0f ? result : fill,
                     PLANE_OF(out, channel) + y * out_strides.y + x * out_strides.z, out_strides.z,
                     out_size.x - x);
        if (HAS_MASK && channel == 0) {
            store_validity(valid,
                           PLANE_OF(out_mask, 0) + y * out_mask_strides.y + x * out_mask_strides.z,
                           out_mask_strides.z, out_size.x - x);
        }
    }
}
