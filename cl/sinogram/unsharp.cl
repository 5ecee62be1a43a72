// An unsharp mask, with a Gaussian that runs across and then down. Lanes are neighbouring columns.
// `taps` holds its weights from the middle outwards.

#include "sinogram/stack.cl"

// The rows of `blurred` hold whole vectors.
KERNEL void blur_across(STACK(const float, in), STACK(float, blurred), __global const float* taps,
                        int radius, int width) {
    const int x = (int)get_global_id(0) * LANES;
    if (x >= width) {
        return;
    }
    __global const float* row = ROW(in, get_global_id(2), get_global_id(1));
    Floats sum = taps[0] * load_mirrored(row, x, width);
    for (int tap = 1; tap <= radius; ++tap) {
        sum +=
            taps[tap] * (load_mirrored(row, x - tap, width) + load_mirrored(row, x + tap, width));
    }
    FLOATS_AT(ROW(blurred, get_global_id(2), get_global_id(1)) + x) = sum;
}

KERNEL void sharpen(STACK(const float, in), STACK(const float, blurred), STACK(float, out),
                    __global const float* taps, int radius, float amount, int rows, int width) {
    const int x = (int)get_global_id(0) * LANES;
    const int y = get_global_id(1);
    const uint frame = get_global_id(2);
    if (x >= width) {
        return;
    }
    Lanes smooth = {taps[0] * FLOATS_AT(ROW(blurred, frame, y) + x)};
    for (int tap = 1; tap <= radius; ++tap) {
        smooth.all += taps[tap] * (FLOATS_AT(ROW(blurred, frame, mirrored(y - tap, rows)) + x) +
                                   FLOATS_AT(ROW(blurred, frame, mirrored(y + tap, rows)) + x));
    }
    UNROLLED(lane, LANES) {
        if (x + lane < width) {
            const float value = ROW(in, frame, y)[x + lane];
            ROW(out, frame, y)[x + lane] = value + amount * (value - smooth.lane[lane]);
        }
    }
}
