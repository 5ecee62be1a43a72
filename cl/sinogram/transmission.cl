// Between transmission and attenuation, and how gaps in either are filled.

#include "sinogram/stack.cl"

#define SMALLEST 1e-6f

// Unlike fmax, this keeps a NaN.
INLINE Floats floored(Floats value) {
    return value < SMALLEST ? (Floats)SMALLEST : value;
}

// -ln of a normal, positive value, to about 1 ulp, for half the price of log. Others give NaN.
INLINE Floats negative_log(Floats value) {
#if TARGET_PTX
    // NVIDIA has an instruction that is good to 3 ulp, or to 4e-7 for a value from 0.5 to 2.
    Lanes logs = {value};
    UNROLLED(lane, LANES) {
        float power;
        __asm__("lg2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(logs.lane[lane]));
        logs.lane[lane] = power;
    }
    return fma(logs.all, (Floats)-M_LN2_F, value - value);
#else
#pragma OPENCL FP_CONTRACT ON
    // value = 2^exponent * (1 + f) with |f| <= 1/3; the polynomial fits (ln(1 + f) - f) / f².
    const Ints exponent = (AS_INTS(value) - as_int(2.0f / 3.0f)) >> 23;
    const Floats f = AS_FLOATS(AS_INTS(value) - (exponent << 23)) - 1.0f;
    const float coefficients[] = {-0.153532863f, 0.140052006f, -0.164232612f, 0.200104684f,
                                  -0.250073701f, 0.333332151f, -0.499999434f};
    Floats rest = 0.139867067f;
    UNROLLED(power, 7) {
        rest = rest * f + coefficients[power];
    }
    return TO_FLOATS(exponent) * -M_LN2_F - (rest * f * f + f) + (value - value);
#endif
}

INLINE float attenuation_of(float transmission) {
    return -log(fmax(transmission, SMALLEST));
}

// `weight` of the way from one value to the other. With `logarithms` they are -ln of what is mixed.
INLINE float between(float first, float second, float weight, bool logarithms) {
    return logarithms ? attenuation_of(mix(exp(-first), exp(-second), weight))
                      : mix(first, second, weight);
}

// The nearest finite value from x on, in steps of `step`; -1 if there is none.
INLINE int nearest_finite(__global const float* row, int x, int step, int width) {
    while (x >= 0 && x < width && !isfinite(row[x])) {
        x += step;
    }
    return x < width ? x : -1;
}

// The group replaces what is not finite, linearly from the nearest columns, or else by `otherwise`.
// Returns how many this work-item replaced.
INLINE uint fill_gaps(__global float* row, int width, bool logarithms, float otherwise) {
    const int share = (width + GROUP_X - 1) / GROUP_X;
    const int begin = min((int)get_local_id(0) * share, width);
    const int end = min(begin + share, width);
    // Others' columns are looked at before any is filled.
    int left = begin < end ? nearest_finite(row, begin, -1, width) : -1;
    const int beyond = begin < end ? nearest_finite(row, end - 1, 1, width) : -1;
    SYNCHRONISE();
    uint filled = 0;
    for (int x = begin; x < end; left = x++) {
        if (isfinite(row[x])) {
            continue;
        }
        const int inside = nearest_finite(row, x, 1, end);
        const int right = inside >= 0 ? inside : beyond;
        for (; x < (inside >= 0 ? inside : end); ++x, ++filled) {
            row[x] = left >= 0 && right >= 0
                         ? between(row[left], row[right], (float)(x - left) / (float)(right - left),
                                   logarithms)
                         : (max(left, right) >= 0 ? row[max(left, right)] : otherwise);
        }
    }
    return filled;
}

// Adds up `count` values of each work-item. The sums are in partial[i * GROUP_X].
INLINE void sum_over_group(__local float* partial, const float* values, int count) {
    const int item = get_local_id(0);
    SYNCHRONISE();
    for (int i = 0; i < count; ++i) {
        partial[i * GROUP_X + item] = values[i];
    }
    for (int step = GROUP_X / 2; step > 0; step /= 2) {
        SYNCHRONISE();
        for (int i = 0; i < count && item < step; ++i) {
            partial[i * GROUP_X + item] += partial[i * GROUP_X + item + step];
        }
    }
    SYNCHRONISE();
}
