// What a tile of pixels sees of the detector under a BATCH of angles, in local memory: for each a
// WINDOW of columns in PLANES x LANES slices, times the angle's weight.

#include "sinogram/stack.cl"

// A slice has the same bits alone as in a stack, which other kernels make.
#pragma OPENCL FP_CONTRACT OFF

// Where the slices are too few to fill a vector, a CPU takes eight neighbouring pixels instead.
#define PIXELS_IN_LANES (LANES == 1 && GROUP_X == 1 && PIXELS_X == 8 && !QUADS)

typedef struct __attribute__((aligned(16))) {
    float cosine;
    float sine;
    int first_column; // Of the window.
    enum { sees_nothing, sees_an_edge, sees_the_inside } sight;
#if ADJOINT
    // How fast a column's weight falls with a pixel's distance, in the ADJOINT of project.cl.
    float sharpness;
#endif
} View;

typedef struct {
    // With QUADS, the planes are followed by their steps from each column to the next.
    Floats windows[BATCH][(QUADS ? 2 : 1) * PLANES][WINDOW];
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
    view.sharpness = ray.z;
#endif
    if (left > -WINDOW && left < (float)width) {
        view.first_column = (int)(left + WINDOW) - WINDOW;
        const bool inside = view.first_column >= 0 && view.first_column + WINDOW <= width;
        view.sight = inside ? sees_the_inside : sees_an_edge;
    }
    return view;
}

// Slices past the last repeat it, and so do columns off the detector, which get no weight.
INLINE Floats column_of(LANE_BY_LANE __global const float* row, long slice_step, int plane,
                        int slices, int column, int width) {
    Lanes values;
    UNROLLED(lane, LANES) {
        values.lane[lane] = row[min(plane * LANES + lane, slices - 1) * slice_step +
                                min(max(column, 0), width - 1)];
    }
    return values.all;
}

// Work-items that share a window.
#define LOADERS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define COLUMNS_EACH ((WINDOW + LOADERS - 1) / LOADERS)

// One work-item's neighbouring columns of a window. A GPU has all of the loads in flight at once.
INLINE void load_columns(__local Floats windows[][WINDOW], __global const float* row,
                         long slice_step, float weight, int first_column, int first_place,
                         int width, int slices) {
#define COLUMN_AT(place)                                                                           \
    (weight * column_of(row, slice_step, plane, slices, first_column + (place), width))
    UNROLLED(plane, PLANES) {
        Floats value = COLUMN_AT(first_place);
#if LOADERS == 16
#pragma unroll
#endif
        for (int turn = 0; turn < COLUMNS_EACH; ++turn) {
            const int place = first_place + turn;
            const Floats next = COLUMN_AT(place + 1);
            if (WINDOW % LOADERS == 0 || place < WINDOW) {
                windows[plane][place] = value;
#if QUADS
                windows[PLANES + plane][place] = next - value;
#endif
            }
            value = next;
        }
    }
}

// `rays` holds the cosine, the sine, the weight and the row of each angle.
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
        if (view.sight != sees_nothing) {
            load_columns(batch->windows[angle], rows + (int)ray.w * steps.y, steps.x, ray.z,
                         view.first_column, loader * COLUMNS_EACH, width, slices);
        }
    }
}
