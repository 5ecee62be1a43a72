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
