// What the transform kernels share. A position in the source has 32 bits of fraction and is an
// exact linear function of the output pixel, so no result depends on how the work is divided.

#include "imaging/raster_samples.cl"

// `map` holds the position (u, v) of output pixel (0, 0), then the cosine and the sine.
INLINE long2 source_position(long4 map, int x, int y) {
    return (long2)(map.x + x * map.z + y * map.w, map.y - x * map.w + y * map.z);
}

INLINE long2 step_right(long4 map) {
    return (long2)(map.z, -map.w);
}

INLINE int whole(long coordinate) {
    return (int)(coordinate >> 32);
}

INLINE bool is_inside(int x, int y, int2 size) {
    return ((uint)x < (uint)size.x) & ((uint)y < (uint)size.y);
}

// A fraction's top 23 bits, without the slow conversion.
INLINE float weight_of(uint fraction) {
    return as_float(0x3f800000u | fraction >> 9) - 1.0f;
}

// Cannot overflow, and keeps a NaN or an infinity without weight out of the result.
INLINE float between(float a, float b, float weight) {
    const float a_part = fma(-weight, a, a);
    return weight == 0.0f ? a : fma(weight, b, a_part == a_part ? a_part : a);
}

INLINE Value to_value(float blend) {
#if IS_FLOAT
    return blend;
#else
    // Lifted above zero, where conversion rounds down.
    const int lift = (SAMPLE)-1 < 0 ? 32768 : 0;
    return (int)(blend + (lift + 0.5f)) - lift;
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

// Adds a tap's pull away from `nearest`, so that equal taps give exactly their value.
INLINE float2 add_tap(float2 sums, Value tap, float weight, Value nearest, Value nodata) {
    const bool counts = !is_nodata(tap, nodata) & (weight > 0.0f);
    const float pull = tap == nearest ? 0.0f : 0.5f * (float)tap - 0.5f * (float)nearest;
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
    const float half_shift = sums.x / sums.y;
    return off_nodata(to_value((float)nearest + half_shift + half_shift), nodata);
}
