// The steps that find and mend dead and wide stripes (Vo, Atwood and Drakopoulos 2018), around the
// sorts. A profile has a value for each column of each slice.

#include "sinogram/sort_keys.cl"

#define COLUMN_AND_SLICE(x, slice, width)                                                          \
    const int x = get_global_id(0);                                                                \
    const long slice = get_global_id(2);                                                           \
    if (x >= (width)) {                                                                            \
        return;                                                                                    \
    }

// Attenuation to transmission, or back.
KERNEL void change_scale(STACK(const float, in), STACK(float, out), int back, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    const float value = ROW(in, slice, get_global_id(1))[x];
    ROW(out, slice, get_global_id(1))[x] = back ? -log(value) : exp(-value);
}

#define MEAN_ROWS 10

// How far each column strays from its running mean, in all. A constant one gives exactly 0.
KERNEL void fluctuation(STACK(const float, in), __global float* profile, int angles, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    float window[MEAN_ROWS];
    UNROLLED(i, MEAN_ROWS) {
        window[i] = ROW(in, slice, mirrored(i - MEAN_ROWS / 2, angles))[x];
    }
    float total = 0.0f;
    for (int angle = 0; angle < angles; ++angle) {
        const float own = window[MEAN_ROWS / 2];
        const float next = ROW(in, slice, mirrored(angle + MEAN_ROWS / 2, angles))[x];
        float excess = 0.0f;
        UNROLLED(i, MEAN_ROWS) {
            excess += own - window[i];
            window[i] = i + 1 < MEAN_ROWS ? window[(i + 1) % MEAN_ROWS] : next;
        }
        total += fabs(excess);
    }
    profile[slice * width + x] = total;
}

// Each value over the median of `size` around it: the largest with at most size / 2 below it.
KERNEL void over_neighbours(__global const float* profile, __global float* ratios, int size,
                            int width) {
    COLUMN_AND_SLICE(x, slice, width)
    __global const float* values = profile + slice * width;
    float median = 0.0f;
    for (int trial = x - size / 2; trial <= x + size / 2; ++trial) {
        const float candidate = values[mirrored(trial, width)];
        int below = 0;
        for (int other = x - size / 2; other <= x + size / 2; ++other) {
            below += values[mirrored(other, width)] < candidate;
        }
        median = below <= size / 2 && candidate > median ? candidate : median;
    }
    ratios[slice * width + x] = median == 0.0f ? 1.0f : values[x] / median;
}

// A sorted column's mean over that of its medians, without a twentieth at either end.
KERNEL void over_medians(__global const int* keys, __global const float* medians,
                         __global float* ratios, int angles, int pitch, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    const long first = (slice * width + x) * pitch;
    float excess = 0.0f;
    float total = 0.0f;
    for (int rank = angles / 20; rank < angles - angles / 20; ++rank) {
        excess += value_of(keys[first + rank]) - medians[first + rank];
        total += medians[first + rank];
    }
    ratios[slice * width + x] = total == 0.0f ? 1.0f : 1.0f + excess / total;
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

// For each column, the nearest sound ones to the left (x) and the right (y): itself, unless it is
// dead. Two at each edge are always sound, and all are if a third would be dead.
KERNEL void sound_neighbours(__global const float* ratios, __global const float2* limits,
                             __global int2* neighbours, int width, int slices) {
    const long slice = get_global_id(0);
    if (slice >= slices) {
        return;
    }
    __global int2* own = neighbours + slice * width;
    int dead = 0;
    for (int x = 0, sound = 0; x < width; ++x) {
        const bool odd =
            x >= 2 && x < width - 2 && is_odd(ratios + slice * width, limits[slice], x, width);
        dead += odd;
        sound = odd ? sound : x;
        own[x] = sound;
    }
    for (int x = width - 1, sound = x; x >= 0 && dead > 0; --x) {
        const int left = dead < width / 3 ? own[x].x : x;
        sound = left == x ? x : sound;
        own[x] = (int2)(left, sound);
    }
}

KERNEL void bridge_dead(STACK(float, stack), __global const int2* neighbours, int width) {
    COLUMN_AND_SLICE(x, slice, width)
    const int2 sound = neighbours[slice * width + x];
    if (sound.x != x) {
        __global float* row = ROW(stack, slice, get_global_id(1));
        const float share = (float)(x - sound.x) / (float)(sound.y - sound.x);
        row[x] = row[sound.x] + share * (row[sound.y] - row[sound.x]);
    }
}

// Divides each column by its ratio, but gives the odd ones their medians. Items run along ranks.
KERNEL void level_columns(__global const int* keys, __global const ushort* origins,
                          __global const float* medians, __global const float* ratios,
                          __global const float2* limits, STACK(float, out), int angles, int pitch,
                          int width) {
    COLUMN_AND_SLICE(rank, slice, angles)
    const int x = get_global_id(1);
    const long entry = (slice * width + x) * pitch + rank;
    __global const float* own = ratios + slice * width;
    ROW(out, slice, origins[entry])
    [x] = is_odd(own, limits[slice], x, width) ? medians[entry] : value_of(keys[entry]) / own[x];
}
