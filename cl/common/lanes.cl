// Types that hold one value for each of LANES pieces of work: plain scalars at 1, which suits a
// GPU, and otherwise the vectors that a CPU needs to fill its SIMD units.

#include "common/launch.cl"

// A type or a function for all lanes: LANED(int), LANED(convert_int).
#if LANES == 1
#define LANED(name) name
#define LOAD_LANES(address) (*(address))
#define STORE_LANES(value, address) (*(address) = (value))
#else
#define LANED(name) CAT(name, LANES)
#define LOAD_LANES(address) LANED(vload)(0, address)
#define STORE_LANES(value, address) LANED(vstore)(value, 0, address)
#endif

typedef LANED(float) Floats;
typedef LANED(int) Ints;
typedef LANED(uint) Uints;

#define TO_FLOATS LANED(convert_float)
#define TO_INTS LANED(convert_int)
#define AS_FLOATS LANED(as_float)
#define AS_INTS LANED(as_int)
#define AS_UINTS LANED(as_uint)

// A vector, and its lanes by number.
#define SPLIT(vector, scalar)                                                                      \
    union {                                                                                        \
        vector all;                                                                                \
        scalar lane[sizeof(vector) / sizeof(scalar)];                                              \
    }

// 0, 1, 2 and so on.
INLINE Ints lane_numbers(void) {
    SPLIT(Ints, int) numbers;
    UNROLLED(lane, LANES) {
        numbers.lane[lane] = lane;
    }
    return numbers.all;
}

// Of a comparison's results. PoCL's any() takes a dozen instructions.
INLINE bool any_lane(Ints flags) {
#if LANES == 1
    return flags;
#elif LANES == 8 && defined(__AVX__)
    return __builtin_ia32_movmskps256(AS_FLOATS(flags));
#else
    return any(flags);
#endif
}

INLINE bool all_lanes(Ints flags) {
#if LANES == 1
    return flags;
#elif LANES == 8 && defined(__AVX__)
    return __builtin_ia32_movmskps256(AS_FLOATS(flags)) == 0xff;
#else
    return all(flags);
#endif
}
