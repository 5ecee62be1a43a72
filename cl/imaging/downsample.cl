// Halves any image, edges included, up to three times. A work-item takes a strip of the source,
// 2^levels rows high, and reads each level back from its own writes while they are in the cache.

#include "imaging/downsample_reduce.cl"

INLINE void halve_row(__global const SAMPLE* restrict top, __global const SAMPLE* restrict bottom,
                      __global SAMPLE* restrict out, size_t width, Value nodata, int rounds) {
    for (size_t x = 0; x < width / 2; ++x) {
#pragma unroll
        for (size_t channel = 0; channel < CHANNELS; ++channel) {
            const size_t left = 2 * x * CHANNELS + channel;
            out[x * CHANNELS + channel] =
                (SAMPLE)reduce(top[left], top[left + CHANNELS], bottom[left],
                               bottom[left + CHANNELS], nodata, rounds);
        }
    }
    if (width % 2 != 0) {
        for (size_t channel = 0; channel < CHANNELS; ++channel) {
            const size_t last = (width - 1) * CHANNELS + channel;
            out[width / 2 * CHANNELS + channel] =
                (SAMPLE)reduce(top[last], top[last], bottom[last], bottom[last], nodata, rounds);
        }
    }
}

// `region` is the left, top, right and bottom of the part of the source to do. Its left and top,
// and `strip_width`, are multiples of 2^levels.
KERNEL void downsample_strips(IMAGES(const SAMPLE, source), IMAGES(SAMPLE, first),
                              IMAGES(SAMPLE, second), IMAGES(SAMPLE, third), uint levels,
                              uint4 region, uint strip_width, Value nodata, int rounds) {
    uint left = region.x + (uint)get_global_id(0) * strip_width;
    uint top = region.y + ((uint)get_global_id(1) << levels);
    if (left >= region.z || top >= region.w) {
        return;
    }
    uint width = min(strip_width, region.z - left);
    uint height = min(1u << levels, region.w - top);
    ulong from_stride = source_row_stride;
    __global const SAMPLE* from = THIS_IMAGE(source) + top * from_stride + left * CHANNELS;
    for (uint level = 1; level <= levels; ++level) {
        left /= 2;
        top /= 2;
        const ulong to_stride = level == 1   ? first_row_stride
                                : level == 2 ? second_row_stride
                                             : third_row_stride;
        __global SAMPLE* to = level == 1   ? THIS_IMAGE(first)
                              : level == 2 ? THIS_IMAGE(second)
                                           : THIS_IMAGE(third);
        to += top * to_stride + left * CHANNELS;
        for (uint y = 0; y < height; y += 2) {
            halve_row(from + y * from_stride, from + min(y + 1, height - 1) * from_stride,
                      to + y / 2 * to_stride, width, nodata, rounds);
        }
        from = to;
        from_stride = to_stride;
        width = (width + 1) / 2;
        height = (height + 1) / 2;
    }
}
