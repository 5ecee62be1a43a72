// What all sinogram kernels share: stacks of rows, and LANES floats of them at a time.

#include "common/lanes.cl"
#include "common/memory.cl"
#include "common/transpose.cl"

typedef SPLIT(Floats, float) Lanes;

#define FLOATS_AT(address) UNALIGNED(Floats, address)
#define INTS_AT(address) UNALIGNED(Ints, address)

// Some kernels work in place, hence both fences. A lone work-item, as on a CPU, needs none.
#if GROUP_SIZE > 1
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNCHRONISE()
#endif

// first, first + 1, and so on.
INLINE Floats counting_from(int first) {
    return (float)first + TO_FLOATS(lane_numbers());
}

INLINE Floats reversed(Floats values) {
#if LANES == 1
    return values;
#elif LANES == 4
    return values.s3210;
#else
    return values.s76543210;
#endif
}

INLINE float sum_of_lanes(Floats values) {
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

// For vectors that cross the end of a row. Inlined, the tests of their lanes would slow the others.
#define RARE static __attribute__((noinline))

RARE void store_part(__global float* row, int x, int width, Floats item) {
    const Lanes values = {item};
#pragma unroll 1
    for (int lane = max(-x, 0); lane < min(width - x, LANES); ++lane) {
        row[x + lane] = values.lane[lane];
    }
}

// Stores the first `count` lanes, or all.
INLINE void store_some(__global float* place, Floats values, int count) {
    if (LANES == 1 || count >= LANES) {
        FLOATS_AT(place) = values;
    } else {
        store_part(place, 0, count, values);
    }
}

// Stores `count` columns, or all of them, in the rows of the first `lanes`.
INLINE void store_square(__global float* first, long lane_step, int lanes, int count,
                         Floats columns[LANES]) {
    transpose_floats(columns);
    UNROLLED(lane, LANES) {
        if (lane == 0 || lane < lanes) {
            store_some(first + lane * lane_step, columns[lane], count);
        }
    }
}

INLINE Floats load_mirrored(__global const float* row, int x, int width) {
    if (x >= 0 && x <= width - LANES) {
        return FLOATS_AT(row + x);
    }
    Lanes values;
    for (int lane = 0; lane < LANES; ++lane) {
        values.lane[lane] = row[mirrored(x + lane, width)];
    }
    return values.all;
}
