// Flat and dark correction.

#include "sinogram/rows.cl"

#pragma OPENCL FP_CONTRACT OFF

#define SMALLEST 1e-6f

// Unlike fmax, this keeps a NaN.
INLINE Floats floored(Floats value) {
    return value < SMALLEST ? (Floats)SMALLEST : value;
}

// -ln of a normal, positive value, to about 1 ulp, for half the price of log. Others give NaN.
INLINE Floats negative_log(Floats value) {
#pragma OPENCL FP_CONTRACT ON
    // value = 2^exponent * (1 + f) with |f| <= 1/3; the polynomial fits (ln(1 + f) - f) / f².
    const Ints exponent = (AS_INTS(value) - as_int(2.0f / 3.0f)) >> 23;
    const Floats f = AS_FLOATS(AS_INTS(value) - (exponent << 23)) - 1.0f;
    const float coefficients[] = {-0.153532863f, 0.140052006f, -0.164232612f, 0.200104684f,
                                  -0.250073701f, 0.333332151f, -0.499999434f};
    Floats rest = 0.139867067f;
    UNROLLED(power, 7) {
        rest = rest * f + coefficients[power];
    }
    return TO_FLOATS(exponent) * -M_LN2_F - (rest * f * f + f) + (value - value);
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
                const Floats term = values.item[i] - lost.item[i];
                const Floats total = sums.item[i] + term;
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
        PREFETCH_NEXT_ROW(in, source + x);
        Chunk values = load_source_chunk(source, x, (int2)(0, width));
        const Chunk flat = load_chunk(ROW(means, 0, row), x, (int2)(0, width));
        const Chunk dark = load_chunk(ROW(means, 1, row), x, (int2)(0, width));
        UNROLLED(i, ITEMS) {
            const Floats transmission =
                (values.item[i] - dark.item[i]) / floored(flat.item[i] - dark.item[i]);
            values.item[i] = minus_log ? negative_log(floored(transmission)) : transmission;
        }
        store_chunk(target, x, width, values);
    }
}
