// Types that hold LANES values: plain scalars at 1, which suits a GPU, and vectors for a CPU.

#include "common/launch.cl"

#if LANES == 1
#define WITH_LANES(name) name
#else
#define WITH_LANES(name) CAT(name, LANES)
#endif

typedef WITH_LANES(float) floats;
typedef WITH_LANES(int) ints;

// For work on one lane at a time.
typedef union {
    floats all;
    float lane[LANES];
} Lanes;

// The lanes from an address on, which need not be aligned. PoCL splits vloadn into pairs.
#define FLOATS_AT(address) ((__global PackedFloats*)(address))->all
#define INTS_AT(address) ((__global PackedInts*)(address))->all

typedef struct __attribute__((packed, aligned(4))) {
    floats all;
} PackedFloats;

typedef struct __attribute__((packed, aligned(4))) {
    ints all;
} PackedInts;

#define to_floats WITH_LANES(convert_float)
#define as_floats WITH_LANES(as_float)
#define as_ints WITH_LANES(as_int)

#define UNROLLED(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

// Some kernels work in place, hence both fences. A lone work-item, as on a CPU, needs none.
#if GROUP_SIZE > 1
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNCHRONISE()
#endif

// first, first + 1, and so on.
INLINE floats counting_from(int first) {
    Lanes numbers;
    UNROLLED(lane, LANES) {
        numbers.lane[lane] = (float)lane;
    }
    return (float)first + numbers.all;
}

INLINE floats reversed(floats values) {
#if LANES == 1
    return values;
#elif LANES == 4
    return values.s3210;
#else
    return values.s76543210;
#endif
}

INLINE float sum_of_lanes(floats values) {
#if LANES == 1
    return values;
#elif LANES == 4
    return (values.s0 + values.s1) + (values.s2 + values.s3);
#else
    const float4 pairs = values.lo + values.hi;
    return (pairs.s0 + pairs.s1) + (pairs.s2 + pairs.s3);
#endif
}

// A stack's rows are dense; `steps` holds the strides of its outer and middle axes.
#define STACK(type, name) __global type *name, ulong name##_offset, long2 name##_steps
#define ROW(name, outer, middle)                                                                   \
    (name + name##_offset + (long)(outer)*name##_steps.x + (long)(middle)*name##_steps.y)

// The index within [0, count) under borders that repeat the edge: c b a | a b c | c b a.
INLINE int mirrored(int index, int count) {
    if (index >= 0 && index < count) {
        return index;
    }
    const int folded = (index < 0 ? -1 - index : index) % (2 * count);
    return folded < count ? folded : 2 * count - 1 - folded;
}

INLINE floats load_mirrored(__global const float* row, int x, int width) {
    if (x >= 0 && x <= width - LANES) {
        return FLOATS_AT(row + x);
    }
    Lanes values;
    for (int lane = 0; lane < LANES; ++lane) {
        values.lane[lane] = row[mirrored(x + lane, width)];
    }
    return values.all;
}
