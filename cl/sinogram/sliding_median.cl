// The median across the sorted columns. A work-item takes LANES ranks, and slides a sorted window
// of up to CAPACITY keys along a stretch of columns.

#include "sinogram/sort_keys.cl"

// Larger windows would not fit in registers anyway.
#if CAPACITY < 64
#define FOR_WINDOW(index) UNROLLED(index, CAPACITY)
#else
#define FOR_WINDOW(index) for (int index = 0; index < CAPACITY; ++index)
#endif

INLINE void replace(Ints window[CAPACITY], Ints leaving, Ints entering) {
    Ints before = INT_MIN;
    FOR_WINDOW(i) {
        // Not ?:, whose widened vector comparison Oclgrind simulates wrongly.
        const Ints staying =
            i + 1 < CAPACITY ? select(window[(i + 1) % CAPACITY], window[i], window[i] < leaving)
                             : (Ints)INT_MAX;
        window[i] = max(before, min(staying, entering));
        before = staying;
    }
}

// `medians` is laid out like the keys.
KERNEL void sliding_median(__global const int* keys, __global float* medians, int size, int stretch,
                           int pitch, int width) {
    const int rank = (int)get_global_id(0) * LANES;
    const int begin = (int)get_global_id(1) * stretch;
    const uint slice = get_global_id(2);
    if (rank >= pitch) {
        return;
    }
    const long first = (long)slice * width * pitch + rank;
    // Keys below and above all others keep the median in the middle, whatever the size.
    Ints window[CAPACITY];
    FOR_WINDOW(i) {
        window[i] = i < CAPACITY / 2 - size / 2 ? INT_MIN : INT_MAX;
    }
#define KEYS_AT(x) INTS_AT(keys + first + (long)mirrored(x, width) * pitch)
    const int after = size - 1 - size / 2;
    Ints entering = KEYS_AT(begin - size / 2);
    Ints leaving = INT_MAX;
    for (int x = begin - size + 1; x < min(begin + stretch, width); ++x) {
        const Ints next_entering = KEYS_AT(x + after + 1);
        const Ints next_leaving = x >= begin ? KEYS_AT(x - size / 2) : (Ints)INT_MAX;
        replace(window, leaving, entering);
        entering = next_entering;
        leaving = next_leaving;
        if (x >= begin) {
            FLOATS_AT(medians + first + (long)x * pitch) = value_of(window[CAPACITY / 2]);
        }
    }
}
