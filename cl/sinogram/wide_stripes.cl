// The steps that find and mend dead and wide stripes (Vo, Atwood and Drakopoulos 2018), around the
// sorts. A profile has a value for each column of each slice. Sums along a column are taken in
// `parts`, so that a few slices fill a GPU.

#include "sinogram/sort_keys.cl"

#define COLUMN_AND_SLICE(x, slice, width)                                                          \
    const int x = get_global_id(0);                                                                \
    const long slice = get_global_id(2);                                                           \
    if (x >= (width)) {                                                                            \
        return;                                                                                    \
    }

KERNEL void add_parts(__global const float* sums, __global float* profile, int parts, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    float total = 0.0f;
    for (int part = 0; part < parts; ++part) {
        total += sums[(slice * parts + part) * width + x];
    }
    profile[slice * width + x] = total;
}

// Each value over the median around it. The medians lie `pitch` apart.
KERNEL void over_neighbours(__global const float* profile, __global const float* medians,
                            __global float* ratios, int pitch, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    const long entry = slice * width + x;
    const float median = medians[entry * pitch];
    ratios[entry] = median == 0.0f ? 1.0f : profile[entry] / median;
}

// A sorted column's excess over its medians (x) and the sum of those (y), without a twentieth at
// either end, into (slices, width, parts).
KERNEL void trimmed_sums(__global const int* keys, __global const float* medians,
                         __global float2* sums, int parts, int angles, int pitch, int width) {
    COLUMN_AND_SLICE(item, slice, width * parts)
    const long first = (slice * width + item / parts) * pitch;
    float2 sum = 0.0f;
    for (int rank = angles / 20 + item % parts; rank < angles - angles / 20; rank += parts) {
        sum +=
            (float2)(value_of(keys[first + rank]) - medians[first + rank], medians[first + rank]);
    }
    sums[slice * width * parts + item] = sum;
}

// A column's trimmed mean over that of its medians.
KERNEL void over_medians(__global const float2* sums, __global float* ratios, int parts,
                         int width) {
    COLUMN_AND_SLICE(x, slice, width)
    float2 sum = 0.0f;
    for (int part = 0; part < parts; ++part) {
        sum += sums[(slice * width + x) * parts + part];
    }
    ratios[slice * width + x] = sum.y == 0.0f ? 1.0f : 1.0f + sum.x / sum.y;
}

// For each slice, the ratios up to which (x) and above which (y) a column is odd. A line through
// the middle half of the sorted ratios tells how far they should spread.
KERNEL void odd_limits(__global const int* sorted, __global float2* limits, float snr, int pitch,
                       int width, int slices) {
    const int slice = get_global_id(0);
    if (slice >= slices) {
        return;
    }
    __global const int* keys = sorted + (long)slice * pitch;
    const int first = width / 4;
    const int count = max(width - 2 * first - 1, 1);
    const float middle = (float)first + 0.5f * (float)(count - 1);
    const float typical = value_of(keys[first + count / 2]);
    float3 sums = 0.0f;
    for (int rank = first; rank < first + count; ++rank) {
        const float excess = value_of(keys[rank]) - typical;
        const float offset = (float)rank - middle;
        sums += (float3)(excess, excess * offset, offset * offset);
    }
    const float slope = count > 1 ? sums.y / sums.z : 0.0f;
    const float low = typical + sums.x / (float)count - slope * middle;
    const float high = low + slope * (float)(width - 1);
    const float spread = snr * fmax(slope * (float)(width - 1), 1e-5f);
    limits[slice] =
        (float2)(value_of(keys[0]) <= low - spread ? low - 0.5f * spread : -INFINITY,
                 value_of(keys[width - 1]) >= high + spread ? high + 0.5f * spread : INFINITY);
}

// The column or one of its neighbours is beyond the limits.
INLINE bool is_odd(__global const float* ratios, float2 limits, int x, int width) {
    bool odd = false;
    UNROLLED(i, 3) {
        const float ratio = ratios[clamp(x - 1 + i, 0, width - 1)];
        odd |= ratio <= limits.x || ratio > limits.y;
    }
    return odd;
}

// From x on, in steps of `step`. Two columns at each edge are always sound.
INLINE int nearest_sound(__global const float* ratios, float2 limits, int x, int step, int width) {
    while (x >= 2 && x < width - 2 && is_odd(ratios, limits, x, width)) {
        x += step;
    }
    return x;
}

// For each column, the nearest sound ones to the left (x) and the right (y): itself, unless it is
// dead. Those are added to each slice's count in `dead`.
KERNEL void sound_neighbours(__global const float* ratios, __global const float2* limits,
                             __global int2* neighbours, __global int* dead, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    __global const float* own = ratios + slice * width;
    const int left = nearest_sound(own, limits[slice], x, -1, width);
    neighbours[slice * width + x] = (int2)(left, nearest_sound(own, limits[slice], x, 1, width));
    if (left != x) {
        atomic_inc(dead + slice);
    }
}

// Where a third of the columns seem dead, none is taken to be.
KERNEL void bridge_dead(STACK(float, stack), __global const int2* neighbours,
                        __global const int* dead, int parts, int angles, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    const int2 sound = neighbours[slice * width + x];
    if (sound.x != x && dead[slice] < width / 3) {
        const float share = (float)(x - sound.x) / (float)(sound.y - sound.x);
        for (int angle = get_global_id(1); angle < angles; angle += parts) {
            __global float* row = ROW(stack, slice, angle);
            row[x] = row[sound.x] + share * (row[sound.y] - row[sound.x]);
        }
    }
}

// Divides each sorted column by its ratio, into `medians`, but leaves the odd ones their medians.
KERNEL void level_columns(__global const int* keys, __global float* medians,
                          __global const float* ratios, __global const float2* limits, int parts,
                          int pitch, int width) {
    COLUMN_AND_SLICE(item, slice, width * parts)
    const int x = item / parts;
    __global const float* own = ratios + slice * width;
    if (!is_odd(own, limits[slice], x, width)) {
        const long first = (slice * width + x) * pitch;
        const float ratio = own[x];
        for (int rank = item % parts; rank < pitch; rank += parts) {
            medians[first + rank] = value_of(keys[first + rank]) / ratio;
        }
    }
}
