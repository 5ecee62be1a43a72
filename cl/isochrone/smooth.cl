// Gaussian means over masks. A work-item goes through the rows of its windows and visits only the
// columns whose bits are set.
//   QUADS  planes that it sums at once: 1 to 4
//   CELLS  cells below one another that it handles, which share each load

#include "isochrone/smooth_exactly.cl"

// Of each of the work-item's cells.
typedef struct {
    float4 values[CELLS][QUADS];
    float weights[CELLS];
} Sums;

// One word of each cell's mask, for the same 32 cells of the raster.
typedef struct {
    uint bits[CELLS];
} Words;

// `row` counts from the top of the first cell's window.
INLINE Words load_words(__global const uint* mask, long mask_pitch, int cells, uint row, uint size,
                        uint usable) {
    Words words;
#pragma unroll
    for (int i = 0; i < CELLS; ++i) {
        const bool held = row - i < size && i < cells;
        words.bits[i] = held ? mask[i * mask_pitch + (row - i) * words_in_row(size)] & usable : 0;
    }
    return words;
}

// `quads` and `column_factors` are indexed by bit.
INLINE void add_row(Sums* sums, Words words, const float* row_factors, __global const float4* quads,
                    ulong plane_cells, __global const float* column_factors) {
    uint pending = 0;
#pragma unroll
    for (int i = 0; i < CELLS; ++i) {
        pending |= words.bits[i];
    }
    while (pending != 0) {
        const uint bit = 31 - clz(pending);
        const uint flag = 1u << bit;
        pending ^= flag;
        const float column_factor = column_factors[bit];
        float4 values[QUADS];
#pragma unroll
        for (int q = 0; q < QUADS; ++q) {
            values[q] = (quads + q * plane_cells)[bit];
        }
#pragma unroll
        for (int i = 0; i < CELLS; ++i) {
            const bool held = CELLS == 1 || (words.bits[i] & flag) != 0;
            const float weight = held ? row_factors[i] * column_factor : 0.0f;
            sums->weights[i] += weight;
#pragma unroll
            for (int q = 0; q < QUADS; ++q) {
                sums->values[i][q] += weight * values[q];
            }
        }
    }
}

// A result is left infinite for smooth_exactly if an infinite value has touched its sum, even with
// a weight of 0, or if its weights add up to less than `least_weight`.
INLINE void store_means(__global float* cell, long band_stride, uint plane, uint band_count,
                        float4 sums, float weight, float least_weight, uint skip) {
    const float4 divisors = skip ? sums.zwzw : (float4)(weight);
    const float4 means = divisors > 0.0f ? sums / divisors : (float4)(skip ? NAN : 0.0f);
    const float4 results = fabs(sums) < INFINITY && divisors >= least_weight ? means : INFINITY;
    const uint band = plane * bands_in_quad(skip);
    const uint end = min(band + bands_in_quad(skip), band_count);
    if (band < end) {
        cell[band * band_stride] = results.x;
    }
    if (band + 1 < end) {
        cell[(band + 1) * band_stride] = results.y;
    }
    if (band + 2 < end) {
        cell[(band + 2) * band_stride] = results.z;
    }
    if (band + 3 < end) {
        cell[(band + 3) * band_stride] = results.w;
    }
}

// `factors` has the Gaussian's factor for each row or column of a window.
KERNEL void smooth(SMOOTH_PARAMETERS, __global const float* restrict gaussian, float least_weight) {
    const int mask_column = get_global_id(0);
    const int mask_row = get_global_id(1) * CELLS;
    if (mask_column >= columns || mask_row >= rows) {
        return;
    }
    const int cells = min(CELLS, rows - mask_row);
    const int radius = size / 2;
    const Window window = window_around(first_row + mask_row, first_column + mask_column, size);
    const ulong cell = (ulong)mask_row * columns + mask_column;
    __global const uint* first_mask = masks + masks_offset + mask_row * mask_pitch +
                                      (ulong)mask_column * size * words_in_row(size);
    const uint plane = get_global_id(2) * QUADS;
    const ulong plane_cells = (ulong)height * width;
    const int centre_x = gaussian_centre(window.left + radius, radius, legacy);
    const int top = max(window.top, 0);
    const int end = min(window.top + (int)size + cells - 1, height);

    Sums sums = {{{(float4)(0.0f)}}, {0.0f}};
    for (uint word = 0; word < words_in_row(size); ++word) {
        __global const uint* mask = first_mask + word;
        const uint usable = usable_bits(window, word, width);
        const int left = window.left + 32 * word;
        __global const float4* quads = packed + plane * plane_cells + left;
        Words ahead = load_words(mask, mask_pitch, cells, top - window.top, size, usable);
        for (int y = top; y < end; ++y) {
            const Words words = ahead;
            ahead = load_words(mask, mask_pitch, cells, y + 1 - window.top, size, usable);
            float row_factors[CELLS];
#pragma unroll
            for (int i = 0; i < CELLS; ++i) {
                const int centre_y = gaussian_centre(window.top + radius + i, radius, legacy);
                row_factors[i] = gaussian[min((uint)(y - centre_y + radius), size - 1)];
            }
            add_row(&sums, words, row_factors, quads + (ulong)y * width, plane_cells,
                    gaussian + (left - centre_x + radius));
        }
    }
#pragma unroll
    for (int i = 0; i < CELLS; ++i) {
#pragma unroll
        for (int q = 0; q < QUADS; ++q) {
            if (i < cells) {
                store_means(out + out_offset + cell + i * columns, out_band_stride, plane + q,
                            band_count, sums.values[i][q], sums.weights[i], least_weight, skip);
            }
        }
    }
}
