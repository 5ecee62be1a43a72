// Four samples to one: their mode if the host defines MODE as 1, else their mean. A block that
// the image's edge cuts short repeats its samples, which changes neither.

#include "imaging/raster_samples.cl"

#if MODE

INLINE Value reduce(Value a, Value b, Value c, Value d, Value nodata, int rounds) {
    (void)rounds;
    const bool has_a = !is_nodata(a, nodata);
    const bool has_b = !is_nodata(b, nodata);
    const bool has_c = !is_nodata(c, nodata);
    const Value first = has_a ? a : has_b ? b : has_c ? c : d;
    const Value later_pair = has_b & ((b == c) | (b == d)) ? b : has_c & (c == d) ? c : first;
    return has_a & ((a == b) | (a == c) | (a == d)) ? a : later_pair;
}

#else

#if IS_FLOAT

// What rounding took from `sum`, which is a + b.
INLINE float rounding_error(float a, float b, float sum) {
    const float b_taken = sum - a;
    return (a - (sum - b_taken)) + (b - b_taken);
}

// Quarters cannot overflow, and with their rounding errors the sum survives cancellation.
INLINE float mean_of(float a, float b, float c, float d, int count, int rounds) {
    (void)rounds;
    const float top = 0.25f * a + 0.25f * b;
    const float bottom = 0.25f * c + 0.25f * d;
    const float sum = top + bottom;
    const float error = rounding_error(0.25f * a, 0.25f * b, top) +
                        rounding_error(0.25f * c, 0.25f * d, bottom) +
                        rounding_error(top, bottom, sum);
    // One step of refinement, since OpenCL's division may be 2.5 units off.
    const float rough_third = sum * (1.0f / 3.0f);
    const float third = fma(fma(-3.0f, rough_third, sum) + error, 1.0f / 3.0f, rough_third);
    const float mean = (count == 3 ? third : sum + error) * (count == 4   ? 1.0f
                                                             : count == 2 ? 2.0f
                                                                          : 4.0f);
    return error == error ? mean : sum;
}

#else

INLINE int mean_of(int a, int b, int c, int d, int count, int rounds) {
    const int sum = a + b + c + d + (rounds & count >> 1);
    // Lifts the sum above zero, where division rounds down.
    const int lift = (SAMPLE)-1 < 0 ? 32768 : 0;
    const int third = (int)((uint)(sum + 3 * lift) / 3) - lift;
    return count == 3 ? third : sum >> (count >> 1);
}

#endif

// `rounds` is 3 to round integers to the nearest and 0 to truncate them.
INLINE Value reduce(Value a, Value b, Value c, Value d, Value nodata, int rounds) {
    const bool no_a = is_nodata(a, nodata);
    const bool no_b = is_nodata(b, nodata);
    const bool no_c = is_nodata(c, nodata);
    const bool no_d = is_nodata(d, nodata);
    const int count = 4 - no_a - no_b - no_c - no_d;
    const Value mean =
        mean_of(no_a ? 0 : a, no_b ? 0 : b, no_c ? 0 : c, no_d ? 0 : d, count, rounds);
    return count == 0 ? nodata : off_nodata(mean, nodata);
}

#endif
