// Takes from each row its projections on 1, u and 3u² - 1, where u runs from -1 to 1 across it.
// One line of the work-group owns a row. Its first chunk stays in registers between the sums and
// the subtraction; the rest of a longer row is read again, from the cache.

#include "sinogram/rows.cl"

// Compensated sums would not survive contraction, and a row's result must not depend on its place.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    Floats total;
    Floats lost;
} Sum;

INLINE void add(Sum* sum, Floats term) {
    const Floats corrected = term - sum->lost;
    const Floats total = sum->total + corrected;
    sum->lost = (total - sum->total) - corrected;
    sum->total = total;
}

// u for one item of the chunk at x. The sums are of whole numbers, and so exact.
INLINE Floats position_of(int x, int item, int width, float per_column) {
    const Floats first = 2.0f * counting_from(x) + (float)(1 - width);
    return (first + (float)(2 * item * ITEM_STEP)) * per_column;
}

INLINE void add_products(Sum sums[3], Chunk values, int x, int width, float per_column) {
    Floats products[3] = {0.0f, 0.0f, 0.0f};
    UNROLLED(i, ITEMS) {
        const Floats u = position_of(x, i, width, per_column);
        products[0] += values.item[i];
        products[1] = fma(values.item[i], u, products[1]);
        products[2] = fma(values.item[i], fma(3.0f * u, u, (Floats)-1.0f), products[2]);
    }
    UNROLLED(shape, 3) {
        add(&sums[shape], products[shape]);
    }
}

INLINE Chunk without_fit(Chunk values, float4 fit, int x, int width, float per_column) {
    UNROLLED(i, ITEMS) {
        const Floats u = position_of(x, i, width, per_column);
        const Floats slope = fma((Floats)(3.0f * fit.z), u, (Floats)fit.y);
        values.item[i] -= fma(u, slope, (Floats)(fit.x - fit.z));
    }
    return values;
}

// The sum over one line of the work-group, in two rounds.
#define GATHERERS (GROUP_X < 8 ? GROUP_X : 8)

INLINE float4 sum_along_line(float4 own, __local float4* line) {
    const int item = get_local_id(0);
    line[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < GATHERERS) {
        UNROLLED(step, GROUP_X / GATHERERS - 1) {
            own += line[item + (step + 1) * GATHERERS];
        }
        line[item] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 total = 0.0f;
    UNROLLED(gatherer, GATHERERS) {
        total += line[gatherer];
    }
    return total;
}

// `inverse_norms` holds 1 / <b, b> for the three shapes; the first is also 1 / width.
KERNEL void chebyshev(STACK(const float, in), STACK(float, out), float4 inverse_norms, int width,
                      uint rows) {
    const uint row = min((uint)get_global_id(1), rows - 1);
    const int end = get_global_id(1) < rows ? width : 0;
    const int first = get_local_id(0) * LANES;
    __global const float* source = ROW(in, get_global_id(2), row);
    __global float* target = ROW(out, get_global_id(2), row);

    const Chunk kept = load_chunk(source, first, (int2)(0, end));
    Sum sums[3] = {{0.0f, 0.0f}, {0.0f, 0.0f}, {0.0f, 0.0f}};
    add_products(sums, kept, first, width, inverse_norms.x);
    for (int x = first + CHUNK_COLUMNS; x < end; x += CHUNK_COLUMNS) {
        add_products(sums, load_chunk(source, x, (int2)(0, end)), x, width, inverse_norms.x);
    }
    float4 fit = (float4)(sum_of_lanes(sums[0].total), sum_of_lanes(sums[1].total),
                          sum_of_lanes(sums[2].total), 0.0f);
#if GROUP_X > 1
    __local float4 lines[GROUP_Y][GROUP_X];
    fit = sum_along_line(fit, lines[get_local_id(1)]);
#endif
    fit *= inverse_norms;

    store_chunk(target, first, end, without_fit(kept, fit, first, width, inverse_norms.x));
    for (int x = first + CHUNK_COLUMNS; x < end; x += CHUNK_COLUMNS) {
        PREFETCH_NEXT_ROW(in, source + x);
        const Chunk values = load_chunk(source, x, (int2)(0, end));
        store_chunk(target, x, end, without_fit(values, fit, x, width, inverse_norms.x));
    }
}
