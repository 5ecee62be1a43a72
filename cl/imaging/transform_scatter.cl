// The forward map, run backwards: each output pixel tries the few source pixels that might land on
// it, the last first. That needs no atomics and no clearing, and works on a part of the output.

#include "imaging/transform_blend.cl"

// Whether `coordinate` truncates to `target`. Towards zero, so 0 takes twice the usual range.
INLINE bool lands_on(float coordinate, float target) {
    return (target == 0.0f ? coordinate > -1.0f : coordinate >= target) &
           (coordinate < target + 1.0f);
}

// The pixel that wins `target` among those from `low` to `high`, or an x of -1. `forward` is the
// cosine, the sine and the translation.
INLINE int2 winner(int2 low, int2 high, int2 source_origin, float4 forward, float2 target) {
    for (int y = high.y; y >= low.y; --y) {
        const float whole_y = (float)(source_origin.y + y);
        for (int x = high.x; x >= low.x; --x) {
            const float whole_x = (float)(source_origin.x + x);
            if (lands_on((forward.x * whole_x - forward.y * whole_y) + forward.z, target.x) &
                lands_on((forward.y * whole_x + forward.x * whole_y) + forward.w, target.y)) {
                return (int2)(x, y);
            }
        }
    }
    return -1;
}

// `map` gives the position that lands on a pixel's middle, and all that land on the pixel lie
// within `reach` of it. The origins say where `source` and `out` lie in the whole images.
KERNEL void transform_scatter(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                              int2 out_size, long4 map, Value fill, long reach, float4 forward,
                              int2 source_origin, int2 out_origin) {
    const int first = group_index(0) * GROUP_X * RUN + get_local_id(0);
    const int y = (int)get_global_id(1);
    if (y >= out_size.y) {
        return;
    }
    __global const SAMPLE* image = THIS_IMAGE(source);
    __global SAMPLE* row = THIS_IMAGE(out) + y * out_row_stride;
    const int end = min(first + GROUP_X * RUN, out_size.x);
    long2 position = source_position(map, first, y);
    for (int x = first; x < end; x += GROUP_X, position += step_right(map) * GROUP_X) {
        const int2 target = out_origin + (int2)(x, y);
        const long around = target.x == 0 || target.y == 0 ? 3 * reach : reach;
        const int2 low = max((int2)(whole(position.x - around), whole(position.y - around)) + 1, 0);
        const int2 high =
            min((int2)(whole(position.x + around), whole(position.y + around)), source_size - 1);
        const int2 from = winner(low, high, source_origin, forward, convert_float2(target));
#pragma unroll
        for (int channel = 0; channel < CHANNELS; ++channel) {
            row[x * CHANNELS + channel] =
                from.x < 0 ? (SAMPLE)fill
                           : image[from.y * source_row_stride + from.x * CHANNELS + channel];
        }
    }
}
