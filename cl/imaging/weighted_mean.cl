// The weighted mean or mode of TAPS samples of any type, for images in which some samples do not
// count. The host defines SAMPLE (ulong for f64), SAMPLE_BYTES, IS_FLOAT, IS_SIGNED, HAS_NODATA,
// SKIPS_NAN (for floats), HAS_ALPHA, HAS_MASK, MODE and LANES. No integer result depends on the
// device.

#include "common/lanes.cl"
#include "common/memory.cl"

#pragma OPENCL FP_CONTRACT OFF

// A float cannot hold these, and many devices lack doubles: they are worked on as 64-bit integers,
// in one lane.
#define WIDE (SAMPLE_BYTES == 8 || (SAMPLE_BYTES == 4 && !IS_FLOAT))

// The parameters of a batch of images with any strides, which count samples.
#define STRIDED(type, name) __global type *name, ulong name##_offset, long4 name##_strides
#define PLANE_OF(name, channel)                                                                    \
    (name + name##_offset + get_global_id(2) * name##_strides.x + (channel)*name##_strides.w)

// Nothing visible weighs less, which keeps every weight a normal number.
#define LEAST_OPACITY 0x1p-32f

#if WIDE
#include "imaging/weighted_wide.cl"
#else

typedef float Value;
typedef Floats Values;
#define TO_VALUES TO_FLOATS
#define TO_SAMPLES LANED(CAT(convert_, SAMPLE))

INLINE Value value_of(ulong bits) {
    return IS_FLOAT ? as_float((uint)bits) : (float)(int)bits;
}

INLINE Ints is_missing(Values sample, Value nodata) {
    Ints missing = 0;
#if HAS_NODATA
    missing = sample == nodata;
#endif
#if SKIPS_NAN
    missing |= sample != sample;
#endif
    return missing;
}

INLINE Value not_a_number(void) {
    return NAN;
}

INLINE Floats opacity_of(Values alpha) {
    return alpha > 0.0f ? (IS_FLOAT ? clamp(alpha, (Floats)LEAST_OPACITY, (Floats)0x1p60f) : alpha)
                        : 0.0f;
}

// Rounding errors must not take a mean outside its samples, as on flat ground they would.
INLINE Values within_taps(Values mean, const Values taps[TAPS], const Floats weights[TAPS]) {
    Values low = INFINITY;
    Values high = -INFINITY;
    UNROLLED(i, TAPS) {
        low = ((weights[i] > 0.0f) & (taps[i] < low)) ? taps[i] : low;
        high = ((weights[i] > 0.0f) & (taps[i] > high)) ? taps[i] : high;
    }
    return mean < low ? low : mean > high ? high : mean;
}

// `total` is above 0. An integer is rounded to the nearest if `rounds`, else down.
INLINE Values mean_of(const Values taps[TAPS], const Floats weights[TAPS], Floats total,
                      bool rounds) {
    const Floats share = 1.0f / total;
    Values sum = 0.0f;
#if IS_FLOAT
    UNROLLED(i, TAPS) {
        sum = weights[i] > 0.0f ? fma(weights[i] * share, taps[i], sum) : sum;
    }
    return within_taps(sum, taps, weights);
#else
    UNROLLED(i, TAPS) {
        sum = fma(weights[i], taps[i], sum);
    }
    // The quotient is only a guess, which the signs of two remainders put right.
    const float lift = rounds ? 0.5f : 0.0f;
    Values mean = TO_FLOATS(TO_INTS(fma(sum, share, (Floats)(lift + 32768.0f))) - 32768);
    mean = fma(lift - mean, total, sum) < 0.0f ? mean - 1.0f : mean;
    mean = fma(lift - mean - 1.0f, total, sum) >= 0.0f ? mean + 1.0f : mean;
    return rounds ? mean : within_taps(mean, taps, weights);
#endif
}

INLINE Values off_nodata(Values mean, Value nodata) {
    const Value next = !IS_FLOAT        ? nodata + 1.0f
                       : nodata == 0.0f ? FLT_MIN
                                        : as_float(as_uint(nodata) + 1);
    return mean == nodata ? next : mean;
}

#endif

// The value with the most weight, the first among equals.
INLINE Values mode_of(const Values taps[TAPS], const Floats weights[TAPS]) {
    Values mode = taps[0];
    Floats most = 0.0f;
    UNROLLED(i, TAPS) {
        Floats votes = weights[i];
        UNROLLED(later, TAPS) {
            votes += later > i ? (taps[later] == taps[i] ? weights[later] : 0.0f) : (Floats)0.0f;
        }
        const Ints leads = (weights[i] > 0.0f) & (votes > most);
        mode = leads ? taps[i] : mode;
        most = leads ? votes : most;
    }
    return mode;
}

// `weights` allow for the mask and alpha already. Where none is above 0 the result is `hidden`,
// and where they fall on missing samples alone it is missing. Alpha itself is never missing.
INLINE Values combine(const Values taps[TAPS], Floats weights[TAPS], bool is_alpha, Value nodata,
                      Value hidden, bool rounds) {
    Floats seen = 0.0f;
    Floats total = 0.0f;
    UNROLLED(i, TAPS) {
        seen += weights[i];
        if (!is_alpha || IS_FLOAT) {
            weights[i] =
                is_missing(taps[i], is_alpha ? not_a_number() : nodata) ? 0.0f : weights[i];
        }
        total += weights[i];
    }
#if MODE
    const Values result = mode_of(taps, weights);
#else
    Values result = mean_of(taps, weights, total > 0.0f ? total : 1.0f, rounds);
    if (HAS_NODATA && !is_alpha) {
        result = off_nodata(result, nodata);
    }
#endif
    const Value missing = is_alpha ? (Value)0 : HAS_NODATA ? nodata : IS_FLOAT ? not_a_number() : 0;
    return total > 0.0f ? result : seen > 0.0f ? (Values)missing : (Values)hidden;
}

// Stores the first `count` lanes, `step` samples apart.
INLINE void store_values(Values values, __global SAMPLE* out, long step, int count) {
    SPLIT(LANED(SAMPLE), SAMPLE) samples;
    samples.all = TO_SAMPLES(values);
    if (LANES > 1 && step == 1 && count >= LANES) {
        UNALIGNED(LANED(SAMPLE), out) = samples.all;
        return;
    }
    for (int lane = 0; lane < min(count, LANES); ++lane) {
        out[lane * step] = samples.lane[lane];
    }
}

INLINE void store_validity(Floats weight, __global uchar* out, long step, int count) {
    SPLIT(Floats, float) weights;
    weights.all = weight;
    for (int lane = 0; lane < min(count, LANES); ++lane) {
        out[lane * step] = weights.lane[lane] > 0.0f ? 255 : 0;
    }
}
