// Half-tomography: blends each row of the first half turn with the mirror image of its opposite.
// FRACTIONAL: the mirror image falls between columns. TWO_ROWS: the opposite falls between rows.

#include "sinogram/rows.cl"

// Matches StitchColumns on the host. Spans are the columns [x, y) of the input that may be read.
typedef struct {
    int2 own_span;
    int2 opposite_span;
    int own_shift;  // Output column x shows the own row's column x - own_shift,
    int mirror_sum; // and the opposite row at mirror_sum + fraction - x.
    float fraction;
    int width;
} Columns;

// A chunk that runs backwards from column `last`.
INLINE Chunk load_backwards(__global const float* row, int last, int2 span) {
    const Chunk forwards = load_chunk(row, last - (ITEMS - 1) * ITEM_STEP - (LANES - 1), span);
    Chunk chunk;
    UNROLLED(i, ITEMS) {
        chunk.item[i] = reversed(forwards.item[ITEMS - 1 - i]);
    }
    return chunk;
}

INLINE Chunk mix_chunks(Chunk first, Chunk second, float share) {
    UNROLLED(i, ITEMS) {
        first.item[i] = (1.0f - share) * first.item[i] + share * second.item[i];
    }
    return first;
}

INLINE Chunk load_mirror_image(__global const float* row, int x, Columns columns) {
    const int last = columns.mirror_sum - x;
    const Chunk lower = load_backwards(row, last, columns.opposite_span);
#if FRACTIONAL
    const Chunk upper = load_backwards(row, last + 1, columns.opposite_span + 1);
    return mix_chunks(lower, upper, columns.fraction);
#else
    return lower;
#endif
}

// `shares` holds the opposite row's share of each output column.
KERNEL void stitch(STACK(const float, in), STACK(float, out), __global const float* shares,
                   Columns columns, uint angles) {
    const uint row = get_global_id(1);
    const uint slice = get_global_id(2);
    const uint rows = (angles + 1) / 2;
    if (row >= rows) {
        return;
    }
    const bool past_the_end = row + rows == angles;
    if (past_the_end && !TWO_ROWS) {
        columns.opposite_span = 0;
    }
    __global const float* own_row = ROW(in, slice, row);
    __global const float* opposite_row = ROW(in, slice, past_the_end ? 0 : row + rows);
    __global float* target = ROW(out, slice, row);
    FOR_CHUNKS(x, target, columns.width) {
        PREFETCH_NEXT_ROW(in, own_row + clamp(x - columns.own_shift, 0, columns.own_span.y));
        PREFETCH_NEXT_ROW(in,
                          opposite_row + clamp(columns.mirror_sum - x, 0, columns.opposite_span.y));
        Chunk own = load_chunk(own_row, x - columns.own_shift, columns.own_span);
        const Chunk share = load_chunk(shares, x, (int2)(0, columns.width));
        Chunk opposite = load_mirror_image(opposite_row, x, columns);
#if TWO_ROWS
        const Chunk earlier = load_mirror_image(ROW(in, slice, row + rows - 1), x, columns);
        opposite = mix_chunks(earlier, opposite, 0.5f);
#endif
        UNROLLED(i, ITEMS) {
            own.item[i] = (1.0f - share.item[i]) * own.item[i] + share.item[i] * opposite.item[i];
        }
        store_chunk(target, x, columns.width, own);
    }
}

// For an axis beyond the detector: widens the rows by reflecting them about their edge pixels.
KERNEL void reflect(STACK(const float, in), STACK(float, out), int in_width, int shift, int width,
                    uint rows) {
    const uint row = get_global_id(1);
    if (row >= rows) {
        return;
    }
    __global const float* source = ROW(in, get_global_id(2), row);
    __global float* target = ROW(out, get_global_id(2), row);
    const int period = 2 * in_width - 2;
    for (int x = get_global_id(0); x < width; x += get_global_size(0)) {
        const int folded = (int)abs(x - shift) % period;
        target[x] = source[folded < in_width ? folded : period - folded];
    }
}
