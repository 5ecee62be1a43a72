// What every kernel starts from. The runtime defines GROUP_X and GROUP_Y, and TARGET_PTX: where the
// compiler takes NVIDIA's inline PTX, the card's compute capability (90 for 9.0), and otherwise 0.

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))
#define INLINE static inline __attribute__((always_inline))
#define GROUP_SIZE (GROUP_X * GROUP_Y)

#define PASTE(a, b) a##b
#define CAT(a, b) PASTE(a, b)

// Unrolled loops keep private arrays in registers.
#define UNROLLED(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

// Use this, not get_group_id: a launch of 2^31 items or more is split by offsets along y and z.
INLINE uint group_index(uint dimension) {
    const uint extent = dimension == 0 ? GROUP_X : dimension == 1 ? GROUP_Y : 1;
    const uint first = dimension == 0 ? 0 : (uint)get_global_offset(dimension) / extent;
    return first + (uint)get_group_id(dimension);
}

INLINE uint index_in_group(void) {
    return (uint)get_local_id(1) * GROUP_X + (uint)get_local_id(0);
}
