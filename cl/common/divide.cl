#include "common/lanes.cl"

// Correctly rounded on NVIDIA too, whose OpenCL is otherwise up to 2 ulp off.
INLINE float rounded_quotient(float dividend, float divisor) {
#if TARGET_PTX
    float quotient;
    __asm__("div.rn.f32 %0, %1, %2;" : "=f"(quotient) : "f"(dividend), "f"(divisor));
    return quotient;
#else
    return dividend / divisor;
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
