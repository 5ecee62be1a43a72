// Moves the rows' spectra, which lie on rays from the origin, onto a square grid. Each cell gathers
// the samples under its window, TAPS cells wide, for PLANES x LANES slices at once. Nothing is
// scattered, so there are no atomics and the sums have a fixed order.

// A slice must come out the same whatever LANES and PLANES are.
#pragma OPENCL FP_CONTRACT OFF

#include "sinogram/complex.cl"

#define REACH (0.5f * TAPS)

// Matches Ray on the host. Each angle has two, in opposite directions.
typedef struct __attribute__((aligned(32))) {
    float2 step; // From one sample to the next, in cells.
    float2 per_step;
    int angle;
    float side; // -1 where the samples are the conjugates of the row's.
} Ray;

typedef struct {
    __global const Complex* spectra;
    long plane_step;
    int samples;
    // In order of bearing. first_rays[b] counts those that lie before bin b of `bins`.
    __global const Ray* rays;
    __global const int* first_rays;
    int bins;
    float8 window;
} Polar;

// The weights of RUN samples along a ray are worked out together, which fills a CPU's vectors.
#if RUN == 1
typedef float Run;
#define RUN_STEPS 0.0f
#else
typedef float8 Run;
#define RUN_STEPS (float8)(0, 1, 2, 3, 4, 5, 6, 7)
#endif

// A polynomial in 1 - (offset / REACH)², which falls to 0 at the window's edge.
INLINE Run window_at(Run offset, float8 window) {
    const Run t = fma(offset, offset * (-1.0f / (REACH * REACH)), (Run)1.0f);
    const SPLIT(float8, float) terms = {window};
    Run sum = terms.lane[7];
    UNROLLED(term, 7) {
        sum = fma(sum, t, (Run)terms.lane[6 - term]);
    }
    return sum * t;
}

INLINE float2 lesser(float2 a, float2 b) {
    return (float2)(a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y);
}

INLINE float2 greater(float2 a, float2 b) {
    return (float2)(a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y);
}

// The rays [x, y) include all that cross the window of a cell whose x is not negative. A bearing
// grows with the angle, from -2 to 2, and needs no arc tangent.
INLINE int2 rays_near(Polar polar, float2 cell) {
    if (cell.x <= REACH && fabs(cell.y) <= REACH) {
        return (int2)(0, polar.first_rays[polar.bins]);
    }
    const float4 x = cell.x + (float4)(-REACH, REACH, -REACH, REACH);
    const float4 y = cell.y + (float4)(-REACH, -REACH, REACH, REACH);
    const float4 slope = y / (fabs(x) + fabs(y));
    const float4 bearing = x < 0.0f ? (cell.y < 0.0f ? -2.0f : 2.0f) - slope : slope;
    const float4 bins = (bearing + 2.0f) * (0.25f * (float)polar.bins);
    const float2 low = lesser(bins.lo, bins.hi);
    const float2 high = greater(bins.lo, bins.hi);
    return (int2)(polar.first_rays[(int)lesser(low, low.yx).x],
                  polar.first_rays[min((int)greater(high, high.yx).x + 1, polar.bins)]);
}

