// What SIRT and CGLS do between projections. Each slice has its own steps, which stay on the
// device.

#include "sinogram/stack.cl"

#define OWN(stack) ROW(stack, get_global_id(2), get_global_id(1))[get_global_id(0)]

// A ray that misses the slice, or a pixel that no ray meets, has no say.
INLINE float over_sum(float value, float sum) {
    return sum > 1e-3f ? value / sum : 0.0f;
}

KERNEL void weigh_misfit(STACK(const float, measured), STACK(float, projected),
                         STACK(const float, sums), uint width) {
    if (get_global_id(0) < width) {
        OWN(projected) = over_sum(OWN(measured) - OWN(projected), OWN(sums));
    }
}

KERNEL void apply_misfit(STACK(float, slices), STACK(const float, misfit), STACK(const float, sums),
                         float lowest, uint width) {
    if (get_global_id(0) < width) {
        const float value = OWN(slices) + over_sum(OWN(misfit), OWN(sums));
        OWN(slices) = value < lowest ? lowest : value;
    }
}

// out = base + sign x above / below x way, with a pair of numbers for each slice. A slice that has
// converged stays as it is.
KERNEL void add_step(STACK(const float, base), STACK(const float, way), STACK(float, out),
                     __global const float* above, __global const float* below, float sign,
                     uint width) {
    const float divisor = below[get_global_id(2)];
    if (get_global_id(0) < width) {
        const float stride = divisor == 0.0f ? 0.0f : sign * above[get_global_id(2)] / divisor;
        OWN(out) = fma(stride, OWN(way), OWN(base));
    }
}

// Sums each column of each slice, perhaps times `factors`, into (slices, width).
KERNEL void sum_columns(STACK(const float, in), STACK(const float, factors), __global float* sums,
                        int multiply, int rows, uint width) {
    const uint x = get_global_id(0);
    if (x >= width) {
        return;
    }
    float sum = 0.0f;
    for (int row = 0; row < rows; ++row) {
        const float value = ROW(in, get_global_id(2), row)[x];
        sum += multiply ? value * ROW(factors, get_global_id(2), row)[x] : value;
    }
    sums[get_global_id(2) * width + x] = sum;
}
