#include "sinogram/stack.cl"

#define MEAN_ROWS 10

// How far each column strays from its running mean, into (slices, parts, width). A constant one
// gives exactly 0.
KERNEL void fluctuation(STACK(const float, in), __global float* sums, int parts, int angles,
                        int width) {
    const int x = (int)get_global_id(0) * LANES;
    const long slice = get_global_id(2);
    if (x >= width) {
        return;
    }
#define VALUES_AT(angle) load_mirrored(ROW(in, slice, mirrored(angle, angles)), x, width)
    const int part = get_global_id(1);
    const int begin = angles * part / parts;
    Floats window[MEAN_ROWS];
    UNROLLED(i, MEAN_ROWS) {
        window[i] = VALUES_AT(begin + i - MEAN_ROWS / 2);
    }
    Floats total = 0.0f;
    for (int angle = begin; angle < angles * (part + 1) / parts; ++angle) {
        const Floats own = window[MEAN_ROWS / 2];
        const Floats next = VALUES_AT(angle + MEAN_ROWS / 2);
        Floats excess = 0.0f;
        UNROLLED(i, MEAN_ROWS) {
            excess += own - window[i];
            window[i] = i + 1 < MEAN_ROWS ? window[(i + 1) % MEAN_ROWS] : next;
        }
        total += fabs(excess);
    }
    store_some(sums + (slice * parts + part) * width + x, total, width - x);
}
