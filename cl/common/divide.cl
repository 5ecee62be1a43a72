// Division that is correctly rounded on NVIDIA too, whose OpenCL is otherwise up to 2 ulp off.

#include "common/launch.cl"

INLINE float rounded_quotient(float dividend, float divisor) {
#if TARGET_PTX
    float quotient;
    __asm__("div.rn.f32 %0, %1, %2;" : "=f"(quotient) : "f"(dividend), "f"(divisor));
    return quotient;
#else
    return dividend / divisor;
#endif
}
