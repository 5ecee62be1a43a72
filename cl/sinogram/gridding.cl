// The rows' spectra lie on rays from the origin. Each sample adds to the cells of a square grid
// that lie under its window, which is TAPS cells wide. A work-item fills TILE x TILE cells, or else
// 2 x 2. Neither a cell's weights nor the order of its sum depend on which others it fills.

// A slice must come out the same whatever LANES and PLANES are.
#pragma OPENCL FP_CONTRACT OFF

#include "sinogram/complex.cl"

#define REACH (0.5f * TAPS)
// A little further, so that rounding loses no sample.
#define SAFE_REACH (REACH + 0.25f)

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

// The weights that are worked out together: of eight samples, or of two columns and two rows.
#if TILE
typedef float8 Run;
#else
typedef float4 Run;
#endif

// A polynomial in 1 - (offset / REACH)², which falls to 0 at the window's edge.
INLINE Run window_at(Run offset, float8 window) {
    Run t = fma(offset, offset * (-1.0f / (REACH * REACH)), (Run)1.0f);
    t = TILE ? t : fmax(t, 0.0f); // A tile asks for nothing beyond it.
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

// The rays [x, y) include all that cross a box whose centre's x is not negative. A bearing grows
// with the angle, from -2 to 2, and needs no arc tangent.
INLINE int2 rays_near(Polar polar, float2 centre, float2 reach) {
    if (centre.x <= reach.x && fabs(centre.y) <= reach.y) {
        return (int2)(0, polar.first_rays[polar.bins]);
    }
    const float4 x = centre.x + (float4)(-reach.x, reach.x, -reach.x, reach.x);
    const float4 y = centre.y + (float4)(-reach.y, -reach.y, reach.y, reach.y);
    const float4 slope = y / (fabs(x) + fabs(y));
    const float4 bearing = x < 0.0f ? (centre.y < 0.0f ? -2.0f : 2.0f) - slope : slope;
    const float4 bins = (bearing + 2.0f) * (0.25f * (float)polar.bins);
    const float2 low = lesser(bins.lo, bins.hi);
    const float2 high = greater(bins.lo, bins.hi);
    return (int2)(polar.first_rays[(int)lesser(low, low.yx).x],
                  polar.first_rays[min((int)greater(high, high.yx).x + 1, polar.bins)]);
}

// The samples [x, y) of a ray lie in the box.
INLINE int2 samples_near(Polar polar, Ray ray, float2 centre, float2 reach) {
    const float2 one_edge = (centre - reach) * ray.per_step;
    const float2 other_edge = (centre + reach) * ray.per_step;
    const float2 entries = lesser(one_edge, other_edge);
    const float2 exits = greater(one_edge, other_edge);
    // Both move up by 1, so that the conversion rounds down.
    const float2 inside =
        (float2)(greater(entries, entries.yx).x, lesser(exits, exits.yx).x) + 1.0f;
    return convert_int2(lesser(greater(inside, 0.0f), (float)polar.samples));
}

// The grid repeats, so windows reach round its edges, and a cell is also three other places in the
// plane. The last two are opposite, so that x is not negative, and hold its conjugate.
#define COPIES 4

INLINE float2 copy_of(float2 cell, int copy, int length) {
    const float down = cell.y - (float)((copy & 1) * length);
    return copy < 2 ? (float2)(cell.x, down) : (float2)((float)length - cell.x, -down);
}

// Whether any window reaches a box of cells.
INLINE bool is_within_reach(float2 centre, float2 half_size, int length) {
    const float2 nearest = greater(fabs(centre) - half_size, 0.0f);
    const float furthest = 0.5f * (float)length + 1.5f * REACH;
    return nearest.x * nearest.x + nearest.y * nearest.y < furthest * furthest;
}

// `spectra` is (PLANES, angles, samples). `grid` is (PLANES, columns, length), for the frequencies
// along x from `first_column` on.
#define GRIDDING_PARAMETERS                                                                        \
    __global const Complex *spectra, __global Complex *grid, __global const Ray *rays,             \
        __global const int *first_rays, int bins, float8 window, int angles, int samples,          \
        int first_column, int columns, int length
#define OWN_POLAR                                                                                  \
    { spectra, (long)angles *samples, samples, rays, first_rays, bins, window }

#if TILE
#include "sinogram/gridding_tiles.cl"
#else
#include "sinogram/gridding_quads.cl"
#endif
