// What a tile of pixels sees of the detector under a BATCH of angles, in local memory: for each a
// WINDOW of columns in PLANES x LANES slices, times the angle's weight.

#include "sinogram/stack.cl"

// A slice has the same bits alone as in a stack, which other kernels make.
#pragma OPENCL FP_CONTRACT OFF

// Where the slices are too few to fill a vector, a CPU takes eight neighbouring pixels instead.
#define PIXELS_IN_LANES (LANES == 1 && GROUP_X == 1 && PIXELS_X == 8)
// A GPU keeps the next column beside each value, and so needs one load, not two.
#define KEEPS_PAIRS (LANES == 1 && !PIXELS_IN_LANES)

#if KEEPS_PAIRS
typedef float2 Column;
#else
typedef Floats Column;
#endif

typedef struct __attribute__((aligned(16))) {
    float cosine;
    float sine;
    int first_column; // Of the window.
    enum { sees_nothing, sees_an_edge, sees_the_inside, sees_quads } sight;
#if ADJOINT
    float sharpness;
#endif
} View;

// How fast a column's weight falls with a pixel's distance. As the ADJOINT of project.cl, it is
// steeper than linear interpolation.
#if ADJOINT
#define SHARPNESS(view) ((view).sharpness)
#else
#define SHARPNESS(view) 1.0f
#endif

typedef struct {
    Column windows[BATCH][PLANES][WINDOW];
    View views[BATCH];
    float overrun[8];
} Batch;

// `centre` is the tile's, from that of the slice.
INLINE View view_along(float4 ray, float axis, float2 centre, int width) {
    const float left = axis + centre.x * ray.x - centre.y * ray.y - 0.5f * (WINDOW - 3);
    View view;
    view.cosine = ray.x;
    view.sine = ray.y;
    view.first_column = 0;
    view.sight = sees_nothing;
#if ADJOINT
    view.sharpness = ray.w;
#endif
    if (left > -WINDOW && left < (float)width) {
        view.first_column = (int)(left + WINDOW) - WINDOW;
        const bool inside = view.first_column > 0 && view.first_column + WINDOW <= width;
        // Nearer to a right angle, rounding might put neighbours over a column apart.
        const float steepest =
            1.0f - fmax((float)width, fabs(axis) + fabs(centre.y) + WINDOW) * 0x1p-22f;
        const bool quads = QUADS && fabs(ray.x) < steepest && fabs(ray.y) < steepest;
        view.sight = !inside ? sees_an_edge : quads ? sees_quads : sees_the_inside;
    }
    return view;
}

// Slices past the last repeat it, and columns off the detector are zero.
INLINE Floats column_of(__global const float* row, long slice_step, int plane, int slices,
                        int column, int width) {
    Lanes values = {0.0f};
    if ((uint)column < (uint)width) {
        UNROLLED(lane, LANES) {
            values.lane[lane] = row[min(plane * LANES + lane, slices - 1) * slice_step + column];
        }
    }
    return values.all;
}

// Work-items that share a window.
#define LOADERS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)

// `rays` holds the cosine, the sine, the weight and the sharpness of each angle.
INLINE void load_batch(__local Batch* batch, __global const float* rows, long2 steps,
                       __global const float4* rays, int count, float axis, float2 centre, int width,
                       int slices) {
    for (int angle = index_in_group() / LOADERS; angle < count; angle += GROUP_SIZE / LOADERS) {
        const float4 ray = rays[angle];
        const View view = view_along(ray, axis, centre, width);
        const int loader = index_in_group() % LOADERS;
        if (loader == 0) {
            batch->views[angle] = view;
        }
        __global const float* row = rows + angle * steps.y;
        for (int place = loader; place < WINDOW && view.sight != sees_nothing; place += LOADERS) {
            const int column = view.first_column + place;
            UNROLLED(plane, PLANES) {
                const Floats value = ray.z * column_of(row, steps.x, plane, slices, column, width);
#if KEEPS_PAIRS
                const float next =
                    ray.z * column_of(row, steps.x, plane, slices, column + 1, width);
                batch->windows[angle][plane][place] = (float2)(value, next);
#else
                batch->windows[angle][plane][place] = value;
#endif
            }
        }
    }
}
