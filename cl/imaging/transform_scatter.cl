// The forward map, run backwards: each output pixel tries the few source pixels that might land on
// it. That needs no atomics and no clearing, and works on a part of the output.

#include "imaging/transform_position.cl"

typedef LANE(int) Ints;
typedef LANE(float) Floats;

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
// `forward` is the cosine, the sine and the translation.
INLINE Points winners(Points last, int side, int2 source_size, int2 source_origin, float4 forward,
                      Points target) {
    const Floats target_x = LANE(convert_float)(target.x);
    const Floats target_y = LANE(convert_float)(target.y);
    const Floats last_x = LANE(convert_float)(last.x + source_origin.x);
    const Floats last_y = LANE(convert_float)(last.y + source_origin.y);
    const Floats begin_x = least_landing_on(target_x);
    const Floats begin_y = least_landing_on(target_y);
    Points found = {-1, -1};
    for (int up = side - 1; up >= 0; --up) {
        for (int back = side - 1; back >= 0; --back) {
            const Floats x = last_x - (float)back;
            const Floats y = last_y - (float)up;
            const Floats to_x = (forward.x * x - forward.y * y) + forward.z;
            const Floats to_y = (forward.y * x + forward.x * y) + forward.w;
            const Ints exists = LANE(as_uint)(last.x - back) < (uint)source_size.x &&
                                LANE(as_uint)(last.y - up) < (uint)source_size.y;
            const Ints hits = exists & (to_x >= begin_x) & (to_x < target_x + 1.0f) &
                              (to_y >= begin_y) & (to_y < target_y + 1.0f);
            found.x = hits ? last.x - back : found.x;
            found.y = hits ? last.y - up : found.y;
        }
    }
    return found;
}

INLINE Ints whole_in_lanes(long first, long step) {
    return LANE(convert_int)((first + LANE(convert_long)(LANE_NUMBERS) * step) >> 32);
}

// `map` gives the position that lands on a pixel's middle, and all that land on the pixel lie
// within `reach` of it. The origins say where `source` and `out` lie in the whole images.
// A work-item takes RUN times LANES pixels.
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
    long2 position = source_position(map, first, y);
    for (int x = first; x < end; x += stride, position += step_right(map) * stride) {
        const Points target = {out_origin.x + x + LANE_NUMBERS, out_origin.y + y};
        const long around = out_origin.x + x == 0 || out_origin.y + y == 0 ? 3 * reach : reach;
        const int side = whole(2 * around) + 1;
        const Points last = {whole_in_lanes(position.x + around, map.z),
                             whole_in_lanes(position.y + around, -map.w)};
        Points from = {-1, -1};
        if (is_inside(whole(position.x + around) + LANES, whole(position.y + around) + LANES,
                      source_size + side + 2 * LANES)) {
            // The usual side as a constant, so that its loops unroll.
            from = side == 2 ? winners(last, 2, source_size, source_origin, forward, target)
                             : winners(last, side, source_size, source_origin, forward, target);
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
