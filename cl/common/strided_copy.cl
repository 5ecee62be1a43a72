// Copies between two strided views of one shape. UNIT is the type that one work-item moves.
// Component 0 of each vector describes the innermost axis; offsets and strides count units.

#include "common/launch.cl"

INLINE void step_axis(ulong* row, ulong* from, ulong* to, ulong extent, ulong source_stride,
                      ulong target_stride) {
    if (*row != 0) {
        const ulong index = *row < extent ? *row : *row % extent;
        *row = *row < extent ? 0 : *row / extent;
        *from += index * source_stride;
        *to += index * target_stride;
    }
}

KERNEL void strided_copy(__global const UNIT* source, ulong from, __global UNIT* target, ulong to,
                         ulong8 extents, ulong8 source_strides, ulong8 target_strides, ulong rows,
                         ulong rows_per_plane) {
    const ulong column = get_global_id(0);
    ulong row = get_global_id(2) * rows_per_plane + get_global_id(1);
    if (column >= extents.s0 || get_global_id(1) >= rows_per_plane || row >= rows) {
        return;
    }
    step_axis(&row, &from, &to, extents.s1, source_strides.s1, target_strides.s1);
    step_axis(&row, &from, &to, extents.s2, source_strides.s2, target_strides.s2);
    step_axis(&row, &from, &to, extents.s3, source_strides.s3, target_strides.s3);
    step_axis(&row, &from, &to, extents.s4, source_strides.s4, target_strides.s4);
    step_axis(&row, &from, &to, extents.s5, source_strides.s5, target_strides.s5);
    target[to + column * target_strides.s0] = source[from + column * source_strides.s0];
}
