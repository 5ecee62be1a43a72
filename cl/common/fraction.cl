#include "common/launch.cl"

// Splits a value from 0 to 2^21 exactly. Returns its fraction, and gives in `place` how far its
// whole part lies past `origin`, which must not be beyond it. That of a negative value may be one
// more.
INLINE float split_fraction(float value, int origin, uint* place) {
#if TARGET_PTX
    // NVIDIA converts at an eighth of the rate at which it adds. Floats from 2 on count in steps
    // of 2^-22, and the bit that makes them 2 drops out when `place` becomes an address.
    const float bias = 2.0f - (float)origin * 0x1p-22f;
    float biased;
    __asm__("fma.rm.f32 %0, %1, 0f34800000, %2;" : "=f"(biased) : "f"(value), "f"(bias));
    *place = as_uint(biased) - as_uint(2.0f);
    return fma(bias - biased, 0x1p22f, value);
#else
    *place = (int)value - origin;
    return value - (float)(int)value;
#endif
}
