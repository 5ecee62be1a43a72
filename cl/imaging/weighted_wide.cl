// weighted_mean.cl's arithmetic for integers of 32 and 64 bits, and for the bits of doubles.

typedef long Value;
typedef long Values;
#define TO_VALUES(sample) ((long)(sample))
#define TO_SAMPLES(value) ((SAMPLE)(value))

#define SIGN_BIT 0x8000000000000000UL
#define INFINITY_BITS 0x7ff0000000000000L
#define LEAST_NORMAL_BITS 0x0010000000000000L

INLINE Value value_of(ulong bits) {
    return (long)bits;
}

INLINE long magnitude_of(long bits) {
    return bits & LONG_MAX;
}

INLINE bool is_same(Value a, Value b) {
    return (a == b) | (IS_FLOAT && magnitude_of(a | b) == 0);
}

INLINE int is_missing(Value sample, Value nodata) {
    if (SKIPS_NAN && magnitude_of(sample) > INFINITY_BITS) {
        return true;
    }
    return HAS_NODATA && is_same(sample, nodata);
}

INLINE Value not_a_number(void) {
    return 0x7ff8000000000000L;
}

INLINE float opacity_of(Value alpha) {
    if (!IS_FLOAT) {
        return IS_SIGNED ? (float)max(alpha, 0L) : (float)(ulong)alpha;
    }
    const uint exponent = clamp((int)(alpha >> 52) - 1023, -32, 60) + 127;
    return alpha > 0 && alpha <= INFINITY_BITS
               ? as_float(exponent << 23 | ((uint)(alpha >> 29) & 0x7fffff))
               : 0.0f;
}

// Weights become integers of 24 bits, and the sum is kept in two halves, so nothing is lost.
INLINE long integer_mean(const long taps[TAPS], const float weights[TAPS], ulong bias,
                         bool rounds) {
    float heaviest = 0x1p-100f;
    UNROLLED(i, TAPS) {
        heaviest = max(heaviest, weights[i]);
    }
    const float scale = as_float((277u - (as_uint(heaviest) >> 23)) << 23);
    ulong high = 0;
    ulong low = 0;
    ulong total = 0;
    UNROLLED(i, TAPS) {
        const ulong weight = (uint)(weights[i] * scale);
        high += weight * (((ulong)taps[i] ^ bias) >> 32);
        low += weight * (uint)taps[i];
        total += weight;
    }
    total = max(total, 1UL);
    const ulong rest = (high % total << 32) + low + (rounds ? total / 2 : 0);
    return (long)(((high / total << 32) + rest / total) ^ bias);
}

// The mantissas, with 9 more bits, are brought to the greatest exponent and averaged as integers.
INLINE long double_mean(const long taps[TAPS], const float weights[TAPS]) {
    int greatest = 1;
    long not_finite = 0;
    UNROLLED(i, TAPS) {
        const int exponent = weights[i] > 0.0f ? (int)(magnitude_of(taps[i]) >> 52) : 0;
        greatest = max(greatest, exponent);
        if (exponent == 2047) {
            not_finite = not_finite == 0 || not_finite == taps[i] ? taps[i] : not_a_number();
        }
    }
    if (not_finite != 0) {
        return not_finite;
    }
    long aligned[TAPS];
    UNROLLED(i, TAPS) {
        const int exponent = max((int)(magnitude_of(taps[i]) >> 52), 1);
        const long mantissa = magnitude_of(taps[i]) - ((long)(exponent - 1) << 52);
        const long shifted = mantissa << 9 >> clamp(greatest - exponent, 0, 63);
        aligned[i] = taps[i] < 0 ? -shifted : shifted;
    }
    const long mean = integer_mean(aligned, weights, SIGN_BIT, true);
    const ulong size = abs(mean);
    const int up = min((int)clz(size) - 2, greatest - 1);
    const ulong bits = ((ulong)(greatest - up - 1) << 52) + (((size << up) + 256) >> 9);
    return mean == 0 ? 0 : (long)(bits | ((ulong)mean & SIGN_BIT));
}

INLINE Value mean_of(const Value taps[TAPS], const float weights[TAPS], float total, bool rounds) {
    (void)total;
    return IS_FLOAT ? double_mean(taps, weights)
                    : integer_mean(taps, weights, IS_SIGNED ? SIGN_BIT : 0, rounds);
}

INLINE Value off_nodata(Value mean, Value nodata) {
    const bool zero = IS_FLOAT && magnitude_of(nodata) == 0;
    return !is_same(mean, nodata) ? mean : zero ? LEAST_NORMAL_BITS : (long)((ulong)nodata + 1);
}
