#include "sinogram/rows.cl"

// Copies rows to f32. The strides of the two stacks make it a transposition.
KERNEL void build(STACK(const SOURCE, in), STACK(float, out), int width, uint rows) {
    const uint row = get_global_id(1);
    if (row >= rows) {
        return;
    }
    __global const SOURCE* source = ROW(in, get_global_id(2), row);
    __global float* target = ROW(out, get_global_id(2), row);
    FOR_CHUNKS(x, target, width) {
        PREFETCH_NEXT_ROW(in, source + x);
        store_chunk(target, x, width, load_source_chunk(source, x, (int2)(0, width)));
    }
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
