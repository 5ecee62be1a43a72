// How a CPU fills the grid: a work-item owns a tile of one plane, and spreads each sample near it
// over all the cells under its window.

#include "common/prefetch.cl"

// A Complex in one vector.
#if LANES == 1
typedef float2 Number;
#elif LANES == 4
typedef float8 Number;
#else
typedef float16 Number;
#endif

// Windows that stick out of the tile fall on a border, which spares them a test.
#define SIDE (TILE + 2 * TAPS)

// Where the windows of a run lie along one axis, and their weights.
typedef struct {
    SPLIT(int8, int) first;
    SPLIT(Run, float) weights[TAPS];
} Windows;

// The tile's border begins at the cell `corner`.
INLINE void place_windows(Windows* windows, Run numbers, float step, float corner, float8 window) {
    const Run nearest = (numbers * step + 0x1.8p23f) - 0x1.8p23f;
    windows->first.all = convert_int8(nearest - (corner + (float)(TAPS / 2)));
    UNROLLED(tap, TAPS) {
        const Run cell = nearest + (float)(tap - TAPS / 2);
        windows->weights[tap].all = window_at(fma(numbers, (Run)step, -cell), window);
    }
}

// Adds the samples near a box of the plane. With a `side` of -1, the tile holds the conjugates of
// the cells opposite.
INLINE void spread_samples(Number cells[SIDE][SIDE], Polar polar, float2 centre, float2 half_size,
                           float side) {
    const float2 reach = half_size + SAFE_REACH;
    const float2 corner = side * centre - half_size - (float)TAPS;
    const int2 near = rays_near(polar, centre, reach);
    for (int index = near.x; index < near.y; ++index) {
        const Ray ray = polar.rays[index];
        const int2 inside = samples_near(polar, ray, centre, reach);
        __global const Number* row =
            (__global const Number*)polar.spectra + (long)ray.angle * polar.samples;
        // The next ray meets the box at nearly the same samples.
        const long to_next =
            (long)(polar.rays[min(index + 1, near.y - 1)].angle - ray.angle) * polar.samples;
        const Number signs = (Number)((Floats)1.0f, (Floats)(side * ray.side));
        for (int k = inside.x; k < inside.y; k += 8) {
            const Run numbers = (float)k + (Run)(0, 1, 2, 3, 4, 5, 6, 7);
            Windows across, down;
            place_windows(&across, numbers, side * ray.step.x, corner.x, polar.window);
            place_windows(&down, numbers, side * ray.step.y, corner.y, polar.window);
#pragma unroll 1
            for (int i = 0; i < min(8, inside.y - k); ++i) {
                CPU_PREFETCH(row + to_next + k + i);
                const Number value = row[k + i] * signs;
                Number* first = &cells[across.first.lane[i]][down.first.lane[i]];
                Number terms[TAPS];
                UNROLLED(y, TAPS) {
                    terms[y] = value * down.weights[y].lane[i];
                }
                UNROLLED(x, TAPS) {
                    const Number weight = across.weights[x].lane[i];
                    UNROLLED(y, TAPS) {
                        first[x * SIDE + y] = fma(terms[y], weight, first[x * SIDE + y]);
                    }
                }
            }
        }
    }
}

KERNEL void grid_tiles(GRIDDING_PARAMETERS) {
    const int2 first = (int2)(get_global_id(1), get_global_id(0)) * TILE;
    const int2 size = min((int2)(columns, length) - first, (int2)TILE);
    const long plane = get_global_id(2);
    Polar polar = OWN_POLAR;
    polar.spectra += plane * polar.plane_step;
    Number cells[SIDE][SIDE];
    for (int x = 0; x < size.x + 2 * TAPS; ++x) {
        for (int y = 0; y < size.y + 2 * TAPS; ++y) {
            cells[x][y] = 0.0f;
        }
    }
    const float2 half_size = 0.5f * convert_float2(size - 1);
    const float2 middle = convert_float2(first + (int2)(first_column, 0)) + half_size;
#pragma unroll 1
    for (int copy = 0; copy < COPIES; ++copy) {
        const float2 centre = copy_of(middle, copy, length);
        if (is_within_reach(centre, half_size, length)) {
            spread_samples(cells, polar, centre, half_size, copy < 2 ? 1.0f : -1.0f);
        }
    }
    for (int x = 0; x < size.x; ++x) {
        __global Number* column =
            (__global Number*)grid + (plane * columns + first.x + x) * length + first.y;
        for (int y = 0; y < size.y; ++y) {
            column[y] = cells[TAPS + x][TAPS + y];
        }
    }
}
