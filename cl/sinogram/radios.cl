// The steps on corrected projections. Every stack has the detector's rows as its outer axis. With
// `logarithms` the values are attenuation, and a step acts on the transmission behind them.

#include "sinogram/transmission.cl"

INLINE void store_lanes(__global float* row, int x, int width, Floats values) {
    if (x + LANES <= width) {
        FLOATS_AT(row + x) = values;
        return;
    }
    const Lanes parts = {values};
    for (int lane = 0; x + lane < width; ++lane) {
        row[x + lane] = parts.lane[lane];
    }
}

KERNEL void take_logarithm(STACK(const float, in), STACK(float, out), int inverse, int width) {
    const int x = (int)get_global_id(0) * LANES;
    if (x < width) {
        // In place, the columns before x are another work-item's to write.
        const Floats values =
            load_mirrored(ROW(in, get_global_id(2), get_global_id(1)) + x, 0, width - x);
        store_lanes(ROW(out, get_global_id(2), get_global_id(1)), x, width,
                    inverse ? exp(-values) : negative_log(floored(values)));
    }
}

INLINE Floats middle_of(Floats first, Floats second, Floats third) {
    return fmax(fmin(first, second), fmin(fmax(first, second), third));
}

KERNEL void remove_zingers(STACK(const float, in), STACK(float, out), float threshold,
                           int logarithms, int width, int rows) {
    const int x = (int)get_global_id(0) * LANES;
    const uint angle = get_global_id(1);
    const int row = get_global_id(2);
    if (x >= width) {
        return;
    }
    // The median of nine is that of the lines' highest low, middle median and lowest high.
    Floats highest_low = -INFINITY;
    Floats lowest_high = INFINITY;
    Floats medians[3];
    UNROLLED(line, 3) {
        __global const float* source = ROW(in, clamp(row + line - 1, 0, rows - 1), angle);
        const Floats left = load_mirrored(source, x - 1, width);
        const Floats centre = load_mirrored(source, x, width);
        const Floats right = load_mirrored(source, x + 1, width);
        highest_low = fmax(highest_low, fmin(fmin(left, centre), right));
        lowest_high = fmin(lowest_high, fmax(fmax(left, centre), right));
        medians[line] = middle_of(left, centre, right);
    }
    const Floats median =
        middle_of(highest_low, middle_of(medians[0], medians[1], medians[2]), lowest_high);
    const Floats own = load_mirrored(ROW(in, row, angle), x, width);
    const Floats excess = logarithms ? exp(-own) - exp(-median) : own - median;
    store_lanes(ROW(out, row, angle), x, width, excess >= threshold ? median : own);
}

KERNEL void bin(STACK(const float, in), STACK(float, out), int size, int logarithms, int width) {
    const int x = get_global_id(0);
    const uint angle = get_global_id(1);
    const long row = get_global_id(2);
    if (x >= width) {
        return;
    }
    // Transmissions are taken relative to the highest, which cannot underflow.
    float least = INFINITY;
    for (int line = 0; logarithms && line < size; ++line) {
        for (int column = 0; column < size; ++column) {
            least = fmin(least, ROW(in, row * size + line, angle)[x * size + column]);
        }
    }
    float sum = 0.0f;
    for (int line = 0; line < size; ++line) {
        for (int column = 0; column < size; ++column) {
            const float value = ROW(in, row * size + line, angle)[x * size + column];
            sum += logarithms ? exp(least - value) : value;
        }
    }
    const float mean = sum / (float)(size * size);
    __global float* target = ROW(out, row, angle);
    target[x] = logarithms ? least - log(mean) : mean;
}

// A group takes one row of attenuation at one angle. `counts` starts as zeros.
KERNEL void repair_rows(STACK(float, rows), __global uint* counts, ulong counts_offset,
                        int counts_step, int width) {
    const uint row = group_index(2);
    const uint filled = fill_gaps(ROW(rows, row, group_index(1)), width, false, 0.0f);
    if (filled > 0) {
        atomic_add(counts + counts_offset + (ulong)row * counts_step, filled);
    }
}

// A group fills one row of the flat with the brighter of the means of two bands of columns.
KERNEL void air_flat(STACK(const SOURCE, in), STACK(float, flat), int2 starts, int band, int width,
                     int angles) {
    __local float partial[4 * GROUP_X];
    const uint row = group_index(1);
    float sums[4] = {0.0f}; // For each band, its finite values and their number.
    for (int angle = get_local_id(0); angle < angles; angle += GROUP_X) {
        UNROLLED(side, 2) {
            __global const SOURCE* source = ROW(in, row, angle) + (side == 0 ? starts.x : starts.y);
            float2 own = 0.0f;
            for (int x = 0; x < band; ++x) {
                own += isfinite((float)source[x]) ? (float2)(source[x], 1.0f) : (float2)0.0f;
            }
            sums[2 * side] += own.x;
            sums[2 * side + 1] += own.y;
        }
    }
    sum_over_group(partial, sums, 4);
    const float brighter =
        fmax(partial[0] / partial[GROUP_X], partial[2 * GROUP_X] / partial[3 * GROUP_X]);
    __global float* target = ROW(flat, 0, row);
    for (int x = get_local_id(0); x < width; x += GROUP_X) {
        target[x] = brighter;
    }
}
