// Moves values between lanes.

#include "common/lanes.cl"

// shuffle(), which PoCL does a lane at a time.
INLINE float8 shuffle_eight(float8 values, int8 places) {
#ifdef __AVX2__
    return __builtin_ia32_permvarsf256(values, places);
#else
    return shuffle(values, as_uint8(places));
#endif
}
