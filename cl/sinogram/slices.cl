// The last steps on slices.

#include "sinogram/stack.cl"

// `corner` is twice the place of the first pixel from the centre of the circle, and `reach` four
// times its squared radius. `mapping` holds what is subtracted and the factor after that.
KERNEL void finish(STACK(const float, in), STACK(TARGET, out), float scale, int2 corner, long reach,
                   float2 mapping, float highest, int width) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= width) {
        return;
    }
    const long2 twice = (long2)(corner.x + 2 * x, corner.y + 2 * y);
    const bool inside = twice.x * twice.x + twice.y * twice.y <= reach;
    const float value = inside ? scale * ROW(in, get_global_id(2), y)[x] : 0.0f;
    __global TARGET* target = ROW(out, get_global_id(2), y);
    // fmax turns NaN into 0.
    target[x] = highest > 0.0f
                    ? (TARGET)fmin(fmax((value - mapping.x) * mapping.y + 0.5f, 0.0f), highest)
                    : (TARGET)value;
}

// The means of 2 x 2 x 2. An odd last slice, row or column stands for two.
KERNEL void halve(STACK(const float, in), STACK(float, out), int4 last) {
    const int x = 2 * get_global_id(0);
    const int y = 2 * get_global_id(1);
    const int z = 2 * get_global_id(2);
    if (x > last.x) {
        return;
    }
    float sum = 0.0f;
    UNROLLED(corner, 4) {
        __global const float* row =
            ROW(in, min(z + corner / 2, last.z), min(y + corner % 2, last.y));
        sum += row[x] + row[min(x + 1, last.x)];
    }
    __global float* target = ROW(out, z / 2, y / 2);
    target[x / 2] = 0.125f * sum;
}
