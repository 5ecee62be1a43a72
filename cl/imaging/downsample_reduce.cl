// Four samples to one: their mode if the host defines MODE as 1, else their mean. A block that
// the image's edge cuts short repeats its samples, which changes neither.

#include "imaging/raster_samples.cl"

// Whether a CPU may skip the steps for nodata. For bytes the test would cost what it saves.
INLINE bool none_missing(Values a, Values b, Values c, Values d, Value nodata) {
#if HAS_NODATA && LANES > 1 && SAMPLE_BYTES > 1
    return !any_lane(has_nodata(a, b, c, d, nodata));
#else
    return !HAS_NODATA;
#endif
}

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

// Quarters cannot overflow, and with their rounding errors the sum survives cancellation.
INLINE Values add_quarters(Values a, Values b, Values c, Values d, Values* error) {
    a *= 0.25f;
    b *= 0.25f;
    c *= 0.25f;
    d *= 0.25f;
    *error = rounding_error(a, b) + rounding_error(c, d) + rounding_error(a + b, c + d);
    return (a + b) + (c + d);
}

INLINE Values zero_if_missing(Values sample, float nodata, Flags* count) {
    const Flags missing = is_nodata(sample, nodata);
    *count -= missing & 1;
    return missing ? 0.0f : sample;
}

INLINE Values reduce(Values a, Values b, Values c, Values d, float nodata, int rounds) {
    (void)rounds;
    Values error;
    if (none_missing(a, b, c, d, nodata)) {
        const Values sum = add_quarters(a, b, c, d, &error);
        return off_nodata(error == error ? sum + error : sum, nodata);
    }
    Flags count = 4;
    a = zero_if_missing(a, nodata, &count);
    b = zero_if_missing(b, nodata, &count);
    c = zero_if_missing(c, nodata, &count);
    d = zero_if_missing(d, nodata, &count);
    const Values sum = add_quarters(a, b, c, d, &error);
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
    const Values sum = total - (Values)(4 * nodata) + valid * (Values)(nodata + LIFT);
    // 12 / valid, so that one division by a constant serves every count.
    const Values scale = max((Values)7 - valid, (Values)18 - (Values)6 * valid);
    const Twelfths twelfths = TO_TWELFTHS(sum * scale + (Values)(2 * rounds));
    const Values mean = TO_VALUES(twelfths / (Twelfths)12) - (Values)LIFT;
    return valid == (Values)0 ? nodata : off_nodata(mean, nodata);
}

INLINE Values reduce(Values a, Values b, Values c, Values d, Value nodata, int rounds) {
    if (none_missing(a, b, c, d, nodata)) {
        return off_nodata((a + b + c + d + (Values)(rounds & 2)) >> 2, nodata);
    }
    const Flags flags =
        is_nodata(a, nodata) + is_nodata(b, nodata) + is_nodata(c, nodata) + is_nodata(d, nodata);
    // True is 1 for a scalar and -1 in a vector.
    return mean_of(a + b + c + d, LANES == 1 ? (Values)4 - flags : (Values)4 + flags, nodata,
                   rounds);
}

#endif
