// Halves an image whose pixels count differently: by how much of each a result covers, by a mask
// and by alpha. A work-item makes RUN vectors of one row, for one channel.

#define TAPS 9

#include "imaging/weighted_mean.cl"

// An `axis` tells where the three taps of output j lie: from 2 j + axis.x on. They weigh
// (axis.y + j axis.w) unit, 1 and (axis.z - j axis.w) unit.
INLINE void axis_weights(int4 axis, float unit, Ints j, Floats weights[3]) {
    weights[0] = TO_FLOATS(axis.y + j * axis.w) * unit;
    weights[1] = 1.0f;
    weights[2] = TO_FLOATS(axis.z - j * axis.w) * unit;
}

#if LANES == 8
#define LOAD_DENSE_TAPS(type, convert)                                                             \
    if (step == 1 && first >= 0 && first + 2 * LANES < width) {                                    \
        const CAT(type, 16) pairs = UNALIGNED(CAT(type, 16), row + first);                         \
        const CAT(type, 16) shifted = UNALIGNED(CAT(type, 16), row + first + 1);                   \
        taps[0] = convert(pairs.even);                                                             \
        taps[1] = convert(shifted.even);                                                           \
        taps[2] = convert(shifted.odd);                                                            \
        return;                                                                                    \
    }
#else
#define LOAD_DENSE_TAPS(type, convert)
#endif

// The three taps in a row, for each lane. Those past its ends repeat the last pixel, and either
// weigh nothing or, in a block that the edge cuts short, change no mean.
#define DEFINE_LOAD(name, type, Lanes, convert)                                                    \
    INLINE void name(__global const type* row, long step, int first, int width, Lanes* taps) {     \
        LOAD_DENSE_TAPS(type, convert)                                                             \
        type samples[2 * LANES + 1];                                                               \
        if (first >= 0 && first + 2 * LANES < width) {                                             \
            UNROLLED(i, 2 * LANES + 1) {                                                           \
                samples[i] = row[(first + i) * step];                                              \
            }                                                                                      \
        } else {                                                                                   \
            UNROLLED(i, 2 * LANES + 1) {                                                           \
                samples[i] = row[clamp(first + i, 0, width - 1) * step];                           \
            }                                                                                      \
        }                                                                                          \
        UNROLLED(tap, 3) {                                                                         \
            taps[tap] = convert(EVERY_SECOND(type, samples + tap));                                \
        }                                                                                          \
    }

#if LANES == 8
#define EVERY_SECOND(type, at)                                                                     \
    (CAT(type, 8))((at)[0], (at)[2], (at)[4], (at)[6], (at)[8], (at)[10], (at)[12], (at)[14])
#else
#define EVERY_SECOND(type, at) (at)[0]
#endif

DEFINE_LOAD(load_samples, SAMPLE, Values, TO_VALUES)
DEFINE_LOAD(load_flags, uchar, Floats, TO_FLOATS)

KERNEL void downsample_weighted(STRIDED(const SAMPLE, source), STRIDED(const uchar, mask),
                                int2 source_size, STRIDED(SAMPLE, out), STRIDED(uchar, out_mask),
                                int2 out_size, int channels, int alpha, ulong nodata_bits,
                                int4 across, int4 down, float2 units, int rounds) {
    const int channel = (uint)get_global_id(0) % channels;
    const int begin = (uint)get_global_id(0) / channels * (RUN * LANES);
    const int y = get_global_id(1);
    if (y >= out_size.y) {
        return;
    }
    const bool is_alpha = HAS_ALPHA && channel == alpha;
    const Value nodata = value_of(nodata_bits);
    Floats row_weights[3];
    axis_weights(down, units.y, y, row_weights);
    for (int x = begin; x < min(begin + RUN * LANES, out_size.x); x += LANES) {
        const int first = 2 * x + across.x;
        Floats column_weights[3];
        axis_weights(across, units.x, min(x + lane_numbers(), (Ints)(out_size.x - 1)),
                     column_weights);
        Values taps[TAPS];
        Floats weights[TAPS];
        Floats unmasked = 0.0f;
        UNROLLED(i, 3) {
            const long row = clamp(2 * y + down.x + i, 0, source_size.y - 1);
            load_samples(PLANE_OF(source, channel) + row * source_strides.y, source_strides.z,
                         first, source_size.x, taps + 3 * i);
            Floats* const of_row = weights + 3 * i;
            UNROLLED(j, 3) {
                of_row[j] = row_weights[i] * column_weights[j];
            }
#if HAS_MASK
            Floats flags[3];
            load_flags(PLANE_OF(mask, 0) + row * mask_strides.y, mask_strides.z, first,
                       source_size.x, flags);
            UNROLLED(j, 3) {
                of_row[j] = flags[j] > 0.0f ? of_row[j] : 0.0f;
                unmasked += of_row[j];
            }
#endif
            if (HAS_ALPHA && channel != alpha) {
                Values alphas[3];
                load_samples(PLANE_OF(source, alpha) + row * source_strides.y, source_strides.z,
                             first, source_size.x, alphas);
                UNROLLED(j, 3) {
                    of_row[j] *= opacity_of(alphas[j]);
                }
            }
        }
        const Value hidden = is_alpha ? (Value)0 : nodata;
        store_values(combine(taps, weights, is_alpha, nodata, hidden, rounds),
                     PLANE_OF(out, channel) + y * out_strides.y + x * out_strides.z, out_strides.z,
                     out_size.x - x);
        if (HAS_MASK && channel == 0) {
            store_validity(unmasked,
                           PLANE_OF(out_mask, 0) + y * out_mask_strides.y + x * out_mask_strides.z,
                           out_mask_strides.z, out_size.x - x);
        }
    }
}
