#include "sinogram/rows.cl"

// Attenuation to transmission, or back.
KERNEL void change_scale(STACK(const float, in), STACK(float, out), int back, int width,
                         uint rows) {
    const uint row = get_global_id(1);
    if (row >= rows) {
        return;
    }
    __global const float* source = ROW(in, get_global_id(2), row);
    __global float* target = ROW(out, get_global_id(2), row);
    FOR_CHUNKS(x, target, width) {
        Chunk values = load_chunk(source, x, (int2)(0, width));
        UNROLLED(i, ITEMS) {
            values.item[i] = back ? -log(values.item[i]) : exp(-values.item[i]);
        }
        store_chunk(target, x, width, values);
    }
}
