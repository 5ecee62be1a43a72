// Bilinear blending of four taps, at the fractions `across` and `down` of a position.

#include "imaging/transform_position.cl"

// A fraction's top 23 bits, without the slow conversion.
INLINE float weight_of(uint fraction) {
    return as_float(0x3f800000u | fraction >> 9) - 1.0f;
}

#if IS_FLOAT
// Cannot overflow, and keeps a NaN or an infinity without weight out of the result.
INLINE float between(float a, float b, float weight) {
    const float a_part = fma(-weight, a, a);
    return weight == 0.0f ? a : fma(weight, b, a_part == a_part ? a_part : a);
}
#endif

INLINE Value to_value(float blend) {
#if IS_FLOAT
    return blend;
#else
    return (int)(blend + (LIFT + 0.5f)) - LIFT;
#endif
}

// The taps are a b above c d.
INLINE Value blend_all(Value a, Value b, Value c, Value d, uint across, uint down) {
    const float y = weight_of(down);
#if IS_FLOAT
    const float x = weight_of(across);
    return between(between(a, b, x), between(c, d, x), y);
#elif SAMPLE_BYTES == 1
    // A row's blend, plus a half, has 8 + 15 bits and becomes the mantissa of a float.
    const uint right = across >> 17;
    const uint left = 0x8000 - right;
    const float top = as_float(a * left + (b * right + 0x4b004000u));
    const float bottom = as_float(c * left + (d * right + 0x4b004000u));
    return as_uint(fma(y, bottom - top, top)) >> 15 & 0xff;
#else
    const float x = weight_of(across);
    const float top = fma(x, (float)(b - a), (float)a);
    const float bottom = fma(x, (float)(d - c), (float)c);
    return to_value(fma(y, bottom - top, top));
#endif
}

// Adds to the weighted sum and to the weights. Floats count from `nearest`, so that equal taps
// give exactly their value, and by halves, which cannot overflow.
INLINE float2 add_tap(float2 sums, Value tap, float weight, Value nearest, Value nodata) {
#if IS_FLOAT
    const float pull = tap == nearest ? 0.0f : 0.5f * tap - 0.5f * nearest;
    const bool counts = !is_nodata(tap, nodata) && weight > 0.0f;
#else
    const float pull = tap - nearest;
    const bool counts = !is_nodata(tap, nodata);
#endif
    return counts ? (float2)(fma(weight, pull, sums.x), sums.y + weight) : sums;
}

INLINE Value blend(Value a, Value b, Value c, Value d, uint across, uint down, Value nodata) {
    if (!(is_nodata(a, nodata) | is_nodata(b, nodata) | is_nodata(c, nodata) |
          is_nodata(d, nodata))) {
        return off_nodata(blend_all(a, b, c, d, across, down), nodata);
    }
    const Value nearest = down >> 31 ? (across >> 31 ? d : c) : (across >> 31 ? b : a);
    if (is_nodata(nearest, nodata)) {
        return nodata;
    }
    const float x = weight_of(across);
    const float y = weight_of(down);
    float2 sums = 0.0f;
    sums = add_tap(sums, a, (1.0f - x) * (1.0f - y), nearest, nodata);
    sums = add_tap(sums, b, x * (1.0f - y), nearest, nodata);
    sums = add_tap(sums, c, (1.0f - x) * y, nearest, nodata);
    sums = add_tap(sums, d, x * y, nearest, nodata);
    const float shift = sums.x / sums.y;
    return off_nodata(to_value(IS_FLOAT ? nearest + shift + shift : nearest + shift), nodata);
}