// `side` is -1 to add the conjugate. A work-item takes every ray, or its share in a `team`.
INLINE void gather(Floats re[PLANES], Floats im[PLANES], Polar polar, float2 cell, float side,
                   bool team) {
    const int2 near = rays_near(polar, cell);
    for (int index = near.x + (team ? (int)index_in_group() : 0); index < near.y;
         index += team ? GROUP_SIZE : 1) {
        const Ray ray = polar.rays[index];
        const float2 one_edge = (cell - REACH) * ray.per_step;
        const float2 other_edge = (cell + REACH) * ray.per_step;
        const float2 entries = lesser(one_edge, other_edge);
        const float2 exits = greater(one_edge, other_edge);
        // Both move up by 1, so that the conversion rounds down.
        float2 inside = (float2)(greater(entries, entries.yx).x, lesser(exits, exits.yx).x) + 1.0f;
        inside = lesser(greater(inside, 0.0f), (float)polar.samples);
        __global const Complex* row = polar.spectra + (long)ray.angle * polar.samples;
        const float sign = side * ray.side;
        const int end = (int)inside.y;
        for (int k = (int)inside.x; k < end; k += RUN) {
            const Run numbers = (float)k + RUN_STEPS;
            const Run weight =
                window_at(fma(numbers, (Run)ray.step.x, (Run)-cell.x), polar.window) *
                window_at(fma(numbers, (Run)ray.step.y, (Run)-cell.y), polar.window);
            const SPLIT(Run, float) real = {numbers < (float)end ? weight : (Run)0.0f};
            const SPLIT(Run, float) imaginary = {sign * real.all};
            UNROLLED(term, RUN * PLANES) {
                const int i = term / PLANES;
                const int plane = term % PLANES;
                const Complex value =
                    row[plane * polar.plane_step + (i == 0 ? k : min(k + i, end - 1))];
                re[plane] = fma((Floats)real.lane[i], value.re, re[plane]);
                im[plane] = fma((Floats)imaginary.lane[i], value.im, im[plane]);
            }
        }
    }
}

// `spectra` is (PLANES, angles, samples). `grid` is (PLANES, columns, length), for the frequencies
// along x from `first_column` on. The cells within `centre` of the origin, along both axes, have a
// kernel of their own.
#define GRIDDING_PARAMETERS                                                                        \
    __global const Complex *spectra, __global Complex *grid, __global const Ray *rays,             \
        __global const int *first_rays, int bins, float8 window, int angles, int samples,          \
        int first_column, int columns, int length, int centre
#define OWN_POLAR                                                                                  \
    { spectra, (long)angles *samples, samples, rays, first_rays, bins, window }

KERNEL void grid_spectra(GRIDDING_PARAMETERS) {
    const int y = get_global_id(0);
    const int column = get_global_id(1);
    const int x = first_column + column;
    if (y >= length || column >= columns || (x < centre && (y < centre || y >= length - centre))) {
        return;
    }
    const Polar polar = OWN_POLAR;
    Floats re[PLANES] = {0.0f};
    Floats im[PLANES] = {0.0f};
    // The grid repeats, so windows reach round its edges. A cell at negative x holds the conjugate
    // of the one opposite.
    const float furthest = 0.5f * (float)length + 1.5f * REACH;
#pragma unroll 1
    for (int copy = 0; copy < 4; ++copy) {
        const int down = y - (copy & 1) * length;
        const float2 cell = convert_float2(copy < 2 ? (int2)(x, down) : (int2)(length - x, -down));
        if (cell.x * cell.x + cell.y * cell.y < furthest * furthest) {
            gather(re, im, polar, cell, copy < 2 ? 1.0f : -1.0f, false);
        }
    }
    UNROLLED(plane, PLANES) {
        grid[((long)plane * columns + column) * length + y] = (Complex){re[plane], im[plane]};
    }
}

// A whole work-group takes each cell, since one work-item would keep the device waiting.
KERNEL void grid_centre(GRIDDING_PARAMETERS) {
    const int down = (int)group_index(0) - centre;
    const int column = group_index(1);
    const Polar polar = OWN_POLAR;
    Floats re[PLANES] = {0.0f};
    Floats im[PLANES] = {0.0f};
    gather(re, im, polar, convert_float2((int2)(first_column + column, down)), 1.0f, true);
    __local Complex shares[GROUP_SIZE][PLANES];
    UNROLLED(plane, PLANES) {
        shares[index_in_group()][plane] = (Complex){re[plane], im[plane]};
    }
    SYNCHRONISE();
    for (int plane = index_in_group(); plane < PLANES; plane += GROUP_SIZE) {
        Complex sum = shares[0][plane];
        for (int item = 1; item < GROUP_SIZE; ++item) {
            sum = plus(sum, shares[item][plane]);
        }
        grid[((long)plane * columns + column) * length + (down < 0 ? down + length : down)] = sum;
    }
}
