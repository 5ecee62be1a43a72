// Redoes the rare results that `smooth` left infinite: those near an infinite value, and those of
// a Gaussian so narrow that all their weights underflow. Here infinities are kept apart, and
// weights are relative to the nearest cell so far.

#include "isochrone/packed_bands.cl"

typedef struct {
    // The squared distance of the nearest cell.
    int nearest;
    float mean;
    float weight;
    float infinities;
} RunningMean;

INLINE void add_to_mean(RunningMean* running, float value, int square, float falloff) {
    if (isinf(value)) {
        running->infinities += value;
        return;
    }
    const float ratio = exp(-falloff * abs(square - running->nearest));
    const float weight = square < running->nearest ? 1.0f : ratio;
    const float before = running->weight * (square < running->nearest ? ratio : 1.0f);
    running->weight = before + weight;
    running->mean = running->mean * (before / running->weight) + value * (weight / running->weight);
    running->nearest = min(running->nearest, square);
}

// `falloff` is 1 / (2 sigma^2).
KERNEL void smooth_exactly(SMOOTH_PARAMETERS, float falloff) {
    const int mask_column = get_global_id(0);
    const int mask_row = get_global_id(1);
    if (mask_column >= columns || mask_row >= rows) {
        return;
    }
    const ulong cell = (ulong)mask_row * columns + mask_column;
    const uint row_words = words_in_row(size);
    const Window window = window_around(first_row + mask_row, first_column + mask_column, size);
    const int2 centre = (int2)(gaussian_centre(first_column + mask_column, size / 2, legacy),
                               gaussian_centre(first_row + mask_row, size / 2, legacy));
    __global const uint* mask =
        masks + masks_offset + mask_row * mask_pitch + (ulong)mask_column * size * row_words;

    for (uint band = 0; band < band_count; ++band) {
        __global float* result = out + out_offset + band * out_band_stride + cell;
        if (*result != INFINITY) {
            continue;
        }
        const ulong plane_row = (ulong)(band / bands_in_quad(skip)) * height;
        RunningMean running = {INT_MAX, 0.0f, 0.0f, 0.0f};
        for (int y = max(window.top, 0); y < min(window.top + (int)size, height); ++y) {
            __global const float4* row = packed + (plane_row + y) * width;
            for (uint word = 0; word < row_words; ++word) {
                uint bits = mask[(y - window.top) * row_words + word];
                for (bits &= usable_bits(window, word, width); bits != 0; bits &= bits - 1) {
                    const int x = window.left + 32 * word + lowest_bit(bits);
                    __global const float* value =
                        (__global const float*)(row + x) + band % bands_in_quad(skip);
                    const int2 step = (int2)(x, y) - centre;
                    if (!skip || value[2] != 0.0f) {
                        add_to_mean(&running, *value, step.x * step.x + step.y * step.y, falloff);
                    }
                }
            }
        }
        const float finite = running.weight == 0.0f && skip ? NAN : running.mean;
        *result = running.infinities != 0.0f ? running.infinities : finite;
    }
}
