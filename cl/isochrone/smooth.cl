// Gaussian means over masks. The bands are first packed into planes of float4, so that one load
// brings four channels. A channel is a band; when missing values are skipped, each quad holds two
// bands and then their presence as 1 or 0, whose sums are the two means' divisors.
//   QUADS  planes that a work-item sums at once: 1 or 2
//   CELLS  cells below one another that it handles, which share each load

#include "isochrone/window.cl"

#if QUADS == 2
typedef float8 Channels;
#else
typedef float4 Channels;
#endif

INLINE bool is_missing(float value, float nodata) {
    return value != value || value == nodata;
}

// The band's value and 1, or two zeros.
INLINE float2 value_and_presence(__global const float* cell, long band_stride, uint band,
                                 uint band_count, float nodata) {
    const float value = band < band_count ? cell[band * band_stride] : NAN;
    return is_missing(value, nodata) ? (float2)(0.0f) : (float2)(value, 1.0f);
}

KERNEL void pack_bands(__global const float* bands, ulong bands_offset, long band_stride,
                       long row_stride, uint band_count, float nodata, uint skip,
                       __global float4* packed, uint width, uint rows) {
    if (get_global_id(0) >= width || get_global_id(1) >= rows) {
        return;
    }
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    const uint plane = get_global_id(2);
    __global const float* source = bands + bands_offset + y * row_stride + x;
    const uint band = plane * (skip ? 2 : 4);
    const float2 first = value_and_presence(source, band_stride, band, band_count, nodata);
    const float2 second = value_and_presence(source, band_stride, band + 1, band_count, nodata);
    float4 quad = (float4)(first.x, second.x, first.y, second.y);
    if (!skip) {
        quad.z = value_and_presence(source, band_stride, band + 2, band_count, nodata).x;
        quad.w = value_and_presence(source, band_stride, band + 3, band_count, nodata).x;
    }
    packed[(ulong)plane * rows * width + (y * width + x)] = quad;
}

// `packed` is `height` x `width` cells, and the masks and results are for `rows` x `columns` of
// them from (first_row, first_column) on.
#define SMOOTH_PARAMETERS                                                                          \
    __global const float4 *restrict packed, int height, int width,                                 \
        __global const uint *restrict masks, ulong masks_offset, int first_row, int first_column,  \
        int rows, int columns, uint size, uint legacy, uint skip, __global float *restrict out,    \
        ulong out_offset, long out_band_stride, uint band_count

INLINE int gaussian_centre(int position, int radius, uint legacy) {
    return legacy ? max(position, radius) : position;
}

// Stored masks may come from anywhere, so bits outside the window or the raster are cleared.
INLINE uint usable_bits(Window window, uint word, int width) {
    const int left = window.left + 32 * word;
    return bits_between(-left, min(width - left, (int)(window.size - 32 * word)));
}

INLINE void store_means(__global float* cell, long band_stride, uint plane, uint band_count,
                        float4 sums, float weight, float least_weight, uint skip) {
    const float4 divisors = skip ? sums.zwzw : (float4)(weight);
    const float4 otherwise = (float4)(skip || least_weight > 0.0f ? NAN : 0.0f);
    const float4 means = divisors > least_weight ? sums / divisors : otherwise;
    const uint band = plane * (skip ? 2 : 4);
    const uint end = min(band + (skip ? 2 : 4), band_count);
    if (band < end) {
        cell[band * band_stride] = means.x;
    }
    if (band + 1 < end) {
        cell[(band + 1) * band_stride] = means.y;
    }
    if (band + 2 < end) {
        cell[(band + 2) * band_stride] = means.z;
    }
    if (band + 3 < end) {
        cell[(band + 3) * band_stride] = means.w;
    }
}

