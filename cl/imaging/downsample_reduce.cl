// Four samples to one: their mode if the host defines MODE as 1, else their mean. A block that
// the image's edge cuts short repeats its samples, which changes neither.

#include "imaging/raster_samples.cl"

#if MODE

INLINE Values reduce(Values a, Values b, Values c, Values d, Value nodata, int rounds) {
    (void)rounds;
    const Flags has_a = !is_nodata(a, nodata);
    const Flags has_b = !is_nodata(b, nodata);
    const Flags has_c = !is_nodata(c, nodata);
    Values mode = has_a ? a : has_b ? b : has_c ? c : d;
    mode = (has_c & (c == d)) ? c : mode;
    mode = (has_b & ((b == c) | (b == d))) ? b : mode;
    return (has_a & ((a == b) | (a == c) | (a == d))) ? a : mode;
}

#elif IS_FLOAT

// What rounding takes from a + b.
INLINE Values rounding_error(Values a, Values b) {
    const Values b_taken = (a + b) - a;
    return (a - ((a + b) - b_taken)) + (b - b_taken);
}

INLINE Values take_quarter(Values sample, float nodata, Flags* count) {
    const Flags missing = is_nodata(sample, nodata);
    *count -= missing & 1;
    return missing ? 0.0f : 0.25f * sample;
}

// Quarters cannot overflow, and with their rounding errors the sum survives cancellation.
INLINE Values reduce(Values a, Values b, Values c, Values d, float nodata, int rounds) {
    (void)rounds;
    Flags count = 4;
    a = take_quarter(a, nodata, &count);
    b = take_quarter(b, nodata, &count);
    c = take_quarter(c, nodata, &count);
    d = take_quarter(d, nodata, &count);
    const Values sum = (a + b) + (c + d);
    const Values error = rounding_error(a, b) + rounding_error(c, d) + rounding_error(a + b, c + d);
    // The quotient is refined by hand, since OpenCL's division may be 2.5 units off.
    const Values rough = sum * (1.0f / 3.0f);
    const Values third = rough + (fma((Values)-3.0f, rough, sum) + error) * (1.0f / 3.0f);
    const Values scale = count == 4 ? (Values)1.0f : count == 2 ? (Values)2.0f : (Values)4.0f;
    const Values mean = (count == 3 ? third : sum + error) * scale;
    return count == 0 ? nodata : off_nodata(error == error ? mean : sum, nodata);
}

#else

#if SAMPLE_BYTES == 1
typedef LANED(ushort) Twelfths;
#define TO_TWELFTHS LANED(convert_ushort)
#else
typedef Uints Twelfths;
#define TO_TWELFTHS LANED(convert_uint)
#endif

// `total` adds up all four samples, of which `valid` are not nodata. `rounds` is 3 to round to the
// nearest and 0 to truncate.
INLINE Values mean_of(Values total, Values valid, Value nodata, int rounds) {
#if HAS_NODATA
    const Values sum = total - (Values)(4 * nodata) + valid * (Values)(nodata + LIFT);
    // 12 / valid, so that one division by a constant serves every count.
    const Values scale = max((Values)7 - valid, (Values)18 - (Values)6 * valid);
    const Twelfths twelfths = TO_TWELFTHS(sum * scale + (Values)(2 * rounds));
    const Values mean = TO_VALUES(twelfths / (Twelfths)12) - (Values)LIFT;
    return valid == (Values)0 ? nodata : off_nodata(mean, nodata);
#else
    return (total + (Values)(rounds & 2)) >> 2;
#endif
}

INLINE Values reduce(Values a, Values b, Values c, Values d, Value nodata, int rounds) {
    const Flags flags =
        is_nodata(a, nodata) + is_nodata(b, nodata) + is_nodata(c, nodata) + is_nodata(d, nodata);
    // True is 1 for a scalar and -1 in a vector.
    return mean_of(a + b + c + d, LANES == 1 ? (Values)4 - flags : (Values)4 + flags, nodata,
                   rounds);
}

#endif
