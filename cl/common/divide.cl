#include "common/lanes.cl"

// OpenCL's division may be 2.5 ulp off, and on GPUs it is. One Newton step gives IEEE's result, so
// these serve wherever a quotient decides an integer.
#define REFINED_QUOTIENT(type, name)                                                               \
    INLINE type name(type dividend, type divisor) {                                                \
        const type estimate = dividend / divisor;                                                  \
        const type inverse = 1.0f / divisor;                                                       \
        const type quotient = fma(fma(-estimate, divisor, dividend), inverse, estimate);           \
        return isfinite(quotient) ? quotient : estimate;                                           \
    }
REFINED_QUOTIENT(float, refined_quotient)
REFINED_QUOTIENT(Floats, rounded_quotients)

INLINE float rounded_quotient(float dividend, float divisor) {
#if TARGET_PTX
    float quotient;
    __asm__("div.rn.f32 %0, %1, %2;" : "=f"(quotient) : "f"(dividend), "f"(divisor));
    return quotient;
#else
    return refined_quotient(dividend, divisor);
#endif
}

// For values far from 0. NVIDIA's own division would first test for subnormals.
INLINE Floats quick_reciprocal(Floats value) {
#if TARGET_PTX && LANES == 1
    __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return 1.0f / value;
#endif
}