// `gaussian` has one factor of the weight for each row or column of a window. Results whose weights
// add up to no more than a `least_weight` above 0 are left as NaN for smooth_faint.
KERNEL void smooth(SMOOTH_PARAMETERS, __global const float* restrict gaussian, float least_weight) {
    const int x = first_column + get_global_id(0);
    const int mask_row = get_global_id(1) * CELLS;
    if (x - first_column >= columns || mask_row >= rows) {
        return;
    }
    const int cells = min(CELLS, rows - mask_row);
    const int radius = size / 2;
    const uint row_words = words_in_row(size);
    const Window window = window_around(first_row + mask_row, x, size);
    const uint plane = get_global_id(2) * QUADS;
    const uint plane_cells = height * width;
    const ulong cell = (ulong)mask_row * columns + get_global_id(0);
    const ulong mask_pitch = (ulong)columns * size * row_words;
    __global const uint* mask = masks + masks_offset + cell * size * row_words;
    __global const float4* quads = packed + (ulong)plane * plane_cells;
    const int column_shift = radius - gaussian_centre(x, radius, legacy);

    Channels sums[CELLS];
    float weights[CELLS];
#pragma unroll
    for (int i = 0; i < CELLS; ++i) {
        sums[i] = 0.0f;
        weights[i] = 0.0f;
    }
    const int end = min(window.top + (int)size + cells - 1, height);
    for (uint word = 0; word < row_words; ++word) {
        const uint usable = usable_bits(window, word, width);
        const int left = window.left + 32 * word;
        for (int y = max(window.top, 0); y < end; ++y) {
            uint bits[CELLS];
            uint pending = 0;
#pragma unroll
            for (int i = 0; i < CELLS; ++i) {
                const uint row = y - window.top - i;
                const bool held = row < size && i < cells;
                bits[i] = held ? mask[i * mask_pitch + (row * row_words + word)] : 0;
                pending |= bits[i] & usable;
            }
            if (pending == 0) {
                continue;
            }
            float row_factors[CELLS];
#pragma unroll
            for (int i = 0; i < CELLS; ++i) {
                const int centre = gaussian_centre(window.top + radius + i, radius, legacy);
                row_factors[i] = gaussian[min((uint)(y - centre + radius), size - 1)];
            }
            const int row_start = y * width + left;
            do {
                const int bit = lowest_bit(pending);
                const uint flag = pending & -pending;
                pending &= pending - 1;
                const uint source = row_start + bit;
#if QUADS == 2
                const Channels values = (Channels)(quads[source], (quads + plane_cells)[source]);
#else
                const Channels values = quads[source];
#endif
                const float column_factor = gaussian[(uint)(left + column_shift + bit)];
#pragma unroll
                for (int i = 0; i < CELLS; ++i) {
                    // A weight of 0 would not do: 0 times an infinite value is NaN.
                    if (CELLS == 1 || (bits[i] & flag) != 0) {
                        const float weight = row_factors[i] * column_factor;
                        sums[i] += weight * values;
                        weights[i] += weight;
                    }
                }
            } while (pending != 0);
        }
    }
#pragma unroll
    for (int i = 0; i < CELLS; ++i) {
        if (i < cells) {
            __global float* result = out + out_offset + cell + i * columns;
            store_means(result, out_band_stride, plane, band_count, sums[i].s0123, weights[i],
                        least_weight, skip);
#if QUADS == 2
            store_means(result, out_band_stride, plane + 1, band_count, sums[i].s4567, weights[i],
                        least_weight, skip);
#endif
        }
    }
}

// A narrow Gaussian's weights underflow far from its centre. This redoes each result that is NaN,
// with weights relative to the nearest cell so far. `falloff` is 1 / (2 sigma^2).
KERNEL void smooth_faint(SMOOTH_PARAMETERS, float falloff) {
    const int x = first_column + get_global_id(0);
    const int mask_row = get_global_id(1);
    const uint band = get_global_id(2);
    if (x - first_column >= columns || mask_row >= rows || band >= band_count) {
        return;
    }
    const ulong cell = (ulong)mask_row * columns + get_global_id(0);
    __global float* result = out + out_offset + band * out_band_stride + cell;
    if (*result == *result) {
        return;
    }
    const uint row_words = words_in_row(size);
    const Window window = window_around(first_row + mask_row, x, size);
    const int centre_y = gaussian_centre(first_row + mask_row, size / 2, legacy);
    const int centre_x = gaussian_centre(x, size / 2, legacy);
    const uint quad_bands = skip ? 2 : 4;
    const ulong plane_start = (ulong)(band / quad_bands) * height * width;
    __global const float* channel =
        (__global const float*)(packed + plane_start) + band % quad_bands;
    __global const uint* mask = masks + masks_offset + cell * size * row_words;

    int nearest = INT_MAX;
    float sum = 0.0f;
    float weight = 0.0f;
    float infinities = 0.0f;
    for (int y = max(window.top, 0); y < min(window.top + (int)size, height); ++y) {
        for (uint word = 0; word < row_words; ++word) {
            uint bits =
                mask[(y - window.top) * row_words + word] & usable_bits(window, word, width);
            for (; bits != 0; bits &= bits - 1) {
                const int column = window.left + 32 * word + lowest_bit(bits);
                __global const float* value = channel + 4ul * (y * width + column);
                if (isinf(*value)) {
                    infinities += *value;
                } else if (!skip || value[2] != 0.0f) {
                    const int2 step = (int2)(y - centre_y, column - centre_x);
                    const int square = step.x * step.x + step.y * step.y;
                    const float ratio = exp(-falloff * abs(square - nearest));
                    sum = square < nearest ? sum * ratio + *value : sum + ratio * *value;
                    weight = square < nearest ? weight * ratio + 1.0f : weight + ratio;
                    nearest = min(nearest, square);
                }
            }
        }
    }
    const float empty = skip ? NAN : 0.0f;
    *result = infinities != 0.0f ? infinities : weight > 0.0f ? sum / weight : empty;
}
