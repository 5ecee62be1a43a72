// The forward map, run backwards: each output pixel tries the few source pixels that might land on
// it. That needs no atomics and no clearing, and works on a part of the output.

#include "imaging/transform_position.cl"

// A point in each lane.
typedef struct {
    Ints x;
    Ints y;
} Points;

// The least coordinate that truncates to `target`: towards zero, so 0 takes twice the usual range.
INLINE Floats least_landing_on(Floats target) {
    return target == 0.0f ? -1.0f + FLT_EPSILON / 2 : target;
}

// The pixel that wins `target` among the `side` x `side` that end with `last`, or an x of -1.
// `forward` is the cosine, the sine and the translation. Unless `near_edge`, all of them exist and
// the target is in neither row 0 nor column 0.
INLINE Points winners(Points last, int side, bool near_edge, int2 source_size, int2 source_origin,
                      float4 forward, Points target) {
    const Floats target_x = TO_FLOATS(target.x);
    const Floats target_y = TO_FLOATS(target.y);
    const Floats last_x = TO_FLOATS(last.x + source_origin.x);
    const Floats last_y = TO_FLOATS(last.y + source_origin.y);
    const Floats begin_x = near_edge ? least_landing_on(target_x) : target_x;
    const Floats begin_y = near_edge ? least_landing_on(target_y) : target_y;
    Points found = {-1, -1};
    for (int up = side - 1; up >= 0; --up) {
        for (int back = side - 1; back >= 0; --back) {
            const Floats x = last_x - (float)back;
            const Floats y = last_y - (float)up;
            const Floats to_x = (forward.x * x - forward.y * y) + forward.z;
            const Floats to_y = (forward.y * x + forward.x * y) + forward.w;
            const Ints exists = AS_UINTS(last.x - back) < (uint)source_size.x &&
                                AS_UINTS(last.y - up) < (uint)source_size.y;
            const Ints lands = (to_x >= begin_x) & (to_x < target_x + 1.0f) & (to_y >= begin_y) &
                               (to_y < target_y + 1.0f);
            const Ints hits = near_edge ? exists & lands : lands;
            found.x = hits ? last.x - back : found.x;
            found.y = hits ? last.y - up : found.y;
        }
    }
    return found;
}

// The pixels under `position` and those that follow it to the right in the output.
INLINE Points pixels_under(long2 position, long4 map) {
    const LANED(long) steps = LANED(convert_long)(lane_numbers());
    const Points pixels = {TO_INTS((position.x + steps * map.z) >> 32),
                           TO_INTS((position.y - steps * map.w) >> 32)};
    return pixels;
}

// `map` gives the position that lands on a pixel's middle, and all that land on the pixel lie
// within `reach` of it, or three times that in row or column 0. The origins say where `source` and
// `out` lie in the whole images. A work-item takes RUN times LANES pixels.
KERNEL void transform_scatter(IMAGES(const SAMPLE, source), int2 source_size, IMAGES(SAMPLE, out),
                              int2 out_size, long4 map, Parameter fill, long reach, float4 forward,
                              int2 source_origin, int2 out_origin) {
    const int first = (group_index(0) * GROUP_X * RUN + get_local_id(0)) * LANES;
    const int y = (int)get_global_id(1);
    if (y >= out_size.y) {
        return;
    }
    __global const SAMPLE* image = THIS_IMAGE(source);
    __global SAMPLE* row = THIS_IMAGE(out) + y * out_row_stride;
    const int stride = GROUP_X * LANES;
    const int end = min(first + stride * RUN, out_size.x);
    // Well inside, 2 x 2 candidates do, unless the images are so large that f32 is coarse.
    const bool is_plain_row = whole(2 * reach) < 2 && out_origin.y + y > 0;
    const int2 plain_size = is_plain_row ? max(source_size + 1 - 2 * LANES, (int2)0) : (int2)0;
    const int margin = whole(6 * reach) + 1 + LANES;
    long2 furthest = source_position(map, first, y) + reach;
    for (int x = first; x < end; x += stride, furthest += step_right(map) * stride) {
        const Points target = {out_origin.x + x + lane_numbers(), out_origin.y + y};
        const int2 last = (int2)(whole(furthest.x), whole(furthest.y));
        Points from = {-1, -1};
        if (is_inside(last.x - LANES, last.y - LANES, plain_size) && out_origin.x + x > 0) {
            from = winners(pixels_under(furthest, map), 2, false, source_size, source_origin,
                           forward, target);
        } else if (is_inside(last.x + margin, last.y + margin, source_size + 2 * margin)) {
            from = winners(pixels_under(furthest + 2 * reach, map), whole(6 * reach) + 1, true,
                           source_size, source_origin, forward, target);
        }
        int from_x[LANES];
        int from_y[LANES];
        STORE_LANES(from.x, from_x);
        STORE_LANES(from.y, from_y);
        for (int lane = 0; lane < LANES && x + lane < end; ++lane) {
#pragma unroll
            for (int channel = 0; channel < CHANNELS; ++channel) {
                row[(x + lane) * CHANNELS + channel] =
                    from_x[lane] < 0 ? (SAMPLE)fill
                                     : image[from_y[lane] * source_row_stride +
                                             from_x[lane] * CHANNELS + channel];
            }
        }
    }
}
