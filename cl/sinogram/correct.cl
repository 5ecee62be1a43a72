// Flat and dark correction.

#include "sinogram/rows.cl"

#pragma OPENCL FP_CONTRACT OFF

#define SMALLEST 1e-6f

// Unlike fmax, this keeps a NaN.
INLINE floats floored(floats value) {
    return value < SMALLEST ? (floats)SMALLEST : value;
}

// The mean over the outer axis. The sum is compensated, since there may be thousands of frames.
KERNEL void mean_frame(STACK(const SOURCE, frames), STACK(float, out), uint count, int width,
                       uint rows) {
    const uint row = get_global_id(1);
    if (row >= rows) {
        return;
    }
    __global float* target = ROW(out, 0, row);
    FOR_CHUNKS(x, target, width) {
        Chunk sums = {{0.0f}};
        Chunk lost = {{0.0f}};
        for (uint frame = 0; frame < count; ++frame) {
            const Chunk values = load_source_chunk(ROW(frames, frame, row), x, (int2)(0, width));
            UNROLLED(i, ITEMS) {
                const floats term = values.item[i] - lost.item[i];
                const floats total = sums.item[i] + term;
                lost.item[i] = (total - sums.item[i]) - term;
                sums.item[i] = total;
            }
        }
        UNROLLED(i, ITEMS) {
            sums.item[i] /= (float)count;
        }
        store_chunk(target, x, width, sums);
    }
}

// The outer axis is the detector's rows, so that one row of `means` (flat, dark) stays cached.
KERNEL void correct(STACK(const SOURCE, in), STACK(const float, means), STACK(float, out),
                    int minus_log, int width, uint angles) {
    const uint angle = get_global_id(1);
    const uint row = get_global_id(2);
    if (angle >= angles) {
        return;
    }
    __global const SOURCE* source = ROW(in, row, angle);
    __global float* target = ROW(out, row, angle);
    FOR_CHUNKS(x, target, width) {
        Chunk values = load_source_chunk(source, x, (int2)(0, width));
        const Chunk flat = load_chunk(ROW(means, 0, row), x, (int2)(0, width));
        const Chunk dark = load_chunk(ROW(means, 1, row), x, (int2)(0, width));
        UNROLLED(i, ITEMS) {
            const floats transmission =
                (values.item[i] - dark.item[i]) / floored(flat.item[i] - dark.item[i]);
            values.item[i] = minus_log ? -log(floored(transmission)) : transmission;
        }
        store_chunk(target, x, width, values);
    }
}
