// Bilinear blending of four taps, a b above c d, at the fractions `across` and `down` of a
// position.

#include "common/divide.cl"
#include "imaging/transform_position.cl"

// A fraction's top 23 bits, without the slow conversion.
INLINE Floats weight_of(Uints fraction) {
    return AS_FLOATS(0x3f800000u | fraction >> 9) - 1.0f;
}

#if IS_FLOAT

// Cannot overflow, and keeps a NaN or an infinity without weight out of the result.
INLINE Floats between(Floats a, Floats b, Floats weight) {
    const Floats a_part = fma(-weight, a, a);
    return weight == 0.0f ? a : fma(weight, b, a_part == a_part ? a_part : a);
}

INLINE Floats blend_all(Floats a, Floats b, Floats c, Floats d, Uints across, Uints down) {
    const Floats x = weight_of(across);
    return between(between(a, b, x), between(c, d, x), weight_of(down));
}

// Taps count from `nearest`, so that equal ones give exactly their value, and by halves, which
// cannot overflow.
INLINE Floats blend_valid(const Floats taps[4], Floats nearest, Uints across, Uints down,
                          float nodata) {
    const Floats x = weight_of(across);
    const Floats y = weight_of(down);
    Floats sum = 0.0f;
    Floats weights = 0.0f;
    UNROLLED(i, 4) {
        const Floats weight = (i % 2 ? x : 1.0f - x) * (i / 2 ? y : 1.0f - y);
        const Floats pull = taps[i] == nearest ? (Floats)0.0f : 0.5f * taps[i] - 0.5f * nearest;
        const Flags counts = !is_nodata(taps[i], nodata) & (weight > 0.0f);
        sum = counts ? fma(weight, pull, sum) : sum;
        weights = counts ? weights + weight : weights;
    }
    const Floats shift = sum / weights;
    return nearest + shift + shift;
}

#elif SAMPLE_BYTES == 1

// A row's blend, plus a half, has 8 + 15 bits and becomes the mantissa of a float.
#define ZERO_BITS 0x4b004000

INLINE Floats between_rows(Ints top, Ints bottom, Uints down) {
    const Floats upper = AS_FLOATS(top + ZERO_BITS);
    return fma(weight_of(down), AS_FLOATS(bottom + ZERO_BITS) - upper, upper);
}

INLINE Ints blend_all(Ints a, Ints b, Ints c, Ints d, Uints across, Uints down) {
    const Ints right = AS_INTS(across >> 17);
    const Ints left = 0x8000 - right;
    return AS_INTS(between_rows(a * left + b * right, c * left + d * right, down)) >> 15 & 0xff;
}

INLINE Ints blend_valid(const Ints taps[4], Ints nearest, Uints across, Uints down, int nodata) {
    const Ints right = AS_INTS(across >> 17);
    Ints weights[4];
    UNROLLED(i, 4) {
        weights[i] = is_nodata(taps[i], nodata) ? (Ints)0 : i % 2 ? right : 0x8000 - right;
    }
    const Floats sum = between_rows(taps[0] * weights[0] + taps[1] * weights[1],
                                    taps[2] * weights[2] + taps[3] * weights[3], down);
    const Floats total = between_rows(weights[0] + weights[1], weights[2] + weights[3], down);
    const float zero = as_float(ZERO_BITS);
    // A little over a half, so that a true half goes up although the reciprocal is rough.
    return TO_INTS(fma(sum - zero, quick_reciprocal(total - zero), (Floats)0.5001f));
}

#else

INLINE Floats weigh(const Floats taps[4], Uints across, Uints down) {
    const Floats x = weight_of(across);
    const Floats top = fma(x, taps[1] - taps[0], taps[0]);
    const Floats bottom = fma(x, taps[3] - taps[2], taps[2]);
    return fma(weight_of(down), bottom - top, top);
}

INLINE Ints rounded(Floats value) {
    return TO_INTS(value + (LIFT + 0.5f)) - LIFT;
}

INLINE Ints blend_all(Ints a, Ints b, Ints c, Ints d, Uints across, Uints down) {
    const Floats taps[4] = {TO_FLOATS(a), TO_FLOATS(b), TO_FLOATS(c), TO_FLOATS(d)};
    return rounded(weigh(taps, across, down));
}

// The blend of the valid taps, counted from `nearest`, over the blend of their presence.
INLINE Ints blend_valid(const Ints taps[4], Ints nearest, Uints across, Uints down, int nodata) {
    Floats pulls[4];
    Floats marks[4];
    UNROLLED(i, 4) {
        pulls[i] = is_nodata(taps[i], nodata) ? (Floats)0.0f : TO_FLOATS(taps[i] - nearest);
        marks[i] = is_nodata(taps[i], nodata) ? (Floats)0.0f : (Floats)1.0f;
    }
    return rounded(TO_FLOATS(nearest) +
                   rounded_quotients(weigh(pulls, across, down), weigh(marks, across, down)));
}

#endif
