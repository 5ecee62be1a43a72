#include "common/launch.cl"

// Splits a value from 0 to 2^22 exactly. The whole part of a negative one may be off by one.
INLINE float split_fraction(float value, int* whole) {
#if TARGET_PTX
    // NVIDIA converts at an eighth of the rate at which it adds.
    const float bias = 0x1.8p23f;
    float biased;
    __asm__("add.rm.f32 %0, %1, %2;" : "=f"(biased) : "f"(value), "f"(bias));
    *whole = as_int(biased) - as_int(bias);
    return value - (biased - bias);
#else
    *whole = (int)value;
    return value - (float)*whole;
#endif
}
