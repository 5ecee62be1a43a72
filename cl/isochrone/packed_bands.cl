// The bands, packed into planes of float4 so that one load brings four channels. A channel is a
// band; when missing values are skipped, each quad holds two bands and then their presence as 1 or
// 0, whose sums are the two means' divisors.

#include "isochrone/window.cl"

INLINE uint bands_in_quad(uint skip) {
    return skip ? 2 : 4;
}

// The band's value and 1, or two zeros.
INLINE float2 value_and_presence(__global const float* cell, long band_stride, uint band,
                                 uint band_count, float nodata) {
    const float value = band < band_count ? cell[band * band_stride] : NAN;
    return value != value || value == nodata ? (float2)(0.0f) : (float2)(value, 1.0f);
}

KERNEL void pack_bands(__global const float* bands, ulong bands_offset, long band_stride,
                       long row_stride, uint band_count, float nodata, uint skip,
                       __global float4* packed, uint width, uint height) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    const uint plane = get_global_id(2);
    if (x >= width || y >= height) {
        return;
    }
    __global const float* cell = bands + bands_offset + y * row_stride + x;
    const uint band = plane * bands_in_quad(skip);
    const float2 first = value_and_presence(cell, band_stride, band, band_count, nodata);
    const float2 second = value_and_presence(cell, band_stride, band + 1, band_count, nodata);
    float4 quad = (float4)(first.x, second.x, first.y, second.y);
    if (!skip) {
        quad.z = value_and_presence(cell, band_stride, band + 2, band_count, nodata).x;
        quad.w = value_and_presence(cell, band_stride, band + 3, band_count, nodata).x;
    }
    packed[((ulong)plane * height + y) * width + x] = quad;
}

// What both smoothing kernels take. `packed` is `height` x `width` cells, and the masks and results
// are for `rows` x `columns` of them from (first_row, first_column) on.
#define SMOOTH_PARAMETERS                                                                          \
    __global const float4 *restrict packed, int height, int width,                                 \
        __global const uint *restrict masks, ulong masks_offset, long mask_pitch, int first_row,   \
        int first_column, int rows, int columns, uint size, uint legacy, uint skip,                \
        __global float *restrict out, ulong out_offset, long out_band_stride, uint band_count

INLINE int gaussian_centre(int position, int radius, uint legacy) {
    return legacy ? max(position, radius) : position;
}

// Stored masks may come from anywhere, so bits outside the window or the raster are cleared.
INLINE uint usable_bits(Window window, uint word, int width) {
    const int left = window.left + 32 * word;
    return bits_between(-left, min(width - left, (int)(window.size - 32 * word)));
}
