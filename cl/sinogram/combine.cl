// Combines each row with a row of operands. OPERATION names one of the three functions.

#include "common/divide.cl"
#include "sinogram/rows.cl"

INLINE Floats subtract(Floats value, Floats operand) {
    return value - operand;
}

INLINE Floats multiply(Floats value, Floats operand) {
    return value * operand;
}

INLINE Floats divide(Floats value, Floats operand) {
#if LANES == 1
    return rounded_quotient(value, operand);
#else
    return value / operand;
#endif
}

KERNEL void combine(STACK(const float, in), STACK(const float, operands), STACK(float, out),
                    int width, uint rows) {
    const uint row = get_global_id(1);
    if (row >= rows) {
        return;
    }
    __global const float* source = ROW(in, get_global_id(2), row);
    __global const float* operand_row = ROW(operands, get_global_id(2), row);
    __global float* target = ROW(out, get_global_id(2), row);
    FOR_CHUNKS(x, target, width) {
        PREFETCH_NEXT_ROW(in, source + x);
        Chunk values = load_chunk(source, x, (int2)(0, width));
        const Chunk operand = load_chunk(operand_row, x, (int2)(0, width));
        UNROLLED(i, ITEMS) {
            values.item[i] = OPERATION(values.item[i], operand.item[i]);
        }
        store_chunk(target, x, width, values);
    }
}
