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

// One addition gives both the sum and, in the bits above it, the number of valid samples.
#define COUNT_SHIFT (SAMPLE_BYTES * 8 + 2)

INLINE Values tally_of(Values sample, Value nodata) {
    return is_nodata(sample, nodata) ? (Values)0
                                     : sample + (Values)(LIFT + (HAS_NODATA << COUNT_SHIFT));
}

// `rounds` is 3 to round to the nearest and 0 to truncate.
INLINE Values reduce(Values a, Values b, Values c, Values d, Value nodata, int rounds) {
    const Values tally =
        tally_of(a, nodata) + tally_of(b, nodata) + tally_of(c, nodata) + tally_of(d, nodata);
    const Values count = HAS_NODATA ? tally >> COUNT_SHIFT : (Values)4;
    const Values sum = (tally & (Values)((1 << COUNT_SHIFT) - 1)) + ((Values)rounds & count >> 1);
    Values mean = count == (Values)3 ? sum / (Values)3 : sum;
    mean = count == (Values)2 ? sum >> 1 : mean;
    mean = count == (Values)4 ? sum >> 2 : mean;
    return count == (Values)0 ? nodata : off_nodata(mean - (Values)LIFT, nodata);
}

#endif
